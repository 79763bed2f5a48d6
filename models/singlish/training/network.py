"""Trains the rescorer in Keras, for the likelihood of each doubtful word's right candidates."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import Any

import kenlm
import numpy as np

from nivaradi.models.logistic import Array
from nivaradi.models.singlish.features import MAX_CANDIDATES, encode
from nivaradi.models.singlish.lattice import Slot
from nivaradi.models.singlish.rescoring import (
    CROSS_BITS,
    EMBEDDING_BITS,
    NetworkInput,
    forward,
    stack_inputs,
)
from nivaradi.models.singlish.training.conditional_logit import fit_conditional_logit
from nivaradi.models.singlish.training.labels import LabelledPath

Batch = tuple[Any, ...]
"""The arrays of a `NetworkInput`, then two of [D, MAX_CANDIDATES]: each slot's candidates as rows,
with -1 for none, and the chance of the reference if that candidate was meant."""

_TEXTS = 96
_WIDTH, _CONTEXT, _HIDDEN = 24, 96, 48
_DROPOUT = 0.25
_LEARNING_RATE = 3e-3
_MISSED_LENGTH = 0.5
"""How often an untidy reference has a short vowel, as typed, where a long one was meant. The loss
allows for it (Patrini et al., 2017), or references would teach එක for ඒක."""
_SHORT = str.maketrans("ආඒඕේෝ", "අඑඔෙො", "ා")
_STACK_PENALTY = 10.0
_ABSENT = -1e4


def make_batches(labelled: Sequence[LabelledPath], language: kenlm.Model) -> Iterator[Batch]:
    for start in range(0, len(labelled), _TEXTS):
        texts = labelled[start : start + _TEXTS]
        inputs = encode([text.path for text in texts], language).inputs
        labels = [label for text in texts for label in text.labels]
        rows = np.full((len(inputs.contexts), MAX_CANDIDATES), -1)
        rows[inputs.owners, inputs.ranks] = np.arange(len(inputs.owners))
        slots = [(slot, text.pair.is_standard) for text in texts for slot in text.path.slots]
        credit = np.zeros(rows.shape)
        for row, index in enumerate(inputs.contexts[:, 0].tolist()):
            (slot, is_standard), right = slots[index], list(labels[index] or ())
            if right and not is_standard:
                credit[row, _with_longer_vowels(slot, right[0])] = _MISSED_LENGTH
            credit[row, right] = 1
        arrays = (*NetworkInput.of(inputs), rows, credit * (rows >= 0))
        yield tuple(a.astype(np.float32 if a.dtype.kind == "f" else np.int32) for a in arrays)


def _with_longer_vowels(slot: Slot, index: int) -> list[int]:
    written = slot.candidates[index].text
    return [
        other
        for other, candidate in enumerate(slot.candidates)
        if candidate.text != written and candidate.text.translate(_SHORT) == written
    ]


def in_domain(batches: Sequence[Batch], domain: int) -> list[Batch]:
    """Add a feature that tells unrealistic text (1) from the rest (0), for its quirks to attach to.

    Serving takes all text for 0, so the feature's weights are dropped after training.
    """
    marked = []
    for *arrays, rows, credit in batches:
        x = NetworkInput(*arrays)
        text_dense = np.pad(x.text_dense, [(0, 0), (0, 1)], constant_values=domain)
        marked.append((*x._replace(text_dense=text_dense), rows, credit))
    return marked


def train_rescorer(epochs: Sequence[Sequence[Batch]], seed: int = 0) -> dict[str, Array]:
    """Each epoch has its own batches, from `in_domain`."""
    import keras
    import tensorflow as tf
    from keras import ops

    keras.utils.set_random_seed(seed)
    weights = _initial_weights(NetworkInput(*epochs[0][0][:-2]), np.random.default_rng(seed))
    variables = {name: keras.Variable(array, dtype="float32") for name, array in weights.items()}
    trained = [*variables.values()]
    schedule = keras.optimizers.schedules.CosineDecay(_LEARNING_RATE, sum(map(len, epochs)))
    optimizer = keras.optimizers.AdamW(schedule, weight_decay=0.1, epsilon=1e-5)
    optimizer.build(trained)
    dropout = keras.layers.Dropout(_DROPOUT, seed=seed)

    def step(*batch: Any) -> None:
        *arrays, rows, credit = batch
        with tf.GradientTape() as tape:
            values = {name: variable.value for name, variable in variables.items()}
            logits = forward(
                ops, values, NetworkInput(*arrays), lambda x: dropout(x, training=True)
            )
            grid = ops.where(rows >= 0, ops.take(logits, ops.maximum(rows, 0)), _ABSENT)
            right = ops.logsumexp(
                grid + ops.where(credit > 0, ops.log(credit + 1e-9), _ABSENT), axis=1
            )
            is_labelled = ops.cast(ops.max(credit, axis=1) == 1, "float32")
            loss = ops.sum((ops.logsumexp(grid, axis=1) - right) * is_labelled) / _TEXTS
        optimizer.apply(tape.gradient(loss, trained), trained)

    shapes = [tf.TensorSpec((None, *array.shape[1:]), array.dtype) for array in epochs[0][0]]
    compiled, random = tf.function(step, input_signature=shapes), Random(seed)
    for batches in epochs:
        for batch in random.sample(batches, len(batches)):
            compiled(*batch)
    weights = {name: variable.numpy().astype(np.float16) for name, variable in variables.items()}
    return weights | {"text": weights["text"][:-1]}


def with_stack(weights: dict[str, Array], batches: Sequence[Batch]) -> dict[str, Array]:
    """Add a linear layer over the network's logits (stacking: Wolpert, 1992).

    Untidy references often correct what was typed, so the network trusts the typing too little.
    `batches` have references that follow the typing, and that the network has not seen.
    """
    precise = {name: array.astype(np.float32) for name, array in weights.items()}
    inputs, owners, is_right, words = [], [], [], 0
    for *arrays, rows, credit in batches:
        x = NetworkInput(*arrays)
        known = (credit == 1).any(1)[x.owners]
        inputs.append(stack_inputs(forward(np, precise, x), x)[known])
        owners.append(x.owners[known] + words)
        is_right.append((credit == 1)[rows >= 0][known])
        words += len(rows)
    prior = np.eye(inputs[0].shape[1])[0]
    stacked = np.vstack(inputs), np.concatenate(owners), np.concatenate(is_right)
    return weights | {"stack": fit_conditional_logit(*stacked, prior, _STACK_PENALTY)}


def _initial_weights(x: NetworkInput, random: np.random.Generator) -> dict[str, Array]:
    layers = {
        "context": (x.contexts.shape[1] * _WIDTH, _CONTEXT),
        "text": (x.text_dense.shape[1], _CONTEXT),
        "query": (_CONTEXT, _WIDTH),
        "gate": (_CONTEXT, _HIDDEN),
        "candidate": (x.dense.shape[1] + 2 * _WIDTH, _HIDDEN),
        "output": (_HIDDEN, 1),
    }
    # The tables start at zero, so a word that training never met has no effect.
    weights: dict[str, Array] = {
        "embeddings": np.zeros((2**EMBEDDING_BITS, _WIDTH)),
        "crosses": np.zeros(2**CROSS_BITS),
        "first pass": np.ones(1),
    }
    for name, shape in layers.items():
        weights[name] = random.normal(0, shape[0] ** -0.5, shape)
        weights[f"{name} bias"] = np.zeros(shape[1])
    return weights
