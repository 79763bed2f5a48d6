"""The phrase table: for each source phrase, the phrases that may replace it, with features."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist

from nivaradi.models.ngram.backoff import Floats, Ints
from nivaradi.models.phrase_gec.segmentation import JOINER, join

EPSILON = 0.001
"""The paper's probability for a pair of which nothing is known."""

_SCORES = ("phrase_forward", "phrase_backward", "lexical_forward", "lexical_backward")
EMBEDDED, COUNTED = slice(0, 4), slice(4, 8)
"""The features that hold a pair's scores from embeddings, and from synthetic sentences."""
FEATURES = (
    *(f"embedded_{score}" for score in _SCORES),
    *(f"counted_{score}" for score in _SCORES),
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
    def build(
        cls, phrases: Sequence[str], source: Ints, target: Ints, scores: Floats, columns: slice
    ) -> Self:
        """From pairs of places in `phrases`, and the four scores of each, in log10.

        Scores become odds against leaving the phrase as it is, so copying a word costs nothing.
        They are counted up from `EPSILON`, so a score that a pair lacks is zero.
        """
        unchanged = np.zeros((len(phrases), scores.shape[1]))
        unchanged[source[source == target]] = scores[source == target]
        rows = np.flatnonzero((source != target) & _allowed(phrases, source, target))
        rows = rows[np.argsort(source[rows], kind="stable")]
        source, target = source[rows], target[rows]

        features = np.zeros((len(rows), len(FEATURES)), np.float16)
        features[:, columns] = scores[rows] - unchanged[source] - np.log10(EPSILON)
        features[:, COUNTED.stop :] = _edit_features(phrases, source, target)
        return cls._of_rows(phrases, source, target, features)

    def filled_from(self, first: Self) -> Self:
        """This table of counted pairs, with the pairs and scores of one from embeddings."""
        phrases = [*dict.fromkeys(chain(first.sources, first.targets, self.sources, self.targets))]
        places = {phrase: at for at, phrase in enumerate(phrases)}
        counted, embedded = self._pairs(places), first._pairs(places)
        pairs, rows = np.unique(np.append(counted, embedded), return_inverse=True)
        features = np.zeros((len(pairs), len(FEATURES)), np.float16)
        features[rows[len(counted) :]] = first.features
        features[rows[: len(counted)], EMBEDDED.stop :] = self.features[:, EMBEDDED.stop :]
        return self._of_rows(phrases, *np.divmod(pairs, len(phrases)), features)

    @classmethod
    def load(cls, folder: Path) -> Self:
        sources, targets = json.loads((folder / "phrases.json").read_bytes())
        arrays = (np.asarray(np.load(folder / f"table-{name}.npy", "r")) for name in _ARRAYS)
        return cls(sources, targets, *arrays)

    def save(self, folder: Path) -> None:
        (folder / "phrases.json").write_text(json.dumps([self.sources, self.targets]), "utf-8")
        for name in _ARRAYS:
            np.save(folder / f"table-{name}.npy", getattr(self, name))

    @classmethod
    def _of_rows(
        cls, phrases: Sequence[str], source: Ints, target: Ints, features: NDArray[np.float16]
    ) -> Self:
        """The rows are in order of `source`."""
        sources, starts = np.unique(source, return_index=True)
        targets, choices = np.unique(target, return_inverse=True)
        return cls(
            [phrases[at] for at in sources],
            [phrases[at] for at in targets],
            np.append(starts, len(source)),
            choices.astype(np.int32),
            features,
        )

    def _pairs(self, places: Mapping[str, int]) -> Ints:
        """Each row's source and target, as one number."""
        sources, targets = (
            np.array([places[phrase] for phrase in side], np.int64)
            for side in (self.sources, self.targets)
        )
        return np.asarray(
            sources.repeat(np.diff(self.starts)) * len(places) + targets[self.choices]
        )


def _allowed(phrases: Sequence[str], source: Ints, target: Ints) -> NDArray[np.bool_]:
    """Pairs that start with a whole word, and keep every name and number.

    Names are each other's nearest neighbours, and a language model prefers the commoner one.
    """
    whole = np.array([not phrase.startswith(JOINER) for phrase in phrases], bool)
    names = _ranks([" ".join(filter(_is_name_or_number, join([phrase]))) for phrase in phrases])
    lowered = _ranks([phrase.lower() for phrase in phrases])
    keeps_names = (names[source] == names[target]) | (lowered[source] == lowered[target])
    return np.asarray(whole[source] & whole[target] & keeps_names)


def _is_name_or_number(word: str) -> bool:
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
    # A substitution costs slightly more, so one figure holds both the distance and their count.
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
