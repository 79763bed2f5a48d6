"""Numbers the words of one side of the corpus."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

Words = Sequence[str]
Numbers = NDArray[np.int32]

PADDING, UNKNOWN, START, END = range(4)
FIRST_WORD = 4


class Vocabulary:
    def __init__(self, words: Words) -> None:
        self.words = words
        """The most frequent first."""
        self._numbers = {word: number for number, word in enumerate(words, FIRST_WORD)}

    @classmethod
    def of(cls, sentences: Iterable[Words], limit: int) -> "Vocabulary":
        return cls([word for word, _ in Counter(chain.from_iterable(sentences)).most_common(limit)])

    def __len__(self) -> int:
        return FIRST_WORD + len(self.words)

    def __contains__(self, word: str) -> bool:
        return word in self._numbers

    def encode(self, words: Words) -> list[int]:
        return [self._numbers.get(word, UNKNOWN) for word in words]

    def decode(self, numbers: Iterable[int]) -> list[str | None]:
        """None stands for a word outside the vocabulary."""
        return [self.words[n - FIRST_WORD] if n >= FIRST_WORD else None for n in numbers]


def pad(sentences: Sequence[Sequence[int]]) -> Numbers:
    """[sentences, longest]"""
    padded = np.full((len(sentences), max(map(len, sentences))), PADDING, np.int32)
    for row, sentence in zip(padded, sentences, strict=True):
        row[: len(sentence)] = sentence
    return padded
