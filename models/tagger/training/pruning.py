"""Structured pruning of feed-forward neurons, before training starts.

That saves a quarter of the arithmetic, in training and in serving. The method is Optimal
Brain Surgeon (Hassibi and Stork 1993), applied to one layer's output at a time.
"""

from collections.abc import Iterable

import numpy as np

from nivaradi.models.tagger.training.weights import Weights, layer_count

# From the lowest layer to the highest, where a loss of neurons changes the result least.
_SHARES_KEPT = (5 / 6, 5 / 6, 3 / 4, 2 / 3, 1 / 2, 1 / 3)
_AT_A_TIME = 128
_DAMPING = 0.02


def pruned(weights: Weights, features: Iterable[Weights]) -> Weights:
    """`features` come in parts, since a stable fit takes more of them than memory holds."""
    layers = range(layer_count(weights))
    moments = dict.fromkeys(layers, np.zeros(()))
    for part in features:
        for index in layers:
            # A constant neuron comes last, and stands for the bias.
            values = np.pad(part[f"{index}.narrow"], [(0, 0), (0, 1)], constant_values=1)
            moments[index] = moments[index] + values.T @ values
    smaller = dict(weights)
    depths = np.linspace(0, len(_SHARES_KEPT) - 1, len(layers))
    for index, share in enumerate(np.interp(depths, range(len(_SHARES_KEPT)), _SHARES_KEPT)):
        narrow = np.vstack([weights[f"{index}.narrow.weight"], weights[f"{index}.narrow.bias"]])
        kept, narrow = _fewer_rows(narrow, moments[index], round(share * (len(narrow) - 1)))
        smaller[f"{index}.narrow.weight"], smaller[f"{index}.narrow.bias"] = (
            np.ascontiguousarray(narrow[:-1]),
            narrow[-1].copy(),
        )
        for name in (f"{index}.widen.weight", f"{index}.widen.bias"):
            smaller[name] = weights[name].take(kept, axis=-1)
    return smaller


def _fewer_rows(matrix: np.ndarray, moments: np.ndarray, count: int) -> tuple[np.ndarray, ...]:
    """Keep `count` rows and the last, refitted to give nearly the same product."""
    damping = _DAMPING * np.median(moments.diagonal()) * np.eye(len(moments))
    inverse = np.linalg.inv(moments + damping).astype(np.float32)
    rows = np.arange(len(matrix))
    while excess := len(rows) - 1 - count:
        harm = (matrix**2).sum(axis=1) / inverse.diagonal()
        dropped = harm[:-1].argsort()[: min(excess, _AT_A_TIME)]
        kept = np.delete(np.arange(len(rows)), dropped)
        shared = inverse[np.ix_(dropped, kept)]
        takeover = np.linalg.solve(inverse[np.ix_(dropped, dropped)], shared).T
        matrix = matrix[kept] - takeover @ matrix[dropped]
        inverse = inverse[np.ix_(kept, kept)] - takeover @ shared
        rows = rows[kept]
    return rows[:-1], matrix
