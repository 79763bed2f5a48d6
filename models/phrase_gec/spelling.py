"""Spelling correction of unknown words by edit distance, before or after the decoder."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from heapq import nsmallest
from pathlib import Path

import regex
from rapidfuzz import process
from rapidfuzz.distance import DamerauLevenshtein, Levenshtein
from spellchecker import SpellChecker

from nivaradi.models.phrase_gec.segmentation import Words
from nivaradi.models.spelling.words import capitalized

# Capitals are left alone, since no word list holds every name.
_CHECKED = regex.compile(r"[a-z][a-z']{1,28}[a-z]")
_LISTED = regex.compile(r"[a-z]+(?:'[a-z]+)?")
_RARE = 5
_FILE = "words.json"

_CANDIDATES = 20
_EDIT_COST = 2  # in log10
_CONTEXT = 4  # words on either side, which is as far as a 5-gram model sees
_SHORTEST_FIRST_WORD = 6
_COMMON_WORDS = 5000


def save_word_list(words: Iterable[str], folder: Path) -> None:
    counts: Counter[str] = Counter()
    for word, count in Counter(words).items():
        counts[word.lower()] += count
    listed = {word: n for word, n in counts.items() if n > _RARE and _LISTED.fullmatch(word)}
    (folder / _FILE).write_text(json.dumps(listed), "utf-8")


def load_word_list(folder: Path) -> Counter[str]:
    return Counter(json.loads((folder / _FILE).read_bytes()))


class FrequencySpeller:
    """As in the paper: the commonest of the nearest words."""

    def __init__(self, counts: Counter[str]) -> None:
        self._counts = counts
        self._words = list(counts)
        self._checker = SpellChecker(language=None, distance=1)
        self._checker.word_frequency.load_json(counts)
        # A list from a small corpus lacks many real words. The library's own list has them.
        self._dictionary = SpellChecker()
        self._within_two_edits = lru_cache(maxsize=10_000)(self._search)

    def correct(self, words: Words) -> list[str]:
        return [self._commonest(word) if self._is_unknown(word) else word for word in words]

    def _is_unknown(self, word: str) -> bool:
        stem = word.removesuffix("'s")
        return (
            stem not in self._counts
            and bool(_CHECKED.fullmatch(word))
            and stem not in self._dictionary
        )

    def _commonest(self, word: str) -> str:
        candidates = self._checker.candidates(word) or self._within_two_edits(word)
        return max(sorted(candidates), key=self._counts.__getitem__, default=word)

    def _search(self, word: str) -> dict[str, int]:
        """What pyspellchecker finds at distance 2, without its spelling out every such string."""
        near = process.extract(
            word, self._words, scorer=Levenshtein.distance, score_cutoff=4, limit=None
        )
        edits = {other: DamerauLevenshtein.distance(word, other) for other, *_ in near}
        return {other: count for other, count in edits.items() if count <= 2}


class NoisyChannelSpeller(FrequencySpeller):
    """Lets a language model choose among those words, or part two that were run together."""

    def __init__(self, counts: Counter[str], lm_score: Callable[[Words], float]) -> None:
        super().__init__(counts)
        self._lm_score = lm_score
        self._common = {word for word, _ in counts.most_common(_COMMON_WORDS)}

    def correct(self, words: Words) -> list[str]:
        done: list[str] = []
        for at, word in enumerate(words):
            candidates = (
                self._candidates(word)
                if at or word.islower()
                else self._first_word_candidates(word)
            )
            if not candidates:
                done.append(word)
                continue
            before, after = done[-_CONTEXT:], words[at + 1 : at + 1 + _CONTEXT]
            scores = {
                candidate: self._lm_score([*before, *candidate.split(), *after])
                - _EDIT_COST * edits
                for candidate, edits in candidates.items()
            }
            done += max(scores, key=scores.__getitem__).split()
        return done

    def _candidates(self, word: str) -> dict[str, int]:
        """What an unknown word may stand for, each with its number of edits."""
        if not self._is_unknown(word):
            return {}
        near = self._within_two_edits(word)
        best = nsmallest(_CANDIDATES, near, lambda other: (near[other], -self._counts[other]))
        return {other: near[other] for other in best} | dict.fromkeys(self._splits(word), 1)

    def _first_word_candidates(self, word: str) -> dict[str, int]:
        """A first word's capital may mark a name, so only a long, common word is tried."""
        if len(word) < _SHORTEST_FIRST_WORD or not word.istitle():
            return {}
        return {
            capitalized(candidate): edits
            for candidate, edits in self._candidates(word.lower()).items()
            if edits == 1 and self._common.issuperset(candidate.split())
        }

    def _splits(self, word: str) -> Iterator[str]:
        """A word list has every letter, but only "a" is a word that runs into the next."""
        for at in range(1 if word[0] == "a" else 2, len(word) - 1):
            if word[:at] in self._common and word[at:] in self._common:
                yield f"{word[:at]} {word[at:]}"
