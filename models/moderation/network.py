"""A small convolutional network over word vectors, with its gradients.

It gives each word a score in its context. A text's score is a soft maximum of those, moved by the
mean of its words' states, so the words behind a flag can be named.
"""

from dataclasses import dataclass

import numpy as np

from nivaradi.models.hashing import Indexes, starts_of
from nivaradi.models.logistic import Array


class Batch:
    """Texts of one or more words each, laid end to end."""

    def __init__(self, lengths: Indexes) -> None:
        self.lengths = lengths
        self.starts = starts_of(lengths)
        self._before = np.arange(lengths.sum()) - self.starts.repeat(lengths)
        self._after = lengths.repeat(lengths) - 1 - self._before

    def window(self, states: Array, gap: int) -> Array:
        """[words, 3 * width] Each word's state between those `gap` words away in its own text."""
        words, width = states.shape
        window = np.zeros((words, 3, width), states.dtype)
        np.copyto(window[gap:, 0], states[:-gap], where=self._before[gap:, None] >= gap)
        window[:, 1] = states
        np.copyto(window[:-gap, 2], states[gap:], where=self._after[:-gap, None] >= gap)
        return window.reshape(words, -1)

    def unwindow(self, window: Array, gap: int) -> Array:
        """The transpose of `window`, for gradients."""
        left, states, right = np.split(window, 3, axis=1)
        states[:-gap] += left[gap:] * (self._before[gap:, None] >= gap)
        states[gap:] += right[:-gap] * (self._after[:-gap, None] >= gap)
        return states

    def total(self, values: Array) -> Array:
        return np.add.reduceat(values, self.starts)

    def spread(self, values: Array) -> Array:
        return values.repeat(self.lengths, axis=0)


@dataclass
class Pass:
    """What one run of the network found."""

    scores: Array
    """[texts] Log-odds."""
    word_scores: Array
    """[words]"""
    attention: Array
    states: Array
    layers: list[tuple[Array, Array]]


@dataclass
class Network:
    kernels: Array
    """[layers, 3 * width, width] Each layer looks twice as far as the last."""
    biases: Array
    """[layers, width]"""
    heads: Array
    """[width, 2] For a word's score, and for its part in the mean."""
    offset: Array
    """[2]"""

    def forward(self, vectors: Array, batch: Batch) -> Pass:
        states = vectors
        layers = []
        for depth, (kernel, bias) in enumerate(zip(self.kernels, self.biases, strict=True)):
            window = batch.window(states, 2**depth)
            change = np.maximum(window @ kernel + bias, 0)
            layers.append((window, change))
            states = states + change
        word_scores, background = (states @ self.heads + self.offset).T
        attention = np.exp(
            word_scores - batch.spread(np.maximum.reduceat(word_scores, batch.starts))
        )
        attention /= batch.spread(batch.total(attention))
        scores = batch.total(attention * word_scores) + batch.total(background) / batch.lengths
        return Pass(scores, word_scores, attention, states, layers)

    def backward(
        self, done: Pass, batch: Batch, errors: Array, word_errors: Array
    ) -> tuple["Network", Array]:
        """From the loss's slope at the scores to its slope at the weights and the word vectors."""
        peaks = batch.spread(batch.total(done.attention * done.word_scores))
        to_words = batch.spread(errors) * done.attention * (1 + done.word_scores - peaks)
        to_heads = np.column_stack([to_words + word_errors, batch.spread(errors / batch.lengths)])
        to_heads = to_heads.astype(self.heads.dtype)
        to_states = to_heads @ self.heads.T
        kernels, biases = np.empty_like(self.kernels), np.empty_like(self.biases)
        for depth, (window, change) in reversed(list(enumerate(done.layers))):
            to_change = to_states * (change > 0)
            kernels[depth], biases[depth] = window.T @ to_change, to_change.sum(axis=0)
            to_states += batch.unwindow(to_change @ self.kernels[depth].T, 2**depth)
        return Network(kernels, biases, done.states.T @ to_heads, to_heads.sum(axis=0)), to_states
