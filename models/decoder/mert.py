"""Minimum error rate training (Och 2003) on n-best lists, with a smoothed loss."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Loss = Callable[[Floats], float]
"""Turns counts, summed over all lattices, into a figure to lower."""

_STEPS = np.array([-1, -0.3, -0.1, -0.03, 0.03, 0.1, 0.3, 1])
_INVERSE_TEMPERATURE = 4


def coordinate_descent(
    pools: list[dict[tuple[float, ...], Sequence[float]]],
    start: Floats,
    loss: Loss,
    l2_penalty: float,
) -> list[float]:
    """Move one weight at a time for as long as the loss falls.

    Args:
        pools: Each sentence's n-best list. A candidate is its language model score, whose weight
            stays at one, and then its features. It maps to its counts for `loss`.
        start: The weights to start from.
        loss: The corpus-level error.
        l2_penalty: The factor on the squared distance from `start`.
    """
    features = np.array([key for pool in pools for key in pool])  # (paths, 1 + weights)
    counts = np.array([value for pool in pools for value in pool.values()], float)
    sizes = [len(pool) for pool in pools]
    firsts = np.cumsum([0, *sizes[:-1]])

    def loss_at(scores: Floats) -> float:
        # A softmax over each list smooths the loss, which is otherwise a step function.
        posterior = np.exp(
            _INVERSE_TEMPERATURE * (scores - np.repeat(np.maximum.reduceat(scores, firsts), sizes))
        )
        posterior /= np.repeat(np.add.reduceat(posterior, firsts), sizes)
        return loss(posterior @ counts)

    moves, scores = np.zeros(len(start)), features @ [1, *start]
    current, improved = loss_at(scores), True
    while improved:
        improved = False
        for index, column in enumerate(np.ascontiguousarray(features.T[1:])):
            losses = np.array([loss_at(scores + step * column) for step in _STEPS])
            gains = (
                current - losses - l2_penalty * ((moves[index] + _STEPS) ** 2 - moves[index] ** 2)
            )
            if gains[best := gains.argmax()] > 1e-4 * abs(current) + 1e-9:
                moves[index] += _STEPS[best]
                scores, current, improved = scores + _STEPS[best] * column, losses[best], True
    return [round(float(weight), 3) for weight in start + moves]
