"""The ways in which people type. A text is read in the one style that explains it best."""

from typing import NamedTuple


class Style(NamedTuple):
    name: str
    is_formal: bool
    """Written Sinhala, with little English and few slips, rather than chat."""
    prior: float
    """log10 of the odds on this style before a text is seen."""
    bias: float = 0
    """Added for each word. Chat has the advantage of remembered spellings, which this evens out."""
    most: int = 6
    """How many readings of a word the decoder is given."""


STYLES = (
    Style("writes e for æ", False, 0),  # weda nehe
    Style("writes a for æ", False, 0),  # wada naha
    Style("hasty", False, -0.4),  # wda nh
    Style("careful", False, -0.2),  # honda nehe, hondayi
    Style("formal", True, -0.2, 0.2),  # weda netha
    Style("terse", True, -0.6, 0.2, most=10),  # wd nth
)
NO_SHIFTS = (0.0,) * len(STYLES)
"""A score that is the same in every style."""
FORMAL = "formal/"
"""Starts the name of a weight that is added to another in the formal styles."""
