"""Hyperparameters. The CLI imports this for its defaults, so it imports nothing heavy."""

from dataclasses import dataclass
from enum import StrEnum

MIN_COUNT = 5
"""A rarer phrase gets no embedding."""
USABLE_LENGTHS = range(3, 81)
"""Of the sentences in a synthetic pair."""


class Method(StrEnum):
    ADAPTED = "adapted"
    """To corpora far smaller than the paper's. docs/papers.md lists the changes."""
    PUBLISHED = "published"


class Refinement(StrEnum):
    FORWARD = "forward"
    BACKWARD = "backward"


class SpellingOrder(StrEnum):
    BEFORE = "before"
    AFTER = "after"
    NONE = "none"


@dataclass(frozen=True)
class PhraseGecSettings:
    method: Method = Method.ADAPTED
    refinement: Refinement = Refinement.FORWARD
    iterations: int = 1
    spelling: SpellingOrder = SpellingOrder.BEFORE
    sentences: int = 200_000
    """Of each side, for BPE, embeddings and word classes. The 5-gram models read all the text."""
    synthetic: int = 50_000
    """Sentences translated for each refined table."""
    phrases: int = 20_000
    """Of each length, with an embedding."""
    dimension: int = 100
    seed: int = 0
