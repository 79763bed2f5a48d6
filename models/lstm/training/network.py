"""The sequence-to-sequence model (Sutskever et al. 2014) in Keras.

`models.lstm.inference` computes the same in NumPy.
"""

from typing import Any

import keras
from keras import layers, ops

from nivaradi.models.lstm.inference import Weights
from nivaradi.models.lstm.vocabulary import PADDING

Tensor = Any


class AttentionCell(layers.Layer):  # type: ignore[misc]
    """One step of the decoder of Bahdanau, Cho and Bengio (2014), with an LSTM as its unit."""

    def __init__(self, size: int) -> None:
        super().__init__()
        # A Keras cell takes no constants, so the attention's inputs are three more states.
        self.state_size = [size] * 5
        self.output_size = 2 * size
        self.lstm = layers.LSTMCell(size)
        self.query = self.add_weight((size, size))
        self.energy = self.add_weight((size, 1))

    def build(self, shape: tuple[int, int]) -> None:
        self.lstm.build((None, self.output_size))

    def call(self, embedded: Tensor, states: list[Tensor]) -> tuple[Tensor, list[Tensor]]:
        hidden, cell, memory, keys, penalty = states  # memory and keys: [batch, source, size]
        query = ops.expand_dims(ops.matmul(hidden, self.query), 1)
        energy = ops.sum(ops.tanh(keys + query) * self.energy[:, 0], axis=2)  # [batch, source]
        context = ops.sum(ops.expand_dims(ops.softmax(energy + penalty), 2) * memory, axis=1)
        _, (hidden, cell) = self.lstm(ops.concatenate([embedded, context], 1), [hidden, cell])
        return ops.concatenate([hidden, context], 1), [hidden, cell, memory, keys, penalty]


class Seq2Seq(keras.Model):  # type: ignore[misc]
    def __init__(self, source_words: int, target_words: int, size: int, attention: bool) -> None:
        super().__init__()
        self.attention = attention
        self.source_embedding = layers.Embedding(source_words, size)
        self.target_embedding = layers.Embedding(target_words, size)
        self.encoder = layers.LSTM(size, return_sequences=True, return_state=True)
        # It obeys a mask either way, but would warn that it passes none on.
        self.encoder.supports_masking = True
        if attention:
            self.key = layers.Dense(size, use_bias=False)
            self.decoder = layers.RNN(AttentionCell(size), return_sequences=True)
            self.readout = layers.Dense(size, "tanh", use_bias=False)
        else:
            self.decoder = layers.LSTM(size, return_sequences=True)
        self.projection = layers.Dense(target_words)
        self([ops.ones((1, 2), "int32")] * 2 + [ops.zeros(1, "int32")])

    def call(self, inputs: tuple[Tensor, Tensor, Tensor]) -> Tensor:
        """[places, vocabulary] Logits, only at the `places` of the flattened batch.

        The projection is most of the work, and this spares it the padding.
        """
        sources, previous, places = inputs  # [batch, source], [batch, target], [places]
        mask = ops.not_equal(sources, PADDING)
        memory, *states = self.encoder(self.source_embedding(sources), mask=mask)
        if self.attention:
            states += [memory, self.key(memory), ops.where(mask, 0.0, -1e9)]
        features = self.decoder(self.target_embedding(previous), initial_state=states)
        features = ops.take(ops.reshape(features, (-1, features.shape[-1])), places, axis=0)
        return self.projection(self.readout(features) if self.attention else features)

    def to_numpy(self) -> Weights:
        cell = self.decoder.cell
        variables = {
            "source_embedding": self.source_embedding.embeddings,
            "target_embedding": self.target_embedding.embeddings,
            **_lstm_variables("encoder", self.encoder.cell),
            **_lstm_variables("decoder", cell.lstm if self.attention else cell),
            "output": self.projection.kernel,
            "output_bias": self.projection.bias,
        }
        if self.attention:
            variables |= {"key": self.key.kernel, "query": cell.query, "energy": cell.energy}
            variables["readout"] = self.readout.kernel
        return {name: variable.numpy() for name, variable in variables.items()}


def _lstm_variables(name: str, cell: layers.LSTMCell) -> dict[str, keras.Variable]:
    return {
        name: cell.kernel,
        f"{name}_recurrent": cell.recurrent_kernel,
        f"{name}_bias": cell.bias,
    }
