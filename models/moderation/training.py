"""Trains a classifier, and calibrates it on rows that it has not seen."""

from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from zlib import crc32

import numpy as np

from nivaradi.models.logistic import Array, fit_logistic
from nivaradi.models.moderation.classifier import Classifier
from nivaradi.models.moderation.features import WORD
from nivaradi.models.moderation.fitting import Corpus, Example, fit
from nivaradi.models.moderation.network import Network

SHAPES = {"abuse": (17, 48, 3), "spam": (15, 16, 2)}
"""For each kind: the bits of a bucket's number, the width of a vector, and the layers."""

_FEWEST_TO_CALIBRATE = 30
"""Of each label, among the rows held out."""
_FEWEST_ROWS_SEEN = 3000
_MOST_EPOCHS = 40
_SMALL_SET = 200
"""In rows. A larger set has wrong labels too, and learning every one would do harm."""
_LONGER_RUNS = (2, 4, 8, 16, 32)


@dataclass(frozen=True)
class Start:
    """The weights from which training sets out."""

    vectors: Array
    network: Network
    calibration: Array
    pace: float = 1.0

    @classmethod
    def fresh(cls, kind: str, seed: int) -> "Start":
        bits, width, layers = SHAPES[kind]
        random = np.random.default_rng(seed)

        def noise(deviation: float, *shape: int) -> Array:
            return random.normal(0, deviation, shape).astype(np.float32)

        network = Network(
            kernels=noise((3 * width) ** -0.5, layers, 3 * width, width),
            biases=noise(0, layers, width),
            heads=noise(width**-0.5, width, 2) * np.array([1, 0.1], np.float32),
            offset=np.array([-2, 0], np.float32),
        )
        return cls(noise(0.02, 2**bits, width), network, np.array([1.0, 0.0]))

    @classmethod
    def after(cls, model: Classifier) -> "Start":
        """Small steps from a trained model, so that a few new rows do not undo what it knows."""
        network = Network(*(weights.astype(np.float32) for weights in vars(model.network).values()))
        return cls(model.table * model.scales[:, None], network, model.calibration, pace=0.05)


def is_held_out(text: str, percent: int = 15) -> bool:
    return crc32(text.encode(errors="replace")) % 100 < percent


def attempts(
    examples: Sequence[Example], start: Start, seed: int, report: Callable[[str], None]
) -> Iterator[Classifier]:
    """A model of one set of rows and then, if the set is small, others that train ever longer.

    With enough rows, a first pass finds the calibration.
    """
    epochs = min(max(3, _FEWEST_ROWS_SEEN // len(examples)), _MOST_EPOCHS)
    held_out = [example for example in examples if is_held_out(example.text)]
    positives = sum(example.label for example in held_out)
    if min(positives, len(held_out) - positives) >= _FEWEST_TO_CALIBRATE:
        report(f"Calibrating on {len(held_out):,} rows")
        rest = Corpus([example for example in examples if not is_held_out(example.text)])
        start = replace(start, calibration=calibrate(train([rest], start, epochs, seed), held_out))
    report(f"Training on {len(examples):,} rows")
    yield train([Corpus(examples)], start, epochs, seed)
    if len(examples) <= _SMALL_SET:
        for times in _LONGER_RUNS:
            report(f"Training {times} times as long")
            yield train([Corpus(examples)], start, epochs * times, seed)


def train(corpora: Sequence[Corpus], start: Start, epochs: int, seed: int) -> Classifier:
    vectors, network = start.vectors.copy(), deepcopy(start.network)
    fit(corpora, vectors, network, epochs, start.pace, seed)
    scales = np.abs(vectors).max(axis=1) / 127 + 1e-12
    table = (vectors / scales[:, None]).round().astype(np.int8)
    return Classifier(table, scales, network, start.calibration)


def calibrate(model: Classifier, examples: Sequence[Example]) -> Array:
    """Platt scaling: the slope and offset that make log-odds of the network's scores."""
    rows = [(words, example.label) for example in examples if (words := WORD.findall(example.text))]
    slope, offset = model.calibration
    scores = (model.score([words for words, _ in rows])[0] - offset) / slope
    inputs = np.column_stack([scores, np.ones(len(rows))])
    # Soft targets keep the slope finite when the rows are perfectly parted.
    targets = (np.array([label for _, label in rows]) * len(rows) + 1) / (len(rows) + 2)
    return fit_logistic(inputs, targets, pull=1e-6)
