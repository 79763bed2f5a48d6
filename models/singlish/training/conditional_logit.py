"""Conditional logistic regression (McFadden, 1974): a softmax over each word's candidates."""

import numpy as np
from numpy.typing import ArrayLike

from nivaradi.models.logistic import Array

_STEPS = 12


def fit_conditional_logit(
    inputs: Array, owners: ArrayLike, is_right: ArrayLike, prior: Array, l2_penalty: float
) -> Array:
    """Weights for `inputs` [candidates, features], by Newton's method.

    `owners` gives each candidate's word, in rising order. Several of a word's candidates may be
    right, and one must be. The penalty is on the distance from `prior`.
    """
    words = np.unique(owners, return_inverse=True)[1]
    firsts = np.flatnonzero(np.diff(words, prepend=-1))
    weights = prior.copy()
    for _ in range(_STEPS):
        logits = inputs @ weights
        odds = np.exp(np.maximum(logits - np.maximum.reduceat(logits, firsts)[words], -30))
        right_odds = odds * np.asarray(is_right)
        chances = odds / np.bincount(words, odds)[words]
        targets = right_odds / np.bincount(words, right_odds)[words]
        gradient = inputs.T @ (chances - targets) + l2_penalty * (weights - prior)
        means = np.add.reduceat(inputs * chances[:, None], firsts)
        hessian = (inputs.T * chances) @ inputs - means.T @ means
        step = np.linalg.solve(hessian + l2_penalty * np.eye(len(weights)), gradient)
        weights -= step / max(1, np.abs(step).max())
    return weights
