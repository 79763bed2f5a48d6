"""Minimum error rate training (Och, 2003): weights that make the decoder's choices score best."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from msgspec import structs
from numpy.typing import NDArray

from nivaradi.models.decoder import Arc, Decoder, Lattice, weigh

Floats = NDArray[np.float64]
Measure = Callable[[int, list[Arc]], Sequence[float]]
"""Counts for a path through the lattice of that index, such as (errors, reference words)."""
Loss = Callable[[Floats], float]
"""Turns counts, summed over all lattices, into a figure to lower."""

_STEPS = np.array([-1, -0.3, -0.1, -0.03, 0.03, 0.1, 0.3, 1])
_SHARPNESS = 4


def tune(
    decoder: Decoder,
    lattices: Sequence[Lattice],
    weights: Sequence[float],
    measure: Measure,
    loss: Loss,
    *,
    rounds: int = 3,
    paths: int = 40,
    caution: float = 0,
) -> list[float]:
    """Improve the `weights` that scored the arcs. The language model's weight stays at one.

    `caution` is the loss that a weight must save to move by one. It grows as the square.
    """
    start = np.array(weights, float)
    wide = replace(decoder, beam=paths, margin=2 * decoder.margin)
    # For each lattice: a path's (score that no weight bears on, *features) -> its counts.
    pools: list[dict[tuple[float, ...], Sequence[float]]] = [{} for _ in lattices]
    for _ in range(rounds):
        change = (weights - start).tolist()
        for index, (lattice, pool) in enumerate(zip(lattices, pools, strict=True)):
            for score, path in wide.n_best(reweigh(lattice, change)):
                features = np.zeros(len(weights)) + np.sum([arc.features for arc in path], axis=0)
                key = tuple(np.round([score - features @ weights, *features], 4))
                if key not in pool:
                    pool[key] = measure(index, path)
        weights = descend(pools, start, loss, caution)
    return list(weights)


def reweigh(lattice: Lattice, change: Sequence[float]) -> Lattice:
    """The lattice as it would be with `change` added to the weights that scored it."""
    return [
        [structs.replace(arc, score=arc.score + weigh(arc.features, change)) for arc in arcs]
        for arcs in lattice
    ]


def descend(
    pools: list[dict[tuple[float, ...], Sequence[float]]], start: Floats, loss: Loss, caution: float
) -> list[float]:
    """Move one weight at a time for as long as the loss falls."""
    features = np.array([key for pool in pools for key in pool])  # (paths, 1 + weights)
    counts = np.array([value for pool in pools for value in pool.values()], float)
    sizes = [len(pool) for pool in pools]
    firsts = np.cumsum([0, *sizes[:-1]])

    def loss_at(scores: Floats) -> float:
        # Near ties share the choice, so that a weight never settles on the edge of a cliff.
        share = np.exp(
            _SHARPNESS * (scores - np.repeat(np.maximum.reduceat(scores, firsts), sizes))
        )
        share /= np.repeat(np.add.reduceat(share, firsts), sizes)
        return loss(share @ counts)

    moves, scores = np.zeros(len(start)), features @ [1, *start]
    current, improved = loss_at(scores), True
    while improved:
        improved = False
        for index, column in enumerate(np.ascontiguousarray(features.T[1:])):
            losses = np.array([loss_at(scores + step * column) for step in _STEPS])
            gains = current - losses - caution * ((moves[index] + _STEPS) ** 2 - moves[index] ** 2)
            if gains[best := gains.argmax()] > 1e-4 * abs(current) + 1e-9:
                moves[index] += _STEPS[best]
                scores, current, improved = scores + _STEPS[best] * column, losses[best], True
    return [round(float(weight), 3) for weight in start + moves]
