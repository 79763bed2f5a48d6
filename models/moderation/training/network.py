"""The text CNN in Keras. `models.moderation.network` is its twin for inference."""

from typing import Any

import keras
from keras import ops

from nivaradi.models.moderation.network import TextCnn

Tensor = Any


class KerasTextCnn(keras.layers.Layer):  # type: ignore[misc]
    def __init__(self, initial: TextCnn) -> None:
        super().__init__()
        self.kernels, self.biases, self.heads, self.offset, self.pooled = (
            keras.Variable(weights, dtype="float32") for weights in vars(initial).values()
        )

    def call(self, vectors: Tensor, texts: Tensor) -> tuple[Tensor, Tensor]:
        """As `TextCnn.logits`. `texts` [words] numbers the text of each word, in order."""
        states = vectors
        for depth in range(self.kernels.shape[0]):
            left, right = (_shifted(states, texts, by) for by in (2**depth, -(2**depth)))
            window = ops.concatenate([left, states, right], axis=1)
            states = states + ops.relu(window @ self.kernels[depth] + self.biases[depth])
        words, background = ops.split(states @ self.heads + self.offset, 2, axis=1)
        peaks = ops.stop_gradient(ops.segment_max(words, texts, sorted=True))
        attention = ops.exp(words - ops.take(peaks, texts, axis=0))

        def total(values: Tensor) -> Tensor:
            return ops.segment_sum(values, texts, sorted=True)

        logits = (
            total(attention * words) / total(attention)
            + total(background) / total(ops.ones_like(background))
            + ops.segment_max(states, texts, sorted=True) @ self.pooled
        )
        return logits, words

    def to_numpy(self) -> TextCnn:
        return TextCnn(*(weights.numpy() for weights in self.weights))


def _shifted(states: Tensor, texts: Tensor, by: int) -> Tensor:
    """The state `by` words earlier, or zeros where that is outside the word's text."""
    ahead, behind = max(by, 0), max(-by, 0)
    kept = slice(behind, -ahead or None)
    same_text = ops.equal(ops.pad(texts, [(ahead, behind)], constant_values=-1)[kept], texts)
    return ops.roll(states, by, axis=0) * ops.cast(same_text, states.dtype)[:, None]
