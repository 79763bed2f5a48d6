"""`Segment`: the converter's output for a span of tokens, with confidence and alternatives."""

from msgspec import Struct

TRANSLITERATION, TRANSLATION = "transliteration", "translation"


class Segment(Struct, gc=False):
    """What to write for the tokens from `start` to `end`. One token can give several."""

    start: int
    end: int
    text: str
    english: str = ""
    """For an English word, its spelling in the dictionary."""
    kind: str = ""
    """The kind of edit, once it differs from what was typed."""
    alternatives: tuple[str, ...] = ()
    score: float = 1.0
    """The chance that it is right."""
    method: str = ""
    """How its English was put into Sinhala. Each method is calibrated apart."""
