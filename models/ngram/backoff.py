"""A back-off n-gram model as NumPy arrays in KenLM's trie order, and linear interpolation."""

import struct
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nivaradi.models.ngram import BEGIN, END, UNKNOWN

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]

_TINY = 1e-12


def word_hash(word: str) -> int:
    """MurmurHash64A with seed 0, by which KenLM finds a word."""
    data, factor, mask = word.encode(), 0xC6A4A7935BD1E995, 2**64 - 1
    whole = len(data) // 8
    state = len(data) * factor & mask
    for block in struct.unpack_from(f"<{whole}Q", data):
        block = block * factor & mask
        state = (state ^ (block ^ block >> 47) * factor & mask) * factor & mask
    if tail := data[whole * 8 :]:
        state = (state ^ int.from_bytes(tail, "little")) * factor & mask
    state = (state ^ state >> 47) * factor & mask
    return state ^ state >> 47


def vocabulary_of(words: Iterable[str]) -> list[str]:
    """The distinct words and the markers, placed at the ids that KenLM gives them."""
    return [UNKNOWN, *sorted({*words, BEGIN, END} - {UNKNOWN}, key=word_hash)]


@dataclass
class Level:
    """The n-grams of one length.

    A key is `row * len(words) + first word`, where `row` finds the rest of the n-gram in the
    level below. A unigram's key is its word.
    """

    keys: Ints  # sorted
    probability: Floats
    backoff: Floats  # the weight of shorter n-grams after this one


@dataclass
class BackoffModel:
    """With every n-gram, it holds that n-gram less its first word, and less its last."""

    words: list[str]
    levels: list[Level]

    def ngrams(self, length: int) -> Ints:
        """Word ids, shape (n-grams, length)."""
        rows = np.arange(len(self.levels[length - 1].keys))
        columns = []
        for level in reversed(self.levels[:length]):
            rows, first = np.divmod(level.keys[rows], len(self.words))
            columns.append(first)
        return np.stack(columns, axis=1)

    def find(self, ngrams: Ints) -> Ints:
        """The row of each n-gram in its level, or -1."""
        rows = ngrams[:, -1]
        for level, first in zip(self.levels[1:], ngrams.T[-2::-1], strict=False):
            keys = rows * len(self.words) + first
            rows = np.searchsorted(level.keys, keys)
            rows[np.append(level.keys, -1)[rows] != keys] = -1
        return rows

    def probabilities(self, ngrams: Ints) -> Floats:
        """P(last word | the words before it) for each n-gram."""
        length = ngrams.shape[1]
        rows = self.find(ngrams)
        result = np.append(self.levels[length - 1].probability, 0)[rows]
        if len(missing := ngrams[rows < 0]):
            backoff = np.append(self.levels[length - 2].backoff, 1)[self.find(missing[:, :-1])]
            result[rows < 0] = backoff * self.probabilities(missing[:, 1:])
        return result

    def add_level(self, ngrams: Ints, probability: Floats) -> None:
        """Add the next longer n-grams, and back off so that each context sums to one."""
        below = self.levels[-1]
        contexts, rests = self.find(ngrams[:, :-1]), self.find(ngrams[:, 1:])
        left = 1 - np.bincount(contexts, probability, len(below.keys))
        left_below = 1 - np.bincount(contexts, below.probability[rests], len(below.keys))
        below.backoff = np.maximum(left, _TINY) / np.maximum(left_below, _TINY)
        keys, first = np.unique(rests * len(self.words) + ngrams[:, 0], return_index=True)
        self.levels.append(Level(keys, probability[first], np.ones(len(keys))))


def unigram_model(words: list[str], probability: Floats) -> BackoffModel:
    return BackoffModel(words, [Level(np.arange(len(words)), probability, np.ones(len(words)))])


def mix(models: Sequence[BackoffModel], weights: Sequence[float]) -> BackoffModel:
    """Interpolate models of one order into one that has all of their words and n-grams."""
    words = vocabulary_of(word for model in models for word in model.words)
    ids = {word: index for index, word in enumerate(words)}
    to_mixed = [np.array([ids[word] for word in model.words]) for model in models]

    def probabilities(ngrams: Ints) -> Floats:
        total = np.zeros(len(ngrams))
        for model, weight, own_words in zip(models, weights, to_mixed, strict=True):
            to_own = np.zeros(len(words), np.int64)
            to_own[own_words] = np.arange(len(own_words))
            # A model's unknown-word mass stays with <unk>: it gives others' words nothing.
            known = np.isin(ngrams[:, -1], own_words)
            total[known] += weight / sum(weights) * model.probabilities(to_own[ngrams[known]])
        return total

    mixed = unigram_model(words, probabilities(np.arange(len(words))[:, None]))
    for length in range(2, len(models[0].levels) + 1):
        ngrams = np.concatenate(
            [own[model.ngrams(length)] for model, own in zip(models, to_mixed, strict=True)]
        )
        keys = mixed.find(ngrams[:, 1:]) * len(words) + ngrams[:, 0]
        ngrams = ngrams[np.unique(keys, return_index=True)[1]]
        mixed.add_level(ngrams, probabilities(ngrams))
    return mixed
