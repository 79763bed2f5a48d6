"""Maps the words of one side of the corpus to integer ids."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

Words = Sequence[str]
WordIds = NDArray[np.int32]

PADDING, UNKNOWN, START, END = range(4)
FIRST_WORD = 4


class WordVocabulary:
    def __init__(self, words: Words) -> None:
        self.words = words
        """The most frequent first."""
        self._ids = {word: index for index, word in enumerate(words, FIRST_WORD)}

    @classmethod
    def of(cls, sentences: Iterable[Words], limit: int) -> "WordVocabulary":
        return cls([word for word, _ in Counter(chain.from_iterable(sentences)).most_common(limit)])

    def __len__(self) -> int:
        return FIRST_WORD + len(self.words)

    def __contains__(self, word: str) -> bool:
        return word in self._ids

    def encode(self, words: Words) -> list[int]:
        return [self._ids.get(word, UNKNOWN) for word in words]

    def decode(self, ids: Iterable[int]) -> list[str | None]:
        """None stands for a word outside the vocabulary."""
        return [self.words[n - FIRST_WORD] if n >= FIRST_WORD else None for n in ids]


def pad(sentences: Sequence[Sequence[int]]) -> WordIds:
    """[sentences, longest]"""
    padded = np.full((len(sentences), max(map(len, sentences))), PADDING, np.int32)
    for row, sentence in zip(padded, sentences, strict=True):
        row[: len(sentence)] = sentence
    return padded
