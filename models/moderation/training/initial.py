"""The size of each kind of classifier, and its random initial weights."""

from typing import NamedTuple

import numpy as np

from nivaradi.models.logistic import Array
from nivaradi.models.moderation.classifier import TextClassifier
from nivaradi.models.moderation.network import TextCnn


class CnnShape(NamedTuple):
    bits: int
    """The table has `2 ** bits` hash buckets."""
    width: int
    layers: int


SHAPES = {"abuse": CnnShape(17, 64, 3), "spam": CnnShape(16, 48, 3)}


def untrained(
    kind: str, seed: int, outputs: int = 1, pretrained: Array | float = 0.0
) -> TextClassifier:
    """`pretrained` [buckets, width] is added to the random embeddings."""
    bits, width, layers = SHAPES[kind]
    random = np.random.default_rng(seed)

    def noise(deviation: float, *shape: int) -> Array:
        return random.normal(0, deviation, shape).astype(np.float32)

    network = TextCnn(
        kernels=noise((3 * width) ** -0.5, layers, 3 * width, width),
        biases=noise(0, layers, width),
        heads=noise(width**-0.5, width, 2 * outputs) * np.repeat([1, 0.1], outputs),
        # Most words are harmless.
        offset=np.repeat([-2.0, 0.0], outputs),
        pooled=noise(0, width, outputs),
    )
    identity = np.array([[1.0], [0.0]]).repeat(outputs, axis=1)
    return TextClassifier.quantized(noise(0.02, 2**bits, width) + pretrained, network, identity)
