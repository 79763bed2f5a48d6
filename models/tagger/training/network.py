"""The tagger as a Keras model: a frozen RoBERTa encoder, LoRA (Hu et al. 2021), and three heads.

Learning low-rank updates instead of the matrices saves a third of the arithmetic and nearly all
of the optimizer's work, which on a CPU buys more than the full rank would.
"""

from typing import Any

import keras
import numpy as np
from keras import ops

from nivaradi.models.tagger.training.weights import EPSILON, HEAD_SIZE, Weights, layer_count
from nivaradi.models.tagger.training.whitening import Whitenings

RANK = 48
Tensor = Any


class NamedLayer(keras.layers.Layer):  # type: ignore[misc]
    """A layer that starts from the arrays named `prefix`.* and can give them back."""

    def __init__(self, weights: Weights, prefix: str) -> None:
        super().__init__()
        self.prefix = prefix
        self.bias = self.start_from(weights[f"{prefix}.bias"])

    def start_from(self, value: np.ndarray, **options: Any) -> Tensor:
        variable = self.add_weight(shape=value.shape, initializer="zeros", **options)
        variable.assign(value)
        return variable

    def learnt(self) -> Weights:
        return {f"{self.prefix}.bias": _array(self.bias), f"{self.prefix}.weight": self.matrix()}

    def matrix(self) -> np.ndarray:
        return _array(self.weight)


class Linear(NamedLayer):
    def __init__(self, weights: Weights, prefix: str) -> None:
        super().__init__(weights, prefix)
        self.weight = self.start_from(weights[f"{prefix}.weight"])

    def call(self, x: Tensor) -> Tensor:
        return ops.matmul(x, self.weight) + self.bias


class LoRALinear(NamedLayer):
    """A frozen matrix plus a trained update of low rank, which sees whitened inputs."""

    def __init__(self, weights: Weights, whitenings: Whitenings, prefix: str) -> None:
        super().__init__(weights, prefix)
        damped, self.gain = whitenings[prefix]
        self.damped = self.start_from(damped, trainable=False)
        frozen = weights[f"{prefix}.weight"]
        self.frozen = self.start_from(frozen, trainable=False, dtype=self.compute_dtype)
        spread = keras.initializers.RandomNormal(stddev=(3 * len(frozen)) ** -0.5)
        self.down = self.add_weight(shape=(len(frozen), RANK), initializer=spread)
        self.up = self.add_weight(shape=(RANK, frozen.shape[1]), initializer="zeros")

    def call(self, x: Tensor) -> Tensor:
        # The bias rides in the update's product, which saves a pass over the output each way.
        low = ops.pad(ops.matmul(x, self.whitened_down()), [(0, 0), (0, 1)], constant_values=1)
        up = ops.concatenate([self.up, ops.expand_dims(self.bias, 0)])
        return ops.matmul(x, self.frozen) + ops.matmul(low, up)

    def whitened_down(self) -> Tensor:
        along = ops.matmul(ops.transpose(self.damped), self.down)
        return (self.down - ops.matmul(self.damped, along)) * self.gain

    def matrix(self) -> np.ndarray:
        matrix: np.ndarray = _array(self.frozen) + _array(self.whitened_down()) @ _array(self.up)
        return matrix


class LayerNorm(NamedLayer):
    def __init__(self, weights: Weights, prefix: str) -> None:
        super().__init__(weights, prefix)
        self.weight = self.start_from(weights[f"{prefix}.weight"])

    def call(self, x: Tensor) -> Tensor:
        return ops.layer_normalization(x, self.weight, self.bias, epsilon=EPSILON)


class TransformerBlock(keras.layers.Layer):  # type: ignore[misc]
    """The quoted names are those of the weights in a model's file."""

    def __init__(self, weights: Weights, whitenings: Whitenings, index: int) -> None:
        super().__init__()
        self.query_key_value = LoRALinear(weights, whitenings, f"{index}.attend")
        self.attention_output = LoRALinear(weights, whitenings, f"{index}.mix")
        self.attention_norm = LayerNorm(weights, f"{index}.mix_norm")
        self.feed_forward_in = LoRALinear(weights, whitenings, f"{index}.widen")
        self.feed_forward_out = LoRALinear(weights, whitenings, f"{index}.narrow")
        self.feed_forward_norm = LayerNorm(weights, f"{index}.narrow_norm")

    def call(self, x: Tensor, mask: Tensor) -> Tensor:  # [rows * length, width]
        length, width = mask.shape[-1], x.shape[-1]
        heads = ops.reshape(self.query_key_value(x), (-1, length, 3, width // HEAD_SIZE, HEAD_SIZE))
        query, key, value = ops.unstack(ops.transpose(heads, (2, 0, 3, 1, 4)))
        scores = ops.matmul(query, ops.swapaxes(key, 2, 3)) * HEAD_SIZE**-0.5 + mask
        attended = ops.matmul(ops.softmax(scores), value)  # [rows, heads, length, size]
        x = self.attention_norm(
            x + self.attention_output(ops.reshape(ops.swapaxes(attended, 1, 2), (-1, width)))
        )
        return self.feed_forward_norm(
            x + self.feed_forward_out(ops.gelu(self.feed_forward_in(x), approximate=False))
        )


class TaggerNetwork(keras.Model):  # type: ignore[misc]
    """Reads rows packed with several sentences, none of which can attend to another."""

    def __init__(self, weights: Weights, whitenings: Whitenings, word_vectors: np.ndarray) -> None:
        super().__init__()
        self.input_norm = LayerNorm(weights, "input_norm")
        self.blocks = [
            TransformerBlock(weights, whitenings, i) for i in range(layer_count(weights))
        ]
        # The lowest layer gains least from training, and the backward pass can stop above it.
        self.input_norm.trainable = False
        self.blocks[0].trainable = len(self.blocks) == 1
        self.action = Linear(weights, "action")
        self.insertion = Linear(weights, "insertion")
        self.word_projection = LoRALinear(weights, whitenings, "guess")
        self.word_norm = LayerNorm(weights, "guess_norm")
        self.words = self.add_weight(
            shape=word_vectors.T.shape,
            initializer="zeros",
            trainable=False,
            dtype=self.compute_dtype,
        )
        self.words.assign(word_vectors.T)

    def call(self, batch: dict[str, Tensor]) -> dict[str, Tensor]:
        sentence = batch["sentence"]  # [rows, length]
        apart = ops.not_equal(sentence[:, None, :, None], sentence[:, None, None, :])
        mask = ops.cast(apart, self.compute_dtype) * -1e4
        x = self.input_norm(ops.reshape(batch["embedded"], (-1, batch["embedded"].shape[-1])))
        for block in self.blocks:
            x = block(x, mask)
        pairs = ops.concatenate([ops.roll(x, 1, axis=0), x], axis=1)
        replaced = ops.take(x, ops.reshape(batch["replaced"], (-1,)), axis=0)
        embeddings = self.word_norm(ops.gelu(self.word_projection(replaced), approximate=False))
        logits = {
            "action": self.action(x),
            "insertion": self.insertion(pairs),
            "word": ops.matmul(embeddings, self.words),
        }
        return {
            name: ops.reshape(ops.cast(value, "float32"), (sentence.shape[0], -1, value.shape[-1]))
            for name, value in logits.items()
        }

    def learnt(self) -> Weights:
        stored = (layer for layer in self._flatten_layers() if isinstance(layer, NamedLayer))
        return {name: value for layer in stored for name, value in layer.learnt().items()}


def _array(variable: Tensor) -> np.ndarray:
    return np.asarray(ops.convert_to_numpy(ops.cast(variable, "float32")))
