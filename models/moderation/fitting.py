"""Stochastic gradient descent for the classifier: AdaGrad for word vectors, Adam for the rest."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from nivaradi.models.hashing import Indexes
from nivaradi.models.logistic import Array, sigmoid
from nivaradi.models.moderation.features import WORD, features
from nivaradi.models.moderation.network import Batch, Network

_BATCH = 64
_MOST_WORDS = 80
_TABLE_RATE, _NETWORK_RATE, _BIAS_RATE = 0.04, 0.004, 0.02
_FEATURE_DROPOUT, _VECTOR_DROPOUT = 0.3, 0.15
_WORD_LOSS = 0.3
_UNKNOWN = -1


class Example(NamedTuple):
    text: str
    label: bool
    spans: Sequence[tuple[int, int]] = ()
    """Where the offending words are, if that is known."""


@dataclass(frozen=True)
class Corpus:
    examples: Sequence[Example]
    share: float = 1.0
    """The part of it that is drawn in each epoch."""
    positive_weight: float = 1.0
    word_dropout: float = 0.1
    own_bias: bool = False
    """For data whose labels mean something a little else: it teaches words, not a threshold."""


class _Row(NamedTuple):
    words: Indexes
    word_labels: Array
    label: bool
    corpus: int


def fit(
    corpora: Sequence[Corpus], vectors: Array, network: Network, epochs: int, pace: float, seed: int
) -> None:
    """Improve `vectors` [buckets, width] and `network` in place. `pace` scales every step."""
    random = np.random.default_rng(seed)
    rows, word_features = _encode(corpora, len(vectors).bit_length() - 1)
    shares = np.array([corpora[row.corpus].share for row in rows])
    drawn = [np.flatnonzero(random.random(len(rows)) < shares) for _ in range(epochs)]
    order = np.concatenate([random.permutation(epoch) for epoch in drawn])
    learner = _Learner(corpora, vectors, network, random)
    for first in range(0, len(order), _BATCH):
        batch = [rows[index] for index in order[first : first + _BATCH]]
        words = np.concatenate([row.words for row in batch])
        learner.step(batch, word_features[words], pace * max(0.02, 1 - first / len(order)))


def _encode(corpora: Sequence[Corpus], bits: int) -> tuple[list[_Row], csr_array]:
    """The rows, and the features [words, buckets] of the words that they number."""
    numbers: dict[str, int] = {}
    rows = []
    for index, corpus in enumerate(corpora):
        for text, label, spans in corpus.examples:
            if not (found := list(WORD.finditer(text))[:_MOST_WORDS]):
                continue
            words = np.array([numbers.setdefault(word[0], len(numbers)) for word in found])
            word_labels = np.full(len(found), _UNKNOWN if label else 0, np.float32)
            if label and spans:
                word_labels[:] = [
                    any(a < w.end() and w.start() < b for a, b in spans) for w in found
                ]
            rows.append(_Row(words, word_labels, label, index))
    return rows, feature_matrix(list(numbers), bits)


def feature_matrix(words: Sequence[str], bits: int) -> csr_array:
    """[words, buckets] Times the table, it gives the words' vectors."""
    buckets, starts = features(words, bits)
    sizes = np.diff(starts, append=len(buckets))
    weights = (sizes**-0.5).repeat(sizes).astype(np.float32)
    return csr_array((weights, buckets, np.append(starts, len(buckets))), (len(words), 2**bits))


class _Learner:
    def __init__(
        self,
        corpora: Sequence[Corpus],
        vectors: Array,
        network: Network,
        random: np.random.Generator,
    ) -> None:
        self._vectors, self._network, self._random = vectors, network, random
        self._positive_weights = np.array([corpus.positive_weight for corpus in corpora])
        self._word_dropouts = np.array([corpus.word_dropout for corpus in corpora])
        self._has_bias = np.array([corpus.own_bias for corpus in corpora])
        self._biases = np.zeros(len(corpora))
        self._squares = np.full(len(vectors), 0.01, np.float32)
        self._moments = [np.zeros((2, *w.shape), np.float32) for w in vars(network).values()]
        self._steps = 0

    def step(self, rows: list[_Row], words: csr_array, pace: float) -> None:
        batch = Batch(np.array([len(row.words) for row in rows]))
        corpus = np.array([row.corpus for row in rows])
        labels = np.array([row.label for row in rows])
        word_labels = np.concatenate([row.word_labels for row in rows])

        buckets, columns = np.unique(words.indices, return_inverse=True)
        kept = words.data * self._dropout(words.data.shape, _FEATURE_DROPOUT)
        words = csr_array((kept, columns, words.indptr), (len(word_labels), len(buckets)))
        seen = self._random.random(len(word_labels)) >= batch.spread(self._word_dropouts[corpus])
        mask = self._dropout((len(seen), self._vectors.shape[1]), _VECTOR_DROPOUT) * seen[:, None]
        done = self._network.forward(words @ self._vectors[buckets] * mask, batch)

        errors = sigmoid(done.scores + self._biases[corpus]) - labels
        errors *= np.where(labels, self._positive_weights[corpus], 1)
        word_errors = (sigmoid(done.word_scores) - word_labels) * (seen & (word_labels != _UNKNOWN))
        slopes, to_words = self._network.backward(done, batch, errors, word_errors * _WORD_LOSS)

        self._biases -= _BIAS_RATE * np.bincount(corpus, errors, len(self._biases)) * self._has_bias
        self._adagrad(buckets, words.T @ (to_words * mask), _TABLE_RATE * pace**0.5)
        self._adam(slopes, _NETWORK_RATE * pace)

    def _dropout(self, shape: tuple[int, ...], chance: float) -> Array:
        return (self._random.random(shape, np.float32) >= chance) / np.float32(1 - chance)

    def _adagrad(self, buckets: Indexes, slopes: Array, rate: float) -> None:
        self._squares[buckets] += np.einsum("ij,ij->i", slopes, slopes) / slopes.shape[1]
        self._vectors[buckets] -= slopes * (rate / np.sqrt(self._squares[buckets]))[:, None]

    def _adam(self, slopes: Network, rate: float) -> None:
        self._steps += 1
        parts = zip(vars(self._network).values(), vars(slopes).values(), self._moments, strict=True)
        for weights, slope, (mean, square) in parts:
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope**2 - square)
            weights -= rate * mean / (np.sqrt(square / (1 - 0.99**self._steps)) + 1e-6)
