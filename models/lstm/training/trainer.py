"""The training loop of the Keras model: one epoch, validation, and saving its state."""

from collections.abc import Callable, Sequence
from itertools import chain
from pathlib import Path

import keras
import numpy as np

from nivaradi.models.lstm.inference import DecoderState
from nivaradi.models.lstm.settings import Architecture, LstmSettings
from nivaradi.models.lstm.training.batches import Example, shuffled_batches
from nivaradi.models.lstm.training.network import Seq2Seq
from nivaradi.models.lstm.vocabulary import PADDING, UNKNOWN

_PEAK_LEARNING_RATE = 0.01
_DECAY_FRACTION = 0.4
# A word seen once sometimes becomes UNKNOWN, or that embedding would never be trained.
_UNKNOWN_WORD_DROPOUT = 0.1


class LstmTrainer:
    def __init__(
        self,
        source_words: int,
        target_words: int,
        settings: LstmSettings,
        advance: Callable[[int, int], None],
    ) -> None:
        keras.utils.set_random_seed(settings.seed)
        attention = settings.architecture is Architecture.ATTENTION
        self.network = Seq2Seq(source_words, target_words, settings.size, attention)
        self._settings = settings
        self._advance = advance
        self._teacher_forcing = settings.architecture is Architecture.TEACHER_FORCING
        self._optimizer = keras.optimizers.Adam(beta_2=0.98, global_clipnorm=1.0)
        loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
        self.network.compile(self._optimizer, loss, jit_compile=False)
        self._optimizer.build(self.network.trainable_variables)
        self._variables = [*self.network.trainable_variables, *self._optimizer.variables]

    def run_epoch(self, examples: Sequence[Example], epoch: int, epochs: int) -> float:
        """The mean loss of a word. The epoch has its own seed, so resuming changes nothing."""
        random = np.random.default_rng([self._settings.seed, epoch])
        remaining = (epochs - epoch + 1) / epochs
        self._optimizer.learning_rate = _PEAK_LEARNING_RATE * min(1, remaining / _DECAY_FRACTION)
        seen_once = np.bincount([*chain.from_iterable(source for source, _ in examples)]) == 1
        losses, sizes = [], []
        batches = list(shuffled_batches(examples, self._settings.batch_size, random))
        for batch in batches:
            drawn = random.random(batch.sources.shape) < _UNKNOWN_WORD_DROPOUT
            batch.sources[seen_once[batch.sources] & drawn] = UNKNOWN
            previous = batch.previous(None if self._teacher_forcing else self.network.to_numpy())
            places = np.flatnonzero(batch.targets != PADDING).astype(np.int32)
            self.network.reset_metrics()
            inputs = batch.sources, previous, places
            losses.append(self.network.train_on_batch(inputs, batch.targets.ravel()[places]))
            sizes.append(len(places))
            self._advance((epoch - 1) * len(batches) + len(sizes), epochs * len(batches))
        return float(np.average(losses, weights=sizes))

    def measure(self, examples: Sequence[Example]) -> tuple[float, float]:
        """The mean loss of a word and the percentage right, with the decoder fed as in training."""
        weights = self.network.to_numpy()
        losses, hits = [], []
        for batch in shuffled_batches(examples, 128, np.random.default_rng(0)):
            decoder = DecoderState(weights, batch.sources)
            previous = batch.previous(None if self._teacher_forcing else weights)
            for read, right in zip(previous.T, batch.targets.T, strict=True):
                logits, right = decoder.step(read)[right != PADDING], right[right != PADDING]
                logits -= logits.max(axis=1, keepdims=True)
                of_right = logits[np.arange(len(right)), right]
                losses.append(np.log(np.exp(logits).sum(axis=1)) - of_right)
                hits.append(of_right == 0)
        return float(np.concatenate(losses).mean()), 100 * float(np.concatenate(hits).mean())

    def save(self, path: Path) -> None:
        np.savez(path, *(variable.numpy() for variable in self._variables))

    def restore(self, path: Path) -> None:
        with np.load(path) as saved:
            for variable, value in zip(self._variables, saved.values(), strict=True):
                variable.assign(value)
