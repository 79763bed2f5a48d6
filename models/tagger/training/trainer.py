"""The training loop: learning-rate schedule, early stopping and checkpoints."""

import json
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from math import ceil, sqrt
from pathlib import Path
from statistics import fmean

import keras
import numpy as np

from nivaradi.models.tagger.labels import EditTag
from nivaradi.models.tagger.training.batches import IGNORED, Arrays
from nivaradi.models.tagger.training.example import Example
from nivaradi.models.tagger.training.network import TaggerNetwork

_WARM_UP_STEPS = 20
_PEAK_STEPS = 250
_DECAYING_SHARE = 0.4
# Held-out loss is checked so many times in a run, and may fail to fall so many in a row.
_CHECKS, _PATIENCE = 6, 4
_CHECKPOINT_SECONDS = 120
# A word is predicted at one place in twenty, and its loss is an average over those alone.
_LOSS_WEIGHTS = {"action": 1.0, "insertion": 1.0, "word": 0.15}

Batch = tuple[Arrays, Arrays]


@dataclass
class TrainerState:
    step: int = 0
    examples: int = 0
    # The tagger only ever replaces a word with one that replaced it in training.
    replacements: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))

    def watch(self, examples: Iterator[Example]) -> Iterator[Example]:
        for example in examples:
            self.examples += 1
            for item in example:
                if item.action is EditTag.REPLACE:
                    self.replacements[item.word.lower()].add(item.target.lower())
            yield example


def learning_rate(peak: float, step: int, steps: int) -> float:
    """Only the final fall depends on `steps`, so that a run can be resumed with more of them.

    Past the peak the rate eases, or noise would wear away what the encoder knew before.
    """
    rising = (step + 1) / min(_WARM_UP_STEPS, steps / 10)
    easing = sqrt(_PEAK_STEPS / (step + 1))
    return peak * min(1, rising, easing) * min(1, (steps - step) / (steps * _DECAYING_SHARE))


class TaggerTrainer:
    """A network in training, restored from `checkpoint` if that file exists."""

    def __init__(self, network: TaggerNetwork, checkpoint: Path) -> None:
        self.network = network
        self.state = TrainerState()
        self._checkpoint = checkpoint
        # Muon (Jordan et al. 2024) trains the LoRA matrices faster than Adam, which has the rest.
        self._optimizer = keras.optimizers.Muon(
            momentum=0.9,
            rms_rate=0.3,
            weight_decay=None,
            adam_beta_2=0.98,
            adam_weight_decay=None,
            exclude_layers=["linear"],
            global_clipnorm=1.0,
        )
        loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True, ignore_class=IGNORED)
        losses = dict.fromkeys(_LOSS_WEIGHTS, loss)
        network.compile(self._optimizer, losses, _LOSS_WEIGHTS, jit_compile=False)
        self._optimizer.build(network.trainable_variables)
        self._variables = [*network.trainable_variables, *self._optimizer.variables]
        if checkpoint.exists():
            self._restore()

    def run(
        self,
        batches: Iterator[Batch],
        validation: Sequence[Sequence[Batch]],
        steps: int,
        peak_rate: float,
        report: Callable[[str], None],
        advance: Callable[[int, int], None],
    ) -> None:
        """With `validation` sets, it ends with the weights that had the least mean loss on them."""
        saved = time.monotonic()
        checks: list[float] = []
        best: list[np.ndarray] = []
        while self.state.step < steps:
            self._optimizer.learning_rate = learning_rate(peak_rate, self.state.step, steps)
            self.network.train_on_batch(*next(batches))
            self.state.step += 1
            advance(self.state.step, steps)
            if self.state.step in (1, steps) or time.monotonic() - saved > _CHECKPOINT_SECONDS:
                self._save()
                saved = time.monotonic()
            if validation and (steps - self.state.step) % ceil(steps / _CHECKS) == 0:
                checks.append(fmean(map(self._loss, validation)))
                if checks[-1] == min(checks):
                    best = [
                        *map(
                            np.array,
                            map(keras.ops.convert_to_numpy, self.network.trainable_variables),
                        )
                    ]
                elif min(checks[-_PATIENCE:]) > min(checks):
                    report(f"Stopping after step {self.state.step}: held-out loss is rising")
                    break
        for variable, value in zip(self.network.trainable_variables, best, strict=False):
            variable.assign(value)

    def _loss(self, batches: Sequence[Batch]) -> float:
        self.network.reset_metrics()
        losses = [self.network.test_on_batch(*batch, return_dict=True) for batch in batches]
        return float(losses[-1]["loss"])

    def _save(self) -> None:
        progress = json.dumps(vars(self.state), default=sorted)
        partial = self._checkpoint.with_suffix(".partial.npz")
        np.savez(partial, *map(keras.ops.convert_to_numpy, self._variables), progress=progress)
        partial.replace(self._checkpoint)

    def _restore(self) -> None:
        with np.load(self._checkpoint) as saved:
            for index, variable in enumerate(self._variables):
                variable.assign(saved[f"arr_{index}"])
            progress = json.loads(str(saved["progress"]))
        self.state = TrainerState(progress["step"], progress["examples"])
        self.state.replacements |= {w: set(r) for w, r in progress["replacements"].items()}
