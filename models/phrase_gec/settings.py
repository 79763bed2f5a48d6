"""What a researcher can choose. The CLI imports this for its defaults, so it stays light."""

from dataclasses import dataclass
from enum import StrEnum

MIN_COUNT = 5
"""A rarer phrase gets no embedding."""
USABLE_LENGTHS = range(3, 81)
"""Of the sentences in a synthetic pair."""


class Refinement(StrEnum):
    FORWARD = "forward"
    BACKWARD = "backward"


class SpellingOrder(StrEnum):
    BEFORE = "before"
    AFTER = "after"
    NONE = "none"


@dataclass(frozen=True)
class Settings:
    refinement: Refinement = Refinement.FORWARD
    iterations: int = 1
    spelling: SpellingOrder = SpellingOrder.BEFORE
    sentences: int = 200_000
    """Of each side, for BPE and embeddings. The 5-gram models read all of the text."""
    class_sentences: int = 100_000
    synthetic: int = 50_000
    """Sentences translated for each refined table."""
    phrases: int = 20_000
    """Of each length, with an embedding."""
    dimension: int = 100
    seed: int = 0
    subwords: float = 0.0
    """The share of two phrases' similarity that comes from their spelling. The paper has none."""
