"""What a paragraph says of its sentences: whether they are prose or chat, and their usual tense."""

import re
from bisect import bisect_right
from typing import NamedTuple

_PROSE_WORDS = 10
# A signature, or a last short question.
_LONGEST_TAIL = 8
# A line that goes on in lower case was wrapped.
_PARAGRAPH = re.compile(r"(?:[^\n]|(?<=[^\n]{45})(?<![.!?])\n(?= {0,8}[a-z]))+\n*|\n+")
_FULL_STOP = re.compile(r"(?<![.A-Z])(?<!\b[MD]r)(?<!\bMrs)\.[\"'”’)]*(?:\s+|\Z)")
_PAST = re.compile(r"\b(?:was|were|had|did|didn|could|went|came|said|told|took|got|saw|\w{3}ed)\b")
_PRESENT = re.compile(r"\b(?:is|are|am|has|have|do|does|don|doesn|will|can|should|must)\b")


class Paragraph(NamedTuple):
    is_prose: bool
    """Capitals and commas are expected in prose, and are a matter of taste in chat."""
    pastness: float
    """From -1 when its verbs are all in the present, to 1 when they are all in the past."""


def paragraphs_of(text: str, offsets: list[int]) -> list[Paragraph]:
    """The paragraph at each offset. In a letter, a short one with a full stop is prose too."""
    matches = [*_PARAGRAPH.finditer(text)]
    closed = [_closed_words(match[0]) for match in matches]
    enough = 1 if max(closed, default=0) >= _PROSE_WORDS else _PROSE_WORDS
    found = [Paragraph(n >= enough, _pastness(m[0])) for m, n in zip(matches, closed, strict=True)]
    starts = [match.start() for match in matches]
    return [found[bisect_right(starts, offset) - 1] for offset in offsets]


def _closed_words(paragraph: str) -> int:
    """How many words it has, if the writer took the trouble to close its sentences."""
    *closed, tail = _FULL_STOP.split(paragraph)
    finished = len(tail.split()) <= _LONGEST_TAIL or tail.rstrip().endswith(("?", "!"))
    # A tail in lower case is chat that happens to have a stop in it.
    return len(paragraph.split()) if closed and finished and not tail[:1].islower() else 0


def _pastness(paragraph: str) -> float:
    past, present = len(_PAST.findall(paragraph)), len(_PRESENT.findall(paragraph))
    return (past - present) / (past + present + 2)
