"""Typing styles, each with its own channel model. A text is decoded in its likeliest style."""

from typing import NamedTuple


class TypingStyle(NamedTuple):
    name: str
    is_formal: bool
    """Written Sinhala, with little English and few typos, rather than chat."""
    prior: float
    """log10 of the odds on this style before a text is seen."""
    bias: float = 0
    """Added for each word. Chat has the advantage of remembered spellings, which this evens out."""
    max_candidates: int = 7


STYLES = (
    TypingStyle("writes e for æ", False, 0),  # weda nehe
    TypingStyle("writes a for æ", False, 0),  # wada naha
    TypingStyle("hasty", False, -0.4),  # wda nh
    TypingStyle("keyboard", False, -0.4),  # vaeda naehae, as transliterating keyboards teach
    TypingStyle("formal", True, -0.2, 0.2),  # weda netha
    TypingStyle("terse", True, -0.6, 0.2, max_candidates=10),  # wd nth
)
NO_SHIFTS = (0.0,) * len(STYLES)
"""A score that is the same in every style."""
FORMAL = "formal/"
"""Starts the name of a weight that is added to another in the formal styles."""
