"""The phrase table: for each source phrase, the phrases that may replace it, with features."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist

from nivaradi.models.ngram.backoff import Floats, Ints
from nivaradi.models.phrase_gec.text import JOINER, join

FEATURES = (
    "phrase_forward",
    "phrase_backward",
    "lexical_forward",
    "lexical_backward",
    "phrases",
    "phrase_length",
    "levenshtein",
    "words_inserted",
    "words_deleted",
    "words_replaced",
    "letters_inserted",
    "letters_deleted",
    "letters_replaced",
)
_ARRAYS = ("starts", "choices", "features")


@dataclass
class PhraseTable:
    """A phrase is pieces with spaces between. Only pairs that change something are listed."""

    sources: list[str]
    targets: list[str]
    starts: Ints  # (sources + 1,) where each source's rows start
    choices: NDArray[np.int32]  # (rows,) into `targets`
    features: NDArray[np.float16]  # (rows, FEATURES)

    @classmethod
    def build(cls, phrases: Sequence[str], source: Ints, target: Ints, scores: Floats) -> Self:
        """From pairs of places in `phrases`, and the first four features of each, in log10.

        Scores become odds against leaving the phrase as it is, so copying a word costs nothing.
        """
        unchanged = np.zeros((len(phrases), scores.shape[1]))
        unchanged[source[source == target]] = scores[source == target]
        rows = np.flatnonzero((source != target) & _allowed(phrases, source, target))
        rows = rows[np.argsort(source[rows], kind="stable")]
        source, target = source[rows], target[rows]

        features = np.empty((len(rows), len(FEATURES)), np.float16)
        features[:, :4] = scores[rows] - unchanged[source]
        features[:, 4:] = _edit_features(phrases, source, target)
        sources, starts = np.unique(source, return_index=True)
        targets, choices = np.unique(target, return_inverse=True)
        return cls(
            [phrases[at] for at in sources],
            [phrases[at] for at in targets],
            np.append(starts, len(rows)),
            choices.astype(np.int32),
            features,
        )

    @classmethod
    def load(cls, folder: Path) -> Self:
        sources, targets = json.loads((folder / "phrases.json").read_bytes())
        arrays = (np.asarray(np.load(folder / f"table-{name}.npy", "r")) for name in _ARRAYS)
        return cls(sources, targets, *arrays)

    def save(self, folder: Path) -> None:
        (folder / "phrases.json").write_text(json.dumps([self.sources, self.targets]))
        for name in _ARRAYS:
            np.save(folder / f"table-{name}.npy", getattr(self, name))


def _allowed(phrases: Sequence[str], source: Ints, target: Ints) -> NDArray[np.bool_]:
    """Pairs that start with a whole word, and keep every name and number.

    Names are each other's nearest neighbours, and a language model prefers the commoner one.
    """
    whole = np.array([not phrase.startswith(JOINER) for phrase in phrases], bool)
    facts = _ranks([" ".join(filter(_is_fact, join([phrase]))) for phrase in phrases])
    lowered = _ranks([phrase.lower() for phrase in phrases])
    keeps_facts = (facts[source] == facts[target]) | (lowered[source] == lowered[target])
    return np.asarray(whole[source] & whole[target] & keeps_facts)


def _is_fact(word: str) -> bool:
    is_name = word != word.lower() and word.partition("'")[0] != "I"
    return is_name or any(map(str.isdigit, word))


def _ranks(texts: list[str]) -> Ints:
    seen: dict[str, int] = {}
    return np.array([seen.setdefault(text, len(seen)) for text in texts], np.int64)


def _edit_features(phrases: Sequence[str], source: Ints, target: Ints) -> NDArray[np.int16]:
    # With a character for each piece, a distance in words is one more distance between strings.
    codes: dict[str, str] = {}
    coded = ["".join(codes.setdefault(p, chr(len(codes))) for p in s.split()) for s in phrases]
    words = _operations(coded, source, target)
    letters = _operations([" ".join(join([phrase])) for phrase in phrases], source, target)
    length = np.array([len(phrase) for phrase in coded], np.int16)[source]
    columns = [np.ones_like(length), length, sum(words), *words, *letters]
    return np.stack(columns, axis=1, dtype=np.int16)


def _operations(texts: list[str], source: Ints, target: Ints) -> tuple[Ints, Ints, Ints]:
    """The insertions, deletions and substitutions on a shortest path between each pair."""
    strings, lengths = np.array(texts, object), np.array([len(text) for text in texts], np.int64)
    # A substitution costs a hair more, so one figure holds both the distance and their count.
    unit = 1000
    costs = cpdist(
        strings[source].tolist(),
        strings[target].tolist(),
        scorer=Levenshtein.distance,
        scorer_kwargs={"weights": (unit, unit, unit + 1)},
    )
    distance, replaced = np.divmod(costs.astype(np.int64).ravel(), unit)
    inserted = (distance - replaced + lengths[target] - lengths[source]) // 2
    return inserted, distance - replaced - inserted, replaced
