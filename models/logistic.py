"""Logistic regression with L2 regularization, for models with few features."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating[Any]]

_STEPS = 30


def sigmoid(log_odds: Array) -> Array:
    # Unlike exp, tanh cannot overflow.
    probabilities: Array = (1 + np.tanh(log_odds / 2)) / 2
    return probabilities


def fit_logistic(
    inputs: Array, targets: Array, l2_penalty: float, sample_weight: Array | float = 1.0
) -> Array:
    """Weights for `inputs` [rows, features], by Newton's method."""
    weights = np.zeros(inputs.shape[1])
    for _ in range(_STEPS):
        probabilities = sigmoid(inputs @ weights)
        gradient = inputs.T @ (sample_weight * (probabilities - targets)) + l2_penalty * weights
        hessian = inputs.T * (sample_weight * probabilities * (1 - probabilities)) @ inputs
        weights -= np.linalg.solve(hessian + l2_penalty * np.eye(len(weights)), gradient)
    return weights
