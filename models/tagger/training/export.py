"""Static int8 quantization (SmoothQuant, Xiao et al. 2023) to an ONNX graph, and back to floats."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from nivaradi.models.tagger.model import open_session
from nivaradi.models.tagger.subwords import Inputs
from nivaradi.models.tagger.training.weights import EPSILON, HEAD_SIZE, Weights, layer_count

# Seven bits: with eight, sums overflow on x86 processors that lack VNNI.
_LEVELS = 63
_SMOOTHING = 0.65
_FUSED = "com.microsoft"
_OUTPUTS = ("actions", "insertions", "guesses")


class _Graph:
    def __init__(self, weights: Weights, features: Weights) -> None:
        self._weights = weights
        self._features = features
        self.products: dict[str, str] = {}  # the input of each large product
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def constant(self, name: str, value: np.ndarray) -> str:
        self.constants.append(numpy_helper.from_array(value, name))
        return name

    def add(self, operator: str, *inputs: str, name: str = "", **attributes: object) -> str:
        name = name or f"{operator}{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [name], **attributes))  # type: ignore[arg-type]
        return name

    def parameters(self, prefix: str) -> list[str]:
        names = (f"{prefix}.weight", f"{prefix}.bias")
        return [self.constant(name, self._weights[name]) for name in names]

    def linear(self, x: str, prefix: str) -> str:
        weight, bias = self.parameters(prefix)
        return self.add("Add", self.add("MatMul", x, weight), bias)

    def quantized(self, x: str, prefix: str) -> str:
        """A product in int8, or while the features are being measured, in floats.

        A few of RoBERTa's features are twenty times the size of the rest, which would leave the
        rest a dozen of the 256 levels. So features are evened out, and the weights take over
        their size. The input's scale is fixed here, since one
        chosen for each call would let sentences that share a call change each other's results.
        """
        self.products[prefix] = x
        if not self._features:
            return self.linear(x, prefix)
        peaks = np.abs(self._features[prefix]).max(axis=0) + 1e-3
        sizes = np.maximum(peaks / np.median(peaks), 1) ** _SMOOTHING
        smoothed = self._features[prefix] / sizes
        low, high = min(smoothed.min(), 0), max(smoothed.max(), 1e-3)
        step = self.constant(f"{prefix}.step", np.array((high - low) / 255, np.float32))
        zero = self.constant(f"{prefix}.zero", np.array(round(255 * low / (low - high)), np.uint8))
        x = self.add("Mul", x, self.constant(f"{prefix}.evening", 1 / sizes))
        x = self.add("QuantizeLinear", x, step, zero)
        weight = self._weights[f"{prefix}.weight"] * sizes[:, None]
        scales = np.abs(weight).max(axis=0) / _LEVELS + np.float32(1e-12)
        levels = self.constant(f"{prefix}.levels", np.rint(weight / scales).astype(np.int8))
        bias = self.constant(f"{prefix}.bias", self._weights[f"{prefix}.bias"])
        inputs = (x, levels, step, self.constant(f"{prefix}.scales", scales), zero, "", bias)
        return self.add("MatMulIntegerToFloat", *inputs, domain=_FUSED)

    def norm(self, x: str, prefix: str, name: str = "") -> str:
        return self.add(
            "LayerNormalization", x, *self.parameters(prefix), name=name, epsilon=EPSILON
        )

    def attention(self, projected: str, heads: int) -> str:
        """Within each sentence. They lie end to end, so nothing is padded or masked."""
        one = _Graph({}, {})
        parts = ["query", "key", "value"]
        one.nodes.append(helper.make_node("Split", ["sentence"], parts, axis=2, num_outputs=3))
        one.add("MultiHeadAttention", *parts, name="attended", num_heads=heads, domain=_FUSED)
        body = helper.make_graph(
            one.nodes, "attention", [_floats("sentence")], [_floats("attended")]
        )
        sentences = self.add("SplitToSequence", projected, "lengths", axis=1)
        return self.add("ConcatFromSequence", self.add("SequenceMap", sentences, body=body), axis=1)

    def block(self, x: str, index: int, heads: int) -> str:
        attended = self.attention(self.quantized(x, f"{index}.attend"), heads)
        x = self.norm(
            self.add("Add", x, self.quantized(attended, f"{index}.mix")), f"{index}.mix_norm"
        )
        wide = self.add("Gelu", self.quantized(x, f"{index}.widen"), domain=_FUSED)
        narrow = self.quantized(wide, f"{index}.narrow")
        return self.norm(self.add("Add", x, narrow), f"{index}.narrow_norm")


def write_graph(weights: Weights, samples: Iterable[Inputs], path: Path) -> None:
    """`samples` are a few hundred sentences, which show how large each feature gets."""
    onnx.save(_build(weights, measure_features(weights, samples))[0], path)


def measure_features(weights: Weights, samples: Iterable[Inputs]) -> Weights:
    """What each large matrix is given, as [subwords, inputs]."""
    model, products = _build(weights, {})
    model.graph.output.extend(map(helper.make_empty_tensor_value_info, products.values()))
    session = open_session(model.SerializeToString())
    runs = [session.run([*products.values()], sample) for sample in samples]
    return {
        prefix: np.concatenate(values, axis=1)[0]
        for prefix, values in zip(products, zip(*runs, strict=True), strict=True)
    }


def _floats(name: str) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, TensorProto.FLOAT, None)


def _build(weights: Weights, features: Weights) -> tuple[onnx.ModelProto, dict[str, str]]:
    """The graph reads what `Subwords.inputs` gives."""
    width = len(weights["input_norm.bias"])
    graph = _Graph(weights, features)
    x = graph.norm("embedded", "input_norm")  # [1, subwords, width]
    for index in range(layer_count(weights)):
        x = graph.block(x, index, width // HEAD_SIZE)
    before = graph.add("Sub", "starts", graph.constant("one", np.array(1, np.int64)))
    words = graph.add("Gather", x, "starts", axis=1)  # [1, words, width]
    pairs = graph.add("Concat", graph.add("Gather", x, before, axis=1), words, axis=2)
    graph.add("Softmax", graph.linear(words, "action"), name="actions")
    graph.add("Softmax", graph.linear(pairs, "insertion"), name="insertions")
    guess = graph.add("Gelu", graph.quantized(words, "guess"), domain=_FUSED)
    graph.norm(guess, "guess_norm", name="guesses")
    inputs = [
        helper.make_tensor_value_info("embedded", TensorProto.FLOAT, [1, "subwords", width]),
        helper.make_tensor_value_info("lengths", TensorProto.INT64, ["sentences"]),
        helper.make_tensor_value_info("starts", TensorProto.INT64, ["words"]),
    ]
    model = helper.make_model(
        helper.make_graph(
            graph.nodes, "tagger", inputs, [*map(_floats, _OUTPUTS)], graph.constants
        ),
        opset_imports=[helper.make_opsetid("", 18), helper.make_opsetid(_FUSED, 1)],
        ir_version=9,
    )
    return model, graph.products


def read_graph(path: Path) -> Weights:
    """The weights of a served tagger, near enough to go on training from."""
    weights = {t.name: numpy_helper.to_array(t) for t in onnx.load(path).graph.initializer}
    for prefix in [name.removesuffix(".levels") for name in weights if name.endswith(".levels")]:
        levels, scales, evening = (
            weights[f"{prefix}.{p}"] for p in ("levels", "scales", "evening")
        )
        weights[f"{prefix}.weight"] = levels * scales * evening[:, None]
    return weights
