"""Low-rank whitening of each LoRA layer's input, which preconditions its gradients.

RoBERTa's features vary fifty times more along some directions than along most. Gradients follow
those, and the rest is learnt slowly. Damping them makes a step on a CPU go further.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

_DIRECTIONS = 128
_SPREAD = 0.4
_REFINEMENTS = 3


class Whitening(NamedTuple):
    """Takes an input x to `gain * (x - x @ damped @ damped.T)`."""

    damped: np.ndarray  # [inputs, directions]
    gain: float


Whitenings = dict[str, Whitening]


def whitenings(features: Mapping[str, np.ndarray]) -> Whitenings:
    return {prefix: _whitening(values) for prefix, values in features.items()}


def _whitening(values: np.ndarray) -> Whitening:  # [subwords, inputs]
    count = min(_DIRECTIONS, min(values.shape) // 4 + 1)
    # Subspace iteration: a whole SVD of each of the 25 inputs would take minutes.
    basis = np.random.default_rng(0).standard_normal((values.shape[1], count), np.float32)
    for _ in range(_REFINEMENTS):
        basis = np.linalg.qr(values.T @ (values @ basis))[0]
    _, sizes, rotation = np.linalg.svd(values @ basis, full_matrices=False)
    damped = basis @ rotation.T * np.sqrt(1 - sizes[-1] / sizes)
    whitened = values - values @ damped @ damped.T
    return Whitening(damped, _SPREAD / float(np.sqrt(np.mean(whitened**2))))
