"""Minimum error rate training (Och, 2003): weights that make the decoder's choices score best."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from nivaradi.models.decoder import Arc, Decoder, Lattice, weigh

Floats = NDArray[np.float64]
Measure = Callable[[int, list[Arc]], Sequence[float]]
"""Counts for a path through the lattice of that index, such as (errors, reference words)."""
Loss = Callable[[Floats], float]
"""Turns counts, summed over all lattices, into a figure to lower."""

_STEPS = np.geomspace(0.02, 2, 9)


def tune(
    decoder: Decoder,
    lattices: Sequence[Lattice],
    weights: Sequence[float],
    measure: Measure,
    loss: Loss,
    *,
    rounds: int = 3,
    paths: int = 40,
) -> list[float]:
    """Improve `weights`, one for each arc feature. The language model's weight stays at one."""
    wide = replace(decoder, beam=paths, margin=2 * decoder.margin)
    # For each lattice: a path's (language model score, *features) -> its counts.
    pools: list[dict[tuple[float, ...], Sequence[float]]] = [{} for _ in lattices]
    for _ in range(rounds):
        for index, (lattice, pool) in enumerate(zip(lattices, pools, strict=True)):
            for score, path in wide.n_best(reweigh(lattice, weights)):
                features = np.zeros(len(weights)) + np.sum([arc.features for arc in path], axis=0)
                key = tuple(np.round([score - features @ weights, *features], 4))
                if key not in pool:
                    pool[key] = measure(index, path)
        weights = _descend(pools, weights, loss)
    return list(weights)


def reweigh(lattice: Lattice, weights: Sequence[float]) -> Lattice:
    return [[replace(arc, score=weigh(arc.features, weights)) for arc in arcs] for arcs in lattice]


def _descend(
    pools: list[dict[tuple[float, ...], Sequence[float]]], start: Sequence[float], loss: Loss
) -> list[float]:
    """Move one weight at a time for as long as the loss falls."""
    features = np.array([key for pool in pools for key in pool])  # (paths, 1 + weights)
    counts = np.array([value for pool in pools for value in pool.values()], float)
    sizes = [len(pool) for pool in pools]
    firsts = np.cumsum([0, *sizes[:-1]])

    def loss_at(scores: Floats) -> float:
        # Near ties share the choice, so that a weight never settles on the edge of a cliff.
        share = np.exp(10 * (scores - np.repeat(np.maximum.reduceat(scores, firsts), sizes)))
        share /= np.repeat(np.add.reduceat(share, firsts), sizes)
        return loss(share @ counts)

    weights = np.array([1, *start], float)
    scores = features @ weights
    lowest, improved = loss_at(scores), True
    while improved:
        improved = False
        for index, column in enumerate(features.T[1:], 1):
            value, step = min((loss_at(scores + s * column), s) for s in (*_STEPS, *-_STEPS))
            if value < lowest - 1e-4 * abs(lowest) - 1e-9:
                weights[index] += step
                scores, lowest, improved = scores + step * column, value, True
    return [round(float(weight), 3) for weight in weights[1:]]
