"""Hyperparameters. The CLI reads its defaults from here."""

from dataclasses import dataclass
from enum import StrEnum


class Architecture(StrEnum):
    """The paper's model and its two baselines, whose decoders train on their own predictions."""

    TEACHER_FORCING = "teacher-forcing"
    PLAIN = "plain"
    ATTENTION = "attention"


@dataclass(frozen=True)
class LstmSettings:
    architecture: Architecture = Architecture.TEACHER_FORCING
    size: int = 128
    """Of the embeddings and of the LSTMs' states."""
    vocabulary: int = 20_000
    """The most words that either side knows."""
    epochs: int | None = None
    """None stands for as many as it takes to fit the pairs: see `epochs_for`."""
    batch_size: int = 32
    seed: int = 0

    def epochs_for(self, pairs: int) -> int:
        """A small corpus has few batches, so it needs more epochs for the same updates."""
        batches = -(-pairs // self.batch_size)
        return self.epochs or max(40, -(-600 // batches))
