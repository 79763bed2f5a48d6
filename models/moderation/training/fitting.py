"""The training loop, in Keras: AdaGrad for the sparse embedding table, and Adam for the CNN."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import keras
import numpy as np
import tensorflow as tf
from keras import ops

from nivaradi.models.moderation.classifier import TextClassifier
from nivaradi.models.moderation.training.batches import EncodedSets, Minibatch, TrainingSet
from nivaradi.models.moderation.training.network import KerasTextCnn, Tensor

_VECTOR_DROPOUT = 0.15
_WORD_LOSS_WEIGHT = 0.15
_BIAS_SCALE = 10
"""Lets a set's own bias learn faster than the CNN, under the same optimizer."""


@dataclass(frozen=True)
class Schedule:
    epochs: int
    batch_size: int = 256
    table_rate: float = 0.05
    network_rate: float = 0.006
    perturbation: float = 0.0
    """The length of the adversarial change to each text's word vectors, if there is to be one."""
    seed: int = 0


def fit(
    initial: TextClassifier,
    sets: Sequence[TrainingSet],
    schedule: Schedule,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Iterator[TextClassifier]:
    """The model after each epoch, with the calibration of `initial`."""
    random = np.random.default_rng(schedule.seed)
    encoded = EncodedSets(sets, initial.bits)
    epochs = [encoded.draw(random) for _ in range(schedule.epochs)]
    steps = sum(-(-len(rows) // schedule.batch_size) for rows in epochs)
    trainer = _Trainer(initial, len(sets), schedule, steps)
    # With only the first axis of each array left open, the step is traced once.
    sample = next(encoded.batches(epochs[0], 1, np.random.default_rng(0)))
    shapes = Minibatch(*(tf.TensorSpec((None, *part.shape[1:]), part.dtype) for part in sample))
    step = tf.function(trainer.step, input_signature=[shapes], autograph=False)
    for rows in epochs:
        for batch in encoded.batches(rows, schedule.batch_size, random):
            progress(int(step(batch)), steps)
        weights = trainer.table.numpy(), trainer.network.to_numpy()
        yield TextClassifier.quantized(*weights, initial.calibration)


class _Trainer:
    def __init__(self, initial: TextClassifier, sets: int, schedule: Schedule, steps: int) -> None:
        keras.utils.set_random_seed(schedule.seed)
        self.table = keras.Variable(initial.embeddings())
        self.network = KerasTextCnn(initial.network)
        self._set_biases = keras.Variable(np.zeros((sets, initial.outputs), np.float32))
        self._dropout = keras.layers.Dropout(_VECTOR_DROPOUT)
        self._calibration = initial.calibration.astype(np.float32)
        decay = keras.optimizers.schedules.PolynomialDecay
        self._table_rate = decay(schedule.table_rate, steps, 0, 0.5)
        self._squared_gradients = keras.Variable(np.full(self.table.shape, 0.01, np.float32))
        self._perturbation = schedule.perturbation
        self._adam = keras.optimizers.Adam(decay(schedule.network_rate, steps, 0), beta_2=0.99)
        self._dense = [*self.network.weights, self._set_biases]
        self._adam.build(self._dense)

    def step(self, batch: Minibatch) -> Tensor:
        """Learn one minibatch, and return the number of steps so far."""
        embeddings = tf.gather(self.table.value, batch.buckets)
        with tf.GradientTape() as tape:
            tape.watch(embeddings)
            sums = tf.sparse.segment_sum(
                embeddings, batch.feature_buckets, batch.feature_types, tf.size(batch.type_weights)
            )
            vectors = tf.gather(sums * batch.type_weights[:, None], batch.types)
            vectors = self._dropout(vectors, training=True) * batch.visible[:, None]
            if self._perturbation:
                with tape.stop_recording():
                    change = self._adversarial_change(vectors, batch)
                vectors += change
            loss = self._loss(vectors, batch)
        to_embeddings, *gradients = tape.gradient(loss, [embeddings, *self._dense])
        # Keras's own AdaGrad is several times slower on a few rows of a large table.
        tf.raw_ops.ResourceSparseApplyAdagrad(
            var=self.table.value.handle,
            accum=self._squared_gradients.value.handle,
            lr=self._table_rate(self._adam.iterations),
            grad=to_embeddings,
            indices=batch.buckets,
        )
        self._adam.apply(gradients)
        return self._adam.iterations.value

    def _adversarial_change(self, vectors: Tensor, batch: Minibatch) -> Tensor:
        """The small change that raises each text's loss most (Miyato et al. 2017)."""
        with tf.GradientTape(watch_accessed_variables=False) as tape:
            tape.watch(vectors)
            loss = self._loss(vectors, batch)
        gradient = tape.gradient(loss, vectors) * batch.visible[:, None]
        squares = ops.segment_sum(ops.sum(gradient**2, axis=1), batch.texts, sorted=True)
        scales = self._perturbation * ops.rsqrt(squares + 1e-20)
        return gradient * ops.take(scales, batch.texts)[:, None]

    def _loss(self, vectors: Tensor, batch: Minibatch) -> Tensor:
        logits, word_logits = self.network(vectors, batch.texts)
        slopes, intercepts = self._calibration
        logits = logits * slopes + intercepts + _BIAS_SCALE * batch.biased_sets @ self._set_biases
        weights = ops.where(batch.targets == 1, batch.positive_weights[:, None], 1)
        of_texts = _cross_entropy(batch.targets, logits) * weights
        of_words = _cross_entropy(batch.word_targets, word_logits) * batch.visible[:, None]
        # Multiple-instance learning: a bad text has a bad word, even if no rationale says which.
        worst_words = ops.segment_max(word_logits, batch.texts, sorted=True)
        of_worst = ops.where(batch.targets == 1, ops.softplus(-worst_words), 0)
        for_words = _WORD_LOSS_WEIGHT * (ops.sum(of_words) + ops.sum(of_worst))
        return ops.sum(of_texts) + for_words


def _cross_entropy(targets: Tensor, logits: Tensor) -> Tensor:
    """Zero where the target is NaN."""
    losses = ops.binary_crossentropy(ops.nan_to_num(targets), logits, from_logits=True)
    return ops.where(ops.isnan(targets), 0, losses)
