"""Byte-pair encoding of words into subwords, and the subwords' embeddings."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from nivaradi.models.spelling.words import CLOSING, STAND_IN

# A longer word is noise to the encoder, and would crowd the others out of its window.
MOST_SUBWORDS = 8
# How a byte-level BPE writes the space before a word.
_SPACE = "Ġ"

Inputs = dict[str, np.ndarray]


class EncodedSentence(NamedTuple):
    ids: list[int]
    starts: list[int]
    """Where words start among the subwords."""


class Subwords:
    """A subword vocabulary and its vectors, kept as small integers with a scale for each."""

    def __init__(
        self, tokenizer: Tokenizer, levels: np.ndarray, scales: np.ndarray, positions: np.ndarray
    ) -> None:
        self._tokenizer = tokenizer
        self._levels = levels
        self._scales = scales
        self.positions = positions
        ids = tokenizer.get_vocab()
        self._start, self._end, self._stand_in = ids["<s>"], ids["</s>"], ids[STAND_IN]
        self.of = lru_cache(maxsize=50_000)(self._cut)

    @classmethod
    def read(cls, folder: Path) -> "Subwords":
        with np.load(folder / "pieces.npz") as arrays:
            return cls(Tokenizer.from_file(str(folder / "tokenizer.json")), **arrays)

    def write(self, folder: Path) -> None:
        self._tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
        np.savez_compressed(
            folder / "pieces.npz",
            levels=self._levels,
            scales=self._scales,
            positions=self.positions,
        )

    def _cut(self, word: str) -> tuple[int, ...]:
        if word == STAND_IN:
            return (self._stand_in,)
        spaced = word if word[0] in CLOSING else f" {word}"
        ids = self._tokenizer.encode(spaced[:50], add_special_tokens=False).ids
        return tuple(ids[:MOST_SUBWORDS])

    def encode(self, words: Sequence[str]) -> EncodedSentence:
        """The end mark counts as a last word."""
        cut = [self.of(word) for word in words]
        ids = [self._start, *(subword for word in cut for subword in word), self._end]
        return EncodedSentence(ids, list(accumulate(map(len, cut), initial=1)))

    def inputs(self, sentences: Sequence[EncodedSentence]) -> Inputs:
        """What the served graph reads: sentences end to end, and the words to be judged."""
        lengths = [len(ids) for ids, _ in sentences]
        ids = [subword for ids, _ in sentences for subword in ids]
        positions = [at for length in lengths for at in range(length)]
        offsets = accumulate(lengths, initial=0)
        starts = [at + start for (_, own), at in zip(sentences, offsets) for start in own]  # noqa: B905
        return {
            "embedded": (self.vectors(ids) + self.positions[positions])[None],
            "lengths": np.array(lengths, np.int64),
            "starts": np.array(starts, np.int64),
        }

    def vectors(self, ids: Sequence[int] | np.ndarray) -> np.ndarray:
        index = np.asarray(ids)
        vectors: np.ndarray = self._levels[index] * self._scales[index]
        return vectors

    def common_words(self, count: int) -> tuple[str, ...]:
        """Whole words in lower case. RoBERTa's subwords are numbered by how common they are."""
        subwords = filter(None, map(self._tokenizer.id_to_token, range(len(self._levels))))
        words = (s[1:] for s in subwords if s[0] == _SPACE and s[1:].isalpha() and s[1:].islower())
        return tuple(islice(words, count))

    def word_vector(self, word: str) -> np.ndarray:
        """The output embedding of a replacement, which is tied to its subwords' input ones."""
        first, *rest = self.vectors(self.of(word))
        vector: np.ndarray = (first + sum(rest) / 2) / (1 + len(rest) / 4)
        return vector
