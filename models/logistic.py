"""Logistic regression, for the few weights that turn scores into log-odds."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating[Any]]

_STEPS = 30


def sigmoid(log_odds: Array) -> Array:
    # Unlike exp, tanh cannot overflow.
    chances: Array = (1 + np.tanh(log_odds / 2)) / 2
    return chances


def fit_logistic(
    inputs: Array, targets: Array, pull: float, importance: Array | float = 1.0
) -> Array:
    """Weights for `inputs` [rows, signs], by Newton's method with a `pull` toward zero."""
    weights = np.zeros(inputs.shape[1])
    for _ in range(_STEPS):
        chances = sigmoid(inputs @ weights)
        slope = inputs.T @ (importance * (chances - targets)) + pull * weights
        curvature = inputs.T * (importance * chances * (1 - chances)) @ inputs
        weights -= np.linalg.solve(curvature + pull * np.eye(len(weights)), slope)
    return weights
