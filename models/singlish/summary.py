"""Encodes a candidate's origin, channel cost and counts as six characters for the rescorer.

The table of frequent words stores this in place of the candidate's features.
"""

from collections.abc import Sequence
from math import log2

import numpy as np

from nivaradi.models.logistic import Array
from nivaradi.models.singlish.candidates import Features

ORIGINS = (
    "fixed", "common", "rare", "unknown", "loan", "English", "rare English", "foreign", "slang",
    "sounds English", "typo in Sinhala", "typo in English", "parted", "suffixed",
    "digit for a sound", "beside a number", "ending joined",
)  # fmt: skip
"""The features that say how a candidate was derived. Its last one is its origin."""

_ORIGIN_NUMBERS = {name: number for number, name in enumerate(ORIGINS)}
_ZERO, _STEPS = ord(" "), 94
_NO_COUNTS = " " * 4
_WIDTH = 2 + len(_NO_COUNTS)


def summarize(features: Features, counts: Sequence[float] = ()) -> str:
    """`counts`: of this pair and of its key, first in references and then in decoded comments."""
    origin, spelling = 0, 0.0
    for name, value in features:
        if name == "spelling":
            spelling += value
        origin = _ORIGIN_NUMBERS.get(name, origin)
    logs = "".join(_character(2 * log2(1 + count)) for count in counts) if counts else _NO_COUNTS
    return _character(origin) + _character(-3 * spelling) + logs


def unpack(summaries: Sequence[str]) -> Array:
    """[candidates, 6]: the origin, then the channel's cost and the counts on log scales."""
    text = "".join(summaries).encode()
    return np.frombuffer(text, np.uint8).reshape(-1, _WIDTH).astype(np.float32) - _ZERO


def _character(value: float) -> str:
    return chr(_ZERO + min(round(value), _STEPS))
