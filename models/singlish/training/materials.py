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
class TrainingData:
    chat: Sequence[str] = ()
    """Lines of Sinhala like that which the model should write, misspelt or not."""
    informal: Sequence[str] = ()
    """More of them, further from chat."""
    edited: Sequence[str] = ()
    """Lines of well-spelt Sinhala, such as news."""
    dialogue: Sequence[str] = ()
    """Lines of well-spelt spoken Sinhala, which may have English words."""
    everyday: Sequence[str] = ()
    """A little text on daily life, of which comments say little. It counts for much."""
    written: Sequence[str] = ()
    """The same for dialogue in written Sinhala, of which news has little."""
    english: Sequence[str] = ()
    comments: Sequence[str] = ()
    """Unlabelled Singlish."""
    examples: Sequence[SentencePair] = ()
    spellings: Sequence[tuple[str, str]] = ()
    """Single words: as typed, and in Sinhala script."""
    glossary: Sequence[tuple[str, str]] = ()
    """English words and phrases, and what they must become."""
    words: Sequence[str] = ()
    """Sinhala words, such as a dictionary's, that no text need have."""
    tuning: Sequence[tuple[str, str]] = ()
    """Sentences that are no part of the rest: as typed, and with only their English kept."""
