"""Trains a classifier on a user's rows: by fine-tuning with rehearsal, or from scratch.

Rehearsal mixes in general text, labelled with the base model's own probabilities, so that what it
knew is kept. See Li and Hoiem (2016), "Learning without Forgetting".
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from random import Random

import numpy as np

from nivaradi.models.logistic import Array, sigmoid
from nivaradi.models.moderation.classifier import TextClassifier
from nivaradi.models.moderation.training.batches import LabelledText, TrainingSet
from nivaradi.models.moderation.training.calibration import logits_of, platt_scaling
from nivaradi.models.moderation.training.fitting import Schedule, fit

_FINE_TUNING = Schedule(epochs=30, table_rate=0.015, network_rate=0.0001)
_FROM_SCRATCH = Schedule(epochs=15, batch_size=64)
_ROWS_PER_EPOCH = 256
"""A smaller set is repeated up to this many."""
_REHEARSED_PER_ROW = 24
_FEWEST_TO_VALIDATE = 100
_VALIDATION_SHARE = 0.15
_PATIENCE = 2
"""Epochs with no gain on the validation rows."""
_FEWEST_TO_CALIBRATE = 30
"""Of each label, among the validation rows."""
_MARGIN = 0.5
"""How far past the threshold a row's logit must be for it to count as learnt."""

Progress = Callable[[int, int], None]


def fine_tune(
    base: TextClassifier,
    rows: Sequence[LabelledText],
    rehearsal: Sequence[str],
    seed: int,
    progress: Progress,
) -> TextClassifier:
    training, validation = _split(rows, seed)
    own = _repeated(training)
    soft_labels = sigmoid(logits_of(base, rehearsal, mixed=False)).tolist()
    rehearsed = TrainingSet(
        [LabelledText(text, tuple(p)) for text, p in zip(rehearsal, soft_labels, strict=True)],
        share=min(_REHEARSED_PER_ROW * own.share * len(training) / len(rehearsal), 1),
        word_dropout=0,
    )
    models = fit(base, [own, rehearsed], replace(_FINE_TUNING, seed=seed), progress)
    return _stop_early(models, training, validation)


def train_from_scratch(
    initial: TextClassifier, rows: Sequence[LabelledText], seed: int, progress: Progress
) -> TextClassifier:
    training, validation = _split(rows, seed)
    models = fit(initial, [_repeated(training)], replace(_FROM_SCRATCH, seed=seed), progress)
    model = _stop_early(models, training, validation)
    positives = sum(row.targets[0] for row in validation)
    if min(positives, len(validation) - positives) >= _FEWEST_TO_CALIBRATE:
        model.calibration = platt_scaling(model, validation)
    return model


def _split(
    rows: Sequence[LabelledText], seed: int
) -> tuple[list[LabelledText], list[LabelledText]]:
    """Training and validation rows. A few validation rows would tell nothing, so are not taken."""
    shuffled = Random(seed).sample(rows, len(rows))
    count = round(len(rows) * _VALIDATION_SHARE) if len(rows) >= _FEWEST_TO_VALIDATE else 0
    return shuffled[count:], shuffled[:count]


def _repeated(rows: Sequence[LabelledText]) -> TrainingSet:
    return TrainingSet(rows, share=max(_ROWS_PER_EPOCH / len(rows), 1), word_dropout=0.05)


def _stop_early(
    models: Iterable[TextClassifier],
    training: Sequence[LabelledText],
    validation: Sequence[LabelledText],
) -> TextClassifier:
    """The best on the validation rows or, with none, the first to learn the most training rows."""
    best, lowest, best_epoch = None, np.inf, 0
    for epoch, model in enumerate(models):
        margins = _margins(model, validation or training)
        loss = np.logaddexp(0, -margins).mean() if validation else (margins < _MARGIN).mean()
        if loss < lowest:
            best, lowest, best_epoch = model, loss, epoch
        if loss == 0 or (validation and epoch - best_epoch >= _PATIENCE):
            break
    assert best, "there is at least one epoch"
    return best


def _margins(model: TextClassifier, rows: Sequence[LabelledText]) -> Array:
    """Each row's logit for its own label."""
    signs = np.array([2 * row.targets[0] - 1 for row in rows])
    margins: Array = signs * logits_of(model, [row.text for row in rows])[:, 0]
    return margins
