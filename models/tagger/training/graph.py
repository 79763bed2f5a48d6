"""Writes the trained weights as an int8 ONNX graph of fused operators, and reads them back."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from nivaradi.models.tagger.model import open_session
from nivaradi.models.tagger.pieces import Inputs
from nivaradi.models.tagger.training.weights import EPSILON, HEAD_SIZE, Weights, layer_count

# Seven bits: with eight, sums overflow on x86 processors that lack VNNI.
_LEVELS = 63
_EVENING = 0.65
_FUSED = "com.microsoft"
_OUTPUTS = ("actions", "insertions", "guesses")


class _Graph:
    def __init__(self, weights: Weights, peaks: Weights) -> None:
        self._weights = weights
        self._peaks = peaks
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
        """A product in int8, or while `peaks` are being measured, in floats.

        A few of RoBERTa's features are twenty times the size of the rest, which would leave the
        rest a dozen of the 256 levels. So features are evened out, and the weights take over
        their size (Xiao et al. 2023, SmoothQuant).
        """
        self.products[prefix] = x
        if not self._peaks:
            return self.linear(x, prefix)
        peaks = self._peaks[prefix]
        sizes = np.maximum(peaks / np.median(peaks), 1) ** _EVENING
        x = self.add("Mul", x, self.constant(f"{prefix}.evening", 1 / sizes))
        weight = self._weights[f"{prefix}.weight"] * sizes[:, None]
        scales = np.abs(weight).max(axis=0) / _LEVELS + np.float32(1e-12)
        levels = self.constant(f"{prefix}.levels", np.rint(weight / scales).astype(np.int8))
        bias = self.constant(f"{prefix}.bias", self._weights[f"{prefix}.bias"])
        inputs = (x, levels, self.constant(f"{prefix}.scales", scales), "", bias)
        return self.add("DynamicQuantizeMatMul", *inputs, domain=_FUSED)

    def norm(self, x: str, prefix: str, name: str = "") -> str:
        return self.add(
            "LayerNormalization", x, *self.parameters(prefix), name=name, epsilon=EPSILON
        )

    def block(self, x: str, index: int, heads: int) -> str:
        parts = [f"{index}.{part}" for part in ("query", "key", "value")]
        projected = self.quantized(x, f"{index}.attend")
        self.nodes.append(helper.make_node("Split", [projected], parts, axis=2, num_outputs=3))
        attended = self.add("MultiHeadAttention", *parts, num_heads=heads, domain=_FUSED)
        x = self.norm(
            self.add("Add", x, self.quantized(attended, f"{index}.mix")), f"{index}.mix_norm"
        )
        wide = self.add("Gelu", self.quantized(x, f"{index}.widen"), domain=_FUSED)
        narrow = self.quantized(wide, f"{index}.narrow")
        return self.norm(self.add("Add", x, narrow), f"{index}.narrow_norm")


def write_graph(weights: Weights, samples: Iterable[Inputs], path: Path) -> None:
    """`samples` are a few hundred sentences, which show how large each feature gets."""
    onnx.save(_build(weights, _measure_peaks(weights, samples))[0], path)


def _measure_peaks(weights: Weights, samples: Iterable[Inputs]) -> Weights:
    model, products = _build(weights, {})
    model.graph.output.extend(map(helper.make_empty_tensor_value_info, products.values()))
    session = open_session(model.SerializeToString())
    peaks: Weights = {}
    for sample in samples:
        for prefix, values in zip(products, session.run([*products.values()], sample), strict=True):
            peaks[prefix] = np.maximum(np.abs(values[0]).max(axis=0), peaks.get(prefix, 1e-3))
    return peaks


def _build(weights: Weights, peaks: Weights) -> tuple[onnx.ModelProto, dict[str, str]]:
    """The graph reads one sentence's vectors and the index of each word's first piece."""
    width = len(weights["input_norm.bias"])
    graph = _Graph(weights, peaks)
    x = graph.norm("embedded", "input_norm")  # [1, pieces, width]
    for index in range(layer_count(weights)):
        x = graph.block(x, index, width // HEAD_SIZE)
    before = graph.add("Sub", "starts", graph.constant("one", np.array(1, np.int64)))
    words = graph.add("Gather", x, "starts", axis=1)  # [1, words + 1, width]
    pairs = graph.add("Concat", graph.add("Gather", x, before, axis=1), words, axis=2)
    graph.add("Softmax", graph.linear(words, "action"), name="actions")
    graph.add("Softmax", graph.linear(pairs, "insertion"), name="insertions")
    guess = graph.add("Gelu", graph.quantized(words, "guess"), domain=_FUSED)
    graph.norm(guess, "guess_norm", name="guesses")
    inputs = [
        helper.make_tensor_value_info("embedded", TensorProto.FLOAT, [1, "pieces", width]),
        helper.make_tensor_value_info("starts", TensorProto.INT64, ["words"]),
    ]
    outputs = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in _OUTPUTS]
    model = helper.make_model(
        helper.make_graph(graph.nodes, "tagger", inputs, outputs, graph.constants),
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
