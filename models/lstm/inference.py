"""The sequence-to-sequence model in NumPy, with greedy decoding, so serving needs no TensorFlow."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from nivaradi.models.logistic import sigmoid
from nivaradi.models.lstm.vocabulary import END, PADDING, START, WordIds

Floats = NDArray[np.float32]
Weights = Mapping[str, Floats]


class DecoderState:
    """Encodes a batch of source sentences, and then decodes it one step at a time."""

    def __init__(self, weights: Weights, sources: WordIds) -> None:
        self._weights = weights
        self._mask = sources != PADDING  # [batch, source]
        embedded = weights["source_embedding"][sources]  # [batch, source, size]
        self._hidden = self._cell = np.zeros_like(embedded[:, 0])  # [batch, size]
        self._memory = np.zeros_like(embedded)
        for at in range(sources.shape[1]):
            hidden, cell = self._advance("encoder", embedded[:, at])
            self._hidden = np.where(self._mask[:, at, None], hidden, self._hidden)
            self._cell = np.where(self._mask[:, at, None], cell, self._cell)
            self._memory[:, at] = self._hidden
        self._keys = self._memory @ weights["key"] if "key" in weights else None

    def step(self, previous: WordIds) -> Floats:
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
        gates += self._weights[f"{lstm}_bias"]
        input_gate, forget_gate, candidate, output_gate = np.hsplit(gates, 4)
        cell = sigmoid(forget_gate) * self._cell + sigmoid(input_gate) * np.tanh(candidate)
        return sigmoid(output_gate) * np.tanh(cell), cell

    def _attend(self, keys: Floats) -> Floats:
        """[batch, size] The context vector of additive attention (Bahdanau et al. 2014)."""
        query = self._hidden @ self._weights["query"]
        energy = (np.tanh(keys + query[:, None]) @ self._weights["energy"])[..., 0]
        energy = np.where(self._mask, energy, -np.inf)  # [batch, source]
        attention = np.exp(energy - energy.max(axis=1, keepdims=True))
        attention /= attention.sum(axis=1, keepdims=True)
        context: Floats = (attention[:, None] @ self._memory)[:, 0]
        return context


def greedy_decode(
    weights: Weights, sources: WordIds, steps: int, stop_at_end: bool = True
) -> WordIds:
    """[batch, steps or fewer] The likeliest word at each step, each fed back in for the next."""
    decoder = DecoderState(weights, sources)
    predictions = np.full((len(sources), steps + 1), START, np.int32)
    ended = np.zeros(len(sources), bool)
    for step in range(1, steps + 1):
        predictions[:, step] = decoder.step(predictions[:, step - 1]).argmax(axis=1)
        ended |= predictions[:, step] == END
        if stop_at_end and ended.all():
            return predictions[:, 1 : step + 1]
    return predictions[:, 1:]
