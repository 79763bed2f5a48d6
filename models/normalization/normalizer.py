"""Lexical normalization by table look-up: short forms, misspellings and elongated words."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import NamedTuple

import msgspec

from nivaradi.models.folder import BUNDLED, verify

KIND = "normalization"
FORMAT_VERSION = 1
TABLES = "tables.json"

SHORTHAND, SPELLING, STRETCH = "shorthand", "spelling", "stretch"

_STRETCHED = re.compile(r"([a-z])\1\1")
_RUN = re.compile(r"(([a-z])\2+)")
_MOST_RUNS = 6


class Rewrite(NamedTuple):
    text: str
    kind: str


class ContextRule(msgspec.Struct, frozen=True, array_like=True):
    """A reading that holds only after or before certain words, as `r` does in `we r`."""

    reading: str
    after: list[str]
    before: list[str]


class NormalizationTables(msgspec.Struct):
    """All keys are in lower case."""

    shorthand: dict[str, str]
    misspellings: dict[str, str]
    cues: dict[str, list[ContextRule]]
    guesses: dict[str, list[str]]
    """English readings too doubtful to apply without a language model."""
    singlish: dict[str, str]
    keep: list[str]
    """Chat words that are right as they stand."""
    english_words: str
    """Commonest first, parted by spaces. Only stretched words need them, so they load late."""
    singlish_words: str


class Normalizer:
    def __init__(self, tables: NormalizationTables, precision: Mapping[str, float]) -> None:
        self.precision = precision
        """How often a rewrite of each kind was right, where the model's recipe measured it."""
        self._tables = tables
        self._keep = frozenset(tables.keep)

    @classmethod
    def load(cls, folder: Path | None = None) -> "Normalizer":
        folder = folder or BUNDLED / KIND
        scores = verify(folder, KIND, FORMAT_VERSION).scores
        precision = {
            kind: round(scores[name] / 100, 4)
            for kind in (SHORTHAND, SPELLING, STRETCH)
            if (name := f"precision of {kind}") in scores
        }
        return cls(
            msgspec.json.decode((folder / TABLES).read_bytes(), type=NormalizationTables), precision
        )

    def english(self, word: str, previous: str = "", following: str = "") -> Rewrite | None:
        """The usual form of a word in an English sentence, if it is certain. All in lower case."""
        for rule in self._tables.cues.get(word, ()):
            if previous in rule.after or following in rule.before:
                return Rewrite(rule.reading, SHORTHAND)
        if full := self._tables.shorthand.get(word):
            return Rewrite(full, SHORTHAND)
        if right := self._tables.misspellings.get(word):
            return Rewrite(right, SPELLING)
        if _STRETCHED.search(word):
            return self._unstretched(word, self._english_ranks, self._tables.shorthand, 30)
        return None

    def singlish(self, word: str) -> Rewrite | None:
        """The usual spelling of a word in a Singlish sentence, if no context could change it."""
        if usual := self._tables.singlish.get(word):
            return Rewrite(usual, SHORTHAND)
        if _STRETCHED.search(word):
            return self._unstretched(word, self._singlish_ranks, self._tables.singlish, 1)
        return None

    def english_readings(self, word: str) -> tuple[str, ...]:
        """The English that a word may stand for, likeliest first, for a decoder to choose from."""
        word = word.lower()
        certain = self.english(word)
        readings = [certain.text] if certain else []
        readings += [rule.reading for rule in self._tables.cues.get(word, ())]
        readings += self._tables.guesses.get(word, ())
        return tuple(dict.fromkeys(map(str.lower, readings)))

    def _unstretched(
        self, word: str, ranks: dict[str, int], shorthand: dict[str, str], doubling: int
    ) -> Rewrite | None:
        """`doubling` favours a double letter: `toooo` is `too`, though `to` is commoner."""
        forms = list(_shortenings(word))
        if word in ranks or not self._keep.isdisjoint([word, *forms]):
            return None
        readings = [shorthand.get(form, form) for form in forms if len(form) > 1]
        if not (known := [reading for reading in readings if reading.lower() in ranks]):
            return None
        best = min(
            known, key=lambda form: ranks[form.lower()] / doubling ** len(_RUN.findall(form))
        )
        return Rewrite(best, STRETCH)

    @cached_property
    def _english_ranks(self) -> dict[str, int]:
        return _ranks(self._tables.english_words)

    @cached_property
    def _singlish_ranks(self) -> dict[str, int]:
        return _ranks(self._tables.singlish_words)


def _ranks(words: str) -> dict[str, int]:
    # The offset keeps the very commonest words from always winning.
    return {word: rank for rank, word in enumerate(words.split(), 20)}


def _shortenings(word: str) -> Iterator[str]:
    """The word with each run of a letter cut to two or to one."""
    pieces = _RUN.split(word)
    between, letters = pieces[::3], pieces[2::3]
    if len(letters) > _MOST_RUNS:
        return
    for runs in product(*((letter * 2, letter) for letter in letters)):
        yield "".join(a + b for a, b in zip(between, (*runs, ""), strict=True))
