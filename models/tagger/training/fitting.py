"""The training loop: its learning rate, its progress lines and its checkpoints."""

import json
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from math import sqrt
from pathlib import Path

import keras
import numpy as np

from nivaradi.models.tagger.labels import Action
from nivaradi.models.tagger.training.batches import IGNORED, Arrays
from nivaradi.models.tagger.training.example import Example
from nivaradi.models.tagger.training.network import Network

_WARM_UP_STEPS = 20
_PEAK_STEPS = 250
_DECAYING_SHARE = 0.4
_REPORT_SECONDS = 60
_CHECKPOINT_SECONDS = 120
# A word is guessed at one place in twenty, and its loss is an average over those alone.
_LOSS_WEIGHTS = {"action": 1.0, "insertion": 1.0, "word": 0.08}


@dataclass
class Progress:
    step: int = 0
    examples: int = 0
    # The tagger only ever replaces a word with one that replaced it in training.
    replacements: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))

    def watch(self, examples: Iterator[Example]) -> Iterator[Example]:
        for example in examples:
            self.examples += 1
            for item in example:
                if item.action is Action.REPLACE:
                    self.replacements[item.word.lower()].add(item.target.lower())
            yield example


def learning_rate(peak: float, step: int, steps: int) -> float:
    """Only the final fall depends on `steps`, so that a run can be resumed with more of them.

    Past the peak the rate eases, or noise would wear away what the encoder knew before.
    """
    rising = (step + 1) / min(_WARM_UP_STEPS, steps / 10)
    easing = sqrt(_PEAK_STEPS / (step + 1))
    return peak * min(1, rising, easing) * min(1, (steps - step) / (steps * _DECAYING_SHARE))


class Fitting:
    """A network in training, restored from `checkpoint` if that file exists."""

    def __init__(self, network: Network, checkpoint: Path) -> None:
        self.network = network
        self.progress = Progress()
        self._checkpoint = checkpoint
        # Muon for the low-rank updates, which it teaches faster than Adam; Adam for the rest.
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
        batches: Iterator[tuple[Arrays, Arrays]],
        steps: int,
        peak_rate: float,
        report: Callable[[str], None],
    ) -> None:
        saved = reported = time.monotonic()
        losses: list[float] = []
        while self.progress.step < steps:
            self._optimizer.learning_rate = learning_rate(peak_rate, self.progress.step, steps)
            losses.append(
                float(self.network.train_on_batch(*next(batches), return_dict=True)["loss"])
            )
            self.progress.step += 1
            if self.progress.step in (1, steps) or time.monotonic() - reported > _REPORT_SECONDS:
                report(f"Step {self.progress.step} of {steps}: loss {np.mean(losses):.4f}")
                losses, reported = [], time.monotonic()
            if self.progress.step in (1, steps) or time.monotonic() - saved > _CHECKPOINT_SECONDS:
                self._save()
                saved = time.monotonic()

    def _save(self) -> None:
        progress = json.dumps(vars(self.progress), default=sorted)
        partial = self._checkpoint.with_suffix(".partial.npz")
        np.savez(partial, *map(keras.ops.convert_to_numpy, self._variables), progress=progress)
        partial.replace(self._checkpoint)

    def _restore(self) -> None:
        with np.load(self._checkpoint) as saved:
            for index, variable in enumerate(self._variables):
                variable.assign(saved[f"arr_{index}"])
            progress = json.loads(str(saved["progress"]))
        self.progress = Progress(progress["step"], progress["examples"])
        self.progress.replacements |= {w: set(r) for w, r in progress["replacements"].items()}
