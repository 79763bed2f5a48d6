"""Turns labelled texts into shuffled minibatches of hashed features, with dropout applied."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from nivaradi.models.hashing import Indexes, start_offsets
from nivaradi.models.logistic import Array
from nivaradi.models.moderation.features import MOST_WORDS, WORD, features

_FEATURE_DROPOUT = 0.3


class LabelledText(NamedTuple):
    text: str
    targets: tuple[float, ...]
    """The probability of each of the model's outputs, or NaN where it is not known."""
    rationale: Sequence[tuple[int, int]] = ()
    """The spans of the offending words, if they are known."""


@dataclass(frozen=True)
class TrainingSet:
    texts: Sequence[LabelledText]
    share: float = 1.0
    """How many times a row is drawn in an epoch, on average."""
    positive_weight: float = 1.0
    word_dropout: float = 0.1
    auxiliary: bool = False
    """Labelled by another standard. Such a set has its own bias, so it teaches no threshold."""


class Minibatch(NamedTuple):
    """Texts laid end to end, with no padding. A type is a distinct word."""

    buckets: Indexes  # [distinct buckets]
    feature_buckets: Indexes  # [features], each a place in `buckets`
    feature_types: Indexes  # [features], in order
    type_weights: Array  # [types], by which the sum of a type's features is multiplied
    types: Indexes  # [words]
    texts: Indexes  # [words]
    visible: Array  # [words], 0 where word dropout hides one
    word_targets: Array  # [words, outputs]
    targets: Array  # [texts, outputs]
    positive_weights: Array  # [texts]
    biased_sets: Array  # [texts, sets], one-hot for an auxiliary set


class EncodedSets:
    """Training sets, tokenized and hashed once for all epochs."""

    def __init__(self, sets: Sequence[TrainingSet], bits: int) -> None:
        self._sets = sets
        vocabulary: dict[str, int] = {}
        types, word_targets, rows = [], [], []
        for index, training_set in enumerate(sets):
            for row in training_set.texts:
                if words := list(WORD.finditer(row.text))[:MOST_WORDS]:
                    types += [vocabulary.setdefault(word[0], len(vocabulary)) for word in words]
                    word_targets.append(_word_targets(row, [word.span() for word in words]))
                    rows.append((len(words), index, row.targets))
        self._lengths, self._set_of, self._targets = map(np.array, zip(*rows, strict=True))
        self._starts = start_offsets(self._lengths)
        self._types, self._word_targets = np.array(types), np.concatenate(word_targets)
        self._features = feature_matrix(list(vocabulary), bits)

    def draw(self, random: np.random.Generator) -> Indexes:
        """The rows of one epoch, shuffled."""
        shares = np.array([training_set.share for training_set in self._sets])[self._set_of]
        times = (shares + random.random(len(shares))).astype(int)
        return random.permutation(np.arange(len(shares)).repeat(times))

    def batches(self, rows: Indexes, size: int, random: np.random.Generator) -> Iterator[Minibatch]:
        for first in range(0, len(rows), size):
            yield self._batch(rows[first : first + size], random)

    def _batch(self, rows: Indexes, random: np.random.Generator) -> Minibatch:
        lengths, sets = self._lengths[rows], [self._sets[index] for index in self._set_of[rows]]
        texts = np.arange(len(rows)).repeat(lengths)
        words = (self._starts[rows] - start_offsets(lengths))[texts] + np.arange(len(texts))
        distinct, types = np.unique(self._types[words], return_inverse=True)
        matrix = self._features[distinct]
        kept = random.random(matrix.nnz) >= _FEATURE_DROPOUT
        buckets, columns = np.unique(matrix.indices[kept], return_inverse=True)
        dropouts = np.array([training_set.word_dropout for training_set in sets])
        has_bias = [training_set.auxiliary for training_set in self._sets]
        return Minibatch(
            buckets.astype(np.intp),
            columns,
            np.arange(len(distinct)).repeat(np.diff(matrix.indptr))[kept],
            matrix.data[matrix.indptr[:-1]] / np.float32(1 - _FEATURE_DROPOUT),
            types,
            texts,
            (random.random(len(words)) >= dropouts[texts]).astype(np.float32),
            self._word_targets[words],
            self._targets[rows].astype(np.float32),
            np.array([training_set.positive_weight for training_set in sets], np.float32),
            np.diag(has_bias)[self._set_of[rows]].astype(np.float32),
        )


def _word_targets(row: LabelledText, spans: list[tuple[int, int]]) -> Array:
    """[words, outputs] Every word of a harmless text is harmless. Of others, a rationale tells."""
    marks = np.full(len(spans), np.nan, np.float32)
    if row.rationale:
        marks[:] = [any(a < end and start < b for a, b in row.rationale) for start, end in spans]
    if_bad = np.where(np.equal(row.targets, 1), marks[:, None], np.nan)
    return np.where(np.equal(row.targets, 0), 0, if_bad)


def feature_matrix(words: Sequence[str], bits: int) -> csr_array:
    """[words, buckets] Times the embedding table, it gives the words' vectors."""
    buckets, starts = features(words, bits)
    sizes = np.diff(starts, append=len(buckets))
    weights = (sizes**-0.5).repeat(sizes).astype(np.float32)
    return csr_array((weights, buckets, np.append(starts, len(buckets))), (len(words), 2**bits))
