"""The second pass: a network chooses again for each doubtful word, from the words on both sides.

It is a wide and deep model (Cheng et al., 2016) that adds to the first pass's score. The deep part
embeds the neighbouring words. The wide part has a weight for each pair of a candidate's feature
and a neighbour's. Without a network, the first pass's scores stand.
"""

from collections.abc import Mapping, Sequence
from math import log
from typing import Any, NamedTuple

import numpy as np

from nivaradi.models.singlish import features as f
from nivaradi.models.singlish.features import Floats, Ints, RescorerInput
from nivaradi.models.singlish.lattice import BestPath
from nivaradi.models.singlish.model import SinglishModel

EMBEDDING_BITS, CROSS_BITS = 16, 19

_OWN = [f.WORD, f.ENDING, f.ORIGIN]
# Each is a place in a slot's context, and one of the features of the slot there.
_CROSSED = np.array(
    [(0, column) for column in (f.KEY, f.KEY_ENDING, f.SHAPE)]
    + [(place, column) for place in (1, 2) for column in (f.WORD, f.ENDING, f.ORIGIN, f.KEY)]
    + [(place, column) for place in (3, 4, 8) for column in (f.WORD, f.ENDING)]
    + [(9, f.WORD)]
).T
_CROSS_SALTS = np.arange(_CROSSED.shape[1], dtype=np.uint32) * np.uint32(0x9E3779B1)
_TABLES = ("embeddings", "crosses")
_SURE = 7.0
"""Log-odds are capped at this, which is what a word with one candidate gets."""


class NetworkInput(NamedTuple):
    """A `RescorerInput` with rows of the network's tables in place of hashes."""

    slot_rows: Ints  # [T + 1, 9]
    contexts: Ints  # [D, 10]
    text_dense: Floats  # [D, features]
    owners: Ints  # [C]
    rows: Ints  # [C, 5]
    crosses: Ints  # [C, crosses]
    dense: Floats  # [C, features]
    first_pass: Floats  # [C]

    @classmethod
    def of(cls, inputs: RescorerInput) -> "NetworkInput":
        around = inputs.slot_sparse[inputs.contexts[:, _CROSSED[0]], _CROSSED[1]] + _CROSS_SALTS
        crosses = (inputs.sparse[:, _OWN, None] | 1) * around[inputs.owners, None]
        return cls(
            (inputs.slot_sparse >> (32 - EMBEDDING_BITS)).astype(np.intp),
            inputs.contexts,
            inputs.text_dense,
            inputs.owners,
            (inputs.sparse[:, : f.KEY] >> (32 - EMBEDDING_BITS)).astype(np.intp),
            (crosses >> (32 - CROSS_BITS))
            .reshape(-1, len(_OWN) * len(_CROSS_SALTS))
            .astype(np.intp),
            inputs.dense,
            inputs.first_pass,
        )


def forward(
    ops: Any, weights: Mapping[str, Any], x: NetworkInput, dropout: Any = lambda values: values
) -> Any:
    """The logit of each candidate. `ops` is NumPy when serving, and `keras.ops` when training."""

    def layer(name: str, values: Any) -> Any:
        return ops.matmul(values, weights[name]) + weights[f"{name} bias"]

    def embed(table: str, rows: Any) -> Any:
        # Summing over the first axis adds whole arrays, which NumPy does several times as fast.
        return ops.sum(dropout(ops.take(weights[table], ops.transpose(rows), axis=0)), axis=0)

    around = ops.take(embed("embeddings", x.slot_rows), x.contexts, axis=0)  # [D, 10, width]
    around = ops.reshape(around, (-1, weights["context"].shape[0]))
    context = ops.maximum(layer("context", around) + layer("text", x.text_dense), 0)  # [D, hidden]
    context = dropout(context)
    own = embed("embeddings", x.rows)  # [C, width]
    wanted = ops.take(layer("query", context), x.owners, axis=0)  # [C, width]
    hidden = layer("candidate", ops.concatenate([x.dense, own, own * wanted], axis=1))
    hidden = ops.maximum(hidden + ops.take(layer("gate", context), x.owners, axis=0), 0)
    deep = layer("output", hidden)[:, 0] + ops.sum(own * wanted, axis=1)
    network = weights["first pass"] * x.first_pass + deep + embed("crosses", x.crosses)
    if "stack" not in weights:
        return network
    return ops.matmul(stack_inputs(network, x), weights["stack"])


def stack_inputs(logits: Floats, x: NetworkInput) -> Floats:
    """What a last linear layer sees. It is fitted apart, to a few trusted references."""
    return np.column_stack([logits, x.first_pass, x.dense])


class Decisions(NamedTuple):
    """For the slots of all paths, end to end."""

    orders: list[Sequence[int]]
    """The indexes of the slot's best candidates, the chosen one first."""
    evidence: Floats
    """[slots, features]: the log-odds of the choice, and then what else calibration needs."""
    is_word: Any


class Rescorer:
    def __init__(self, model: SinglishModel) -> None:
        self._language = model.language
        # Matrix products are in double precision, or a score would vary with its batch.
        self._weights = {
            name: array.astype(np.float32 if name in _TABLES else np.float64)
            for name, array in model.rescorer.items()
        }

    def rescore(self, paths: Sequence[BestPath]) -> Decisions:
        inputs, choices, starts, context_free, is_word = f.encode(paths, self._language)
        if self._weights:
            logits = forward(np, self._weights, NetworkInput.of(inputs))
        else:
            logits = inputs.first_pass * log(10)
        doubtful = inputs.contexts[:, 0]
        shape = len(doubtful), inputs.ranks.max(initial=0) + 1
        grid, variants = np.full(shape, -np.inf), np.zeros(shape, np.uint32)
        grid[inputs.owners, inputs.ranks] = logits
        variants[inputs.owners, inputs.ranks] = inputs.variants
        chances = np.exp(grid - grid.max(1, keepdims=True))
        chances /= chances.sum(1, keepdims=True)
        # Spellings of one word pool their chances, and the likeliest of them is written.
        pooled = np.einsum("dij,dj->di", variants[:, :, None] == variants[:, None], chances)
        order = np.lexsort((-chances, -pooled.round(9) * (chances > 0)))
        best = pooled[np.arange(len(order)), order[:, 0]]

        choices[doubtful] = order[:, 0]
        log_odds = np.full(len(choices), _SURE)
        log_odds[doubtful] = np.log(best / np.maximum(1 - best, np.exp(-_SURE)))
        orders: list[Sequence[int]] = choices[:, None].tolist()
        counts = np.bincount(inputs.owners).tolist()
        for slot, ranked, count in zip(
            doubtful.tolist(), order[:, :4].tolist(), counts, strict=True
        ):
            orders[slot] = ranked[:count]
        evidence = [log_odds, np.minimum(log_odds, 3), np.ones(len(choices))]
        return Decisions(
            orders, np.column_stack([*evidence, context_free[starts + choices]]), is_word
        )
