"""Confidence intervals by paired bootstrap resampling of a test set's sentences (Koehn 2004)."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

RESAMPLES = 1000
CONFIDENCE = 95


class Measured(NamedTuple):
    """One system's sufficient statistics for a metric, so that any resample can be scored."""

    counts: ArrayLike
    """[sentences, ...]"""
    score: Callable[[Any], float]
    """The metric, from counts summed over sentences."""

    @property
    def value(self) -> float:
        return float(self.score(np.sum(self.counts, axis=0)))


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


class Difference(NamedTuple):
    value: float
    low: float
    high: float
    p: float
    """Two-sided: how likely so large a difference would be between systems that are equal."""


def percentage(counts: Sequence[float]) -> float:
    """The score of counts that are a part and its whole."""
    part, whole = counts
    return 100 * part / max(whole, 1)


def compare(
    systems: Sequence[Measured], resamples: int = RESAMPLES, seed: int = 0
) -> tuple[list[Estimate], list[Difference]]:
    """Each system's score, and how much each but the first exceeds the first's."""
    values = [system.value for system in systems]
    scores = [_resample(system, resamples, seed) for system in systems]
    estimates = [Estimate(v, *_interval(s)) for v, s in zip(values, scores, strict=True)]
    differences = []
    for value, resampled in zip(values[1:], scores[1:], strict=True):
        gap, gaps = value - values[0], resampled - scores[0]
        as_extreme = int(np.sum(abs(gaps - gaps.mean()) >= abs(gap)))
        differences.append(Difference(gap, *_interval(gaps), (as_extreme + 1) / (resamples + 1)))
    return estimates, differences


def _resample(system: Measured, resamples: int, seed: int) -> NDArray[np.float64]:
    """The seed draws the same sentences for each system, which is what makes the test paired."""
    counts = np.asarray(system.counts, np.float64)
    random, size = np.random.default_rng(seed), len(counts)
    draws = (
        np.bincount(random.integers(size, size=size), minlength=size) for _ in range(resamples)
    )
    return np.array([system.score(np.tensordot(times, counts, 1)) for times in draws])


def _interval(scores: NDArray[np.float64]) -> tuple[float, float]:
    low, high = np.percentile(scores, [50 - CONFIDENCE / 2, 50 + CONFIDENCE / 2])
    return float(low), float(high)
