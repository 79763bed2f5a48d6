"""Platt scaling (Platt 1999), which makes probabilities of a classifier's scores."""

from collections.abc import Sequence

import numpy as np

from nivaradi.models.logistic import Array, fit_logistic, sigmoid
from nivaradi.models.moderation.classifier import TextClassifier
from nivaradi.models.moderation.features import MOST_WORDS, WORD
from nivaradi.models.moderation.training.batches import LabelledText


def logits_of(model: TextClassifier, texts: Sequence[str], mixed: bool = True) -> Array:
    """[texts, outputs] Of as much of each text as training reads."""
    batches = (texts[first : first + 1000] for first in range(0, len(texts), 1000))
    words = ([WORD.findall(text)[:MOST_WORDS] for text in batch] for batch in batches)
    return np.concatenate([model.logits(batch, mixed)[0] for batch in words])


def platt_scaling(model: TextClassifier, held_out: Sequence[LabelledText]) -> Array:
    """A new `calibration` for the model, from rows that it was not trained on."""
    slopes, intercepts = model.calibration
    scores = (logits_of(model, [row.text for row in held_out], mixed=False) - intercepts) / slopes
    targets = np.array([row.targets for row in held_out], float)
    return np.column_stack([*map(_sigmoid_fit, scores.T, targets.T)])


def best_threshold(logits: Array, labels: Array) -> float:
    """The logit that gives the highest macro-F1. Decisions are softened, to smooth the curve."""
    thresholds = np.linspace(-2, 2, 81)
    flagged = sigmoid(4 * (logits - thresholds[:, None]))
    caught, passed = flagged @ labels, (1 - flagged) @ (1 - labels)
    errors = len(labels) - caught - passed
    scores = caught / (2 * caught + errors) + passed / (2 * passed + errors)
    return float(thresholds[scores.argmax()])


def _sigmoid_fit(scores: Array, targets: Array) -> Array:
    known = np.isfinite(scores + targets)
    count = int(known.sum())
    # Smoothed targets keep the slope finite when the rows are separable.
    smoothed = (targets[known] * count + 1) / (count + 2)
    return fit_logistic(np.column_stack([scores[known], np.ones(count)]), smoothed, 1e-6)
