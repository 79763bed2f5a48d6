"""The pyspellchecker pass: an unknown word becomes the commonest of the nearest listed words."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Self

import regex
from rapidfuzz import process
from rapidfuzz.distance import DamerauLevenshtein, Levenshtein
from spellchecker import SpellChecker

from nivaradi.models.phrase_gec.text import Words

# Capitals are left alone, since no word list holds every name.
_CHECKED = regex.compile(r"[a-z][a-z']{1,28}[a-z]")
_LISTED = regex.compile(r"[a-z]+(?:'[a-z]+)?")
_RARE = 5


class SpellingPass:
    def __init__(self, counts: Mapping[str, int]) -> None:
        self._counts = counts
        self._words = list(counts)
        self._checker = SpellChecker(language=None, distance=1)
        self._checker.word_frequency.load_json(dict(counts))
        # A list from a small corpus lacks many real words. The library's own list vouches for them.
        self._dictionary = SpellChecker()
        self._nearest = lru_cache(maxsize=10_000)(self._search)

    @classmethod
    def learn(cls, words: Iterable[str]) -> Self:
        counts: Counter[str] = Counter()
        for word, count in Counter(words).items():
            counts[word.lower()] += count
        return cls({word: n for word, n in counts.items() if n > _RARE and _LISTED.fullmatch(word)})

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(json.loads((folder / "words.json").read_bytes()))

    def save(self, folder: Path) -> None:
        (folder / "words.json").write_text(json.dumps(self._counts))

    def correct(self, words: Words) -> list[str]:
        return [self._nearest(word) if self._doubts(word) else word for word in words]

    def _doubts(self, word: str) -> bool:
        stem = word.removesuffix("'s")
        return (
            stem not in self._counts
            and bool(_CHECKED.fullmatch(word))
            and stem not in self._dictionary
        )

    def _search(self, word: str) -> str:
        candidates = self._checker.candidates(word) or self._two_edits_away(word)
        return max(sorted(candidates), key=self._checker.__getitem__, default=word)

    def _two_edits_away(self, word: str) -> set[str]:
        """What pyspellchecker finds at distance 2, without its spelling out every such string."""
        near = process.extract(
            word, self._words, scorer=Levenshtein.distance, score_cutoff=4, limit=None
        )
        return {other for other, *_ in near if DamerauLevenshtein.distance(word, other) <= 2}
