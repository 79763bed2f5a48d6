"""The encoder and decoder in NumPy, a word at a time, so that serving needs no TensorFlow."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from nivaradi.models.logistic import sigmoid
from nivaradi.models.lstm.vocabulary import END, PADDING, START, Numbers

Floats = NDArray[np.float32]
Weights = Mapping[str, Floats]


class Decoding:
    """A batch of source sentences, read by the encoder and now being written out."""

    def __init__(self, weights: Weights, sources: Numbers) -> None:
        self._weights = weights
        self._present = sources != PADDING  # [batch, source]
        embedded = weights["source_embedding"][sources]  # [batch, source, size]
        self._hidden = self._cell = np.zeros_like(embedded[:, 0])  # [batch, size]
        self._memory = np.zeros_like(embedded)
        for at in range(sources.shape[1]):
            hidden, cell = self._advance("encoder", embedded[:, at])
            self._hidden = np.where(self._present[:, at, None], hidden, self._hidden)
            self._cell = np.where(self._present[:, at, None], cell, self._cell)
            self._memory[:, at] = self._hidden
        self._keys = self._memory @ weights["key"] if "key" in weights else None

    def step(self, previous: Numbers) -> Floats:
        """[batch, vocabulary] The logits of the word that follows `previous`."""
        weights = self._weights
        embedded = weights["target_embedding"][previous]
        if self._keys is None:
            self._hidden, self._cell = self._advance("decoder", embedded)
            features = self._hidden
        else:
            context = self._attend(self._keys)
            self._hidden, self._cell = self._advance("decoder", np.hstack([embedded, context]))
            features = np.tanh(np.hstack([self._hidden, context]) @ weights["readout"])
        logits: Floats = features @ weights["output"]
        logits += weights["output_bias"]
        return logits

    def _advance(self, lstm: str, inputs: Floats) -> tuple[Floats, Floats]:
        gates = inputs @ self._weights[lstm] + self._hidden @ self._weights[f"{lstm}_recurrent"]
        admit, forget, candidate, emit = np.hsplit(gates + self._weights[f"{lstm}_bias"], 4)
        cell = sigmoid(forget) * self._cell + sigmoid(admit) * np.tanh(candidate)
        return sigmoid(emit) * np.tanh(cell), cell

    def _attend(self, keys: Floats) -> Floats:
        """[batch, size] The encoder's states, weighed as Bahdanau, Cho and Bengio (2014) do."""
        query = self._hidden @ self._weights["query"]
        energy = (np.tanh(keys + query[:, None]) @ self._weights["energy"])[..., 0]
        energy = np.where(self._present, energy, -np.inf)  # [batch, source]
        shares = np.exp(energy - energy.max(axis=1, keepdims=True))
        shares /= shares.sum(axis=1, keepdims=True)
        context: Floats = (shares[:, None] @ self._memory)[:, 0]
        return context


def guess(weights: Weights, sources: Numbers, steps: int, stop_at_end: bool = True) -> Numbers:
    """[batch, steps or fewer] The likeliest word at each step, each fed back in for the next."""
    decoding = Decoding(weights, sources)
    guesses = np.full((len(sources), steps + 1), START, np.int32)
    ended = np.zeros(len(sources), bool)
    for step in range(1, steps + 1):
        guesses[:, step] = decoding.step(guesses[:, step - 1]).argmax(axis=1)
        ended |= guesses[:, step] == END
        if stop_at_end and ended.all():
            return guesses[:, 1 : step + 1]
    return guesses[:, 1:]
