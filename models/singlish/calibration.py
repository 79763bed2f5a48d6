"""Turns the converter's log-odds into the chance that a word is right (Platt, 1999).

The rescorer only compares candidates. Calibration also allows for the right word being none of
them, which is likelier where the word is rare or was far from what was typed.
"""

from pathlib import Path

import msgspec
import numpy as np

from nivaradi.models.logistic import Array, sigmoid


class Calibration(msgspec.Struct, frozen=True):
    words: tuple[float, ...] = (1.0,)
    """Weights for the first columns of `Decisions.evidence`."""
    translations: dict[str, float] = {}
    """For each way of putting English into Sinhala, the share that references agree with."""

    @classmethod
    def read(cls, path: Path) -> "Calibration":
        return msgspec.json.decode(path.read_bytes(), type=cls)

    def write(self, path: Path) -> None:
        path.write_bytes(msgspec.json.format(msgspec.json.encode(self)) + b"\n")

    def chances(self, evidence: Array) -> Array:
        return sigmoid(evidence[:, : len(self.words)] @ np.array(self.words))
