"""Tells English from romanized Sinhala words by their frequencies, which the router's model has."""

from functools import lru_cache

from nivaradi.models.routing import WordOrigins
from nivaradi.models.routing.origins import ENGLISH, SINHALA

_LONGEST_WORD = 40


class WordFrequencies:
    def __init__(self, origins: WordOrigins) -> None:
        self._frequencies = lru_cache(4096)(lambda word: _frequencies(origins, word))

    def is_english(self, word: str) -> bool:
        """Whether it is likelier English than romanized Sinhala."""
        if not word.isascii():
            return False
        english, sinhala = self._frequencies(word[:_LONGEST_WORD])
        return english > sinhala

    def may_be_english(self, word: str) -> bool:
        return self._frequencies(word[:_LONGEST_WORD])[0] > 5e-7

    def is_word(self, word: str) -> bool:
        # Nearly any two letters are an abbreviation of something.
        least = 3e-4 if len(word) == 2 else 2e-6
        return len(word) > 1 and max(self._frequencies(word[:_LONGEST_WORD])) > least


def _frequencies(origins: WordOrigins, word: str) -> tuple[float, float]:
    [likelihoods], [scale] = origins.look_up([word])
    return likelihoods[ENGLISH] * scale, likelihoods[SINHALA] * scale
