"""What a model can be trained on. Any part may be empty."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple


class SentencePair(NamedTuple):
    """A word, phrase or sentence as typed, with either of its references or both."""

    romanized: str
    translated: str = ""
    transliterated: str = ""


@dataclass
class Corpora:
    """The text that a new model's vocabulary and language model are estimated from."""

    chat: Sequence[str] = ()
    """Lines of Sinhala like that which the model should write, misspelt or not."""
    informal: Sequence[str] = ()
    """More of them, further from chat."""
    edited: Sequence[str] = ()
    """Lines of well-spelt Sinhala, such as news."""
    standard: Sequence[str] = ()
    """Well-spelt chat. It settles how words are spelt, and is not otherwise counted."""
    english: Sequence[str] = ()
    spellings: Sequence[tuple[str, str]] = ()
    """Single words: as typed, and in Sinhala script."""
    words: Sequence[str] = ()
    """Sinhala words, such as a dictionary's, that no text need have."""
