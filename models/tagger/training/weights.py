"""The tagger's weights as plain named arrays, and how they start from a RoBERTa checkpoint."""

from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

Weights = dict[str, np.ndarray]

HEAD_SIZE = 64
EPSILON = 1e-5
# RoBERTa's first two position vectors belong to padding.
_FIRST_POSITION = 2
_BLOCK_PARTS = {
    "mix": "attention.output.dense",
    "mix_norm": "attention.output.LayerNorm",
    "widen": "intermediate.dense",
    "narrow": "output.dense",
    "narrow_norm": "output.LayerNorm",
}


def layer_count(weights: Weights) -> int:
    return sum(name.endswith(".attend.weight") for name in weights)


def read_roberta(path: Path) -> Weights:
    """Read a masked language model. Matrices come back as [inputs, outputs]."""
    source = load_file(path)
    embeddings = "roberta.embeddings"
    parts = {
        "input_norm": [f"{embeddings}.LayerNorm"],
        "guess": ["lm_head.dense"],
        "guess_norm": ["lm_head.layer_norm"],
    }
    for index in range(sum(name.endswith("self.query.weight") for name in source)):
        block = f"roberta.encoder.layer.{index}"
        parts[f"{index}.attend"] = [
            f"{block}.attention.self.{p}" for p in ("query", "key", "value")
        ]
        parts |= {f"{index}.{ours}": [f"{block}.{theirs}"] for ours, theirs in _BLOCK_PARTS.items()}
    weights = {
        f"{ours}.{kind}": np.concatenate([source[f"{name}.{kind}"] for name in theirs]).T.copy()
        for ours, theirs in parts.items()
        for kind in ("weight", "bias")
    }
    weights["subwords"] = source[f"{embeddings}.word_embeddings.weight"]
    weights["positions"] = (
        source[f"{embeddings}.position_embeddings.weight"][_FIRST_POSITION:]
        + source[f"{embeddings}.token_type_embeddings.weight"][0]
    )
    return weights


def new_head(name: str, inputs: int, labels: int) -> Weights:
    """A head that begins by giving the first label, which changes nothing, nine times in ten."""
    bias = np.zeros(labels, np.float32)
    bias[0] = np.log(9 * labels)
    return {f"{name}.weight": np.zeros((inputs, labels), np.float32), f"{name}.bias": bias}
