"""Inference in NumPy for a text CNN: residual dilated convolutions over word vectors.

The convolutions are those of Strubell et al. (2017), and give each word a logit in its context. A
text's logit adds three terms: the softmax-weighted mean of those, which names the words behind a
flag, and linear heads on the mean-pooled and the max-pooled states (Kim 2014).
`training.network` is its twin in Keras.
"""

from dataclasses import dataclass

import numpy as np

from nivaradi.models.hashing import Indexes, start_offsets
from nivaradi.models.logistic import Array


@dataclass
class TextCnn:
    kernels: Array
    """[layers, 3 * width, width] The dilation doubles with each layer."""
    biases: Array
    """[layers, width]"""
    heads: Array
    """[width, 2 * outputs] For the words' logits, and then for the mean-pooled term."""
    offset: Array
    """[2 * outputs]"""
    pooled: Array
    """[width, outputs] For the max-pooled term."""

    def logits(self, vectors: Array, lengths: Indexes) -> tuple[Array, Array]:
        """Those of the texts [texts, outputs] and of their words [words, outputs].

        `vectors` [words, width] holds texts of one word or more, laid end to end.
        """
        starts = start_offsets(lengths)
        before = np.arange(len(vectors)) - starts.repeat(lengths)
        after = lengths.repeat(lengths) - 1 - before
        states = vectors
        for depth, (kernel, bias) in enumerate(zip(self.kernels, self.biases, strict=True)):
            window = _window(states, 2**depth, before, after)
            states = states + np.maximum(window @ kernel + bias, 0)
        words, background = np.hsplit(states @ self.heads + self.offset, 2)
        attention = np.exp(words - np.maximum.reduceat(words, starts).repeat(lengths, axis=0))
        texts = (
            np.add.reduceat(attention * words, starts) / np.add.reduceat(attention, starts)
            + np.add.reduceat(background, starts) / lengths[:, None]
            + np.maximum.reduceat(states, starts) @ self.pooled
        )
        return texts, words


def _window(states: Array, dilation: int, before: Indexes, after: Indexes) -> Array:
    """[words, 3 * width] Each state between its two neighbours, or zeros past its text's ends."""
    words, width = states.shape
    window = np.zeros((words, 3, width), states.dtype)
    np.copyto(window[dilation:, 0], states[:-dilation], where=before[dilation:, None] >= dilation)
    window[:, 1] = states
    np.copyto(window[:-dilation, 2], states[dilation:], where=after[:-dilation, None] >= dilation)
    return window.reshape(words, -1)
