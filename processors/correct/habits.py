"""Set phrases of Sri Lankan English that the tagger sees too seldom, or cannot mend in one step."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from nivaradi.models.spelling.words import cased_like
from nivaradi.processors.correct.passage import Change, Passage


class _Habit(NamedTuple):
    pattern: str
    """Over lower-case words parted by spaces. The group is what changes."""
    cures: dict[str, str]
    kind: str
    reason: str


_OWNER = "(?:my|your|his|her|our|their)"
_GOING_ON = "(?:living|working|waiting|studying|staying|raining|learning|teaching)"
_START_TIME = r"(?:\d{4}|last \w+|yesterday|morning|childhood|(?:mon|tues|wednes|thurs|fri)day)"
_HABITS = [
    _Habit(
        rf"(%s) {_GOING_ON}(?: [\w']+){{0,4}} since {_START_TIME}",
        {
            "i am": "i have been",
            "i'm": "i've been",
            **{f"{subject} is": f"{subject} has been" for subject in ("he", "she", "it")},
            **{f"{subject} are": f"{subject} have been" for subject in ("we", "you", "they")},
        },
        "tense",
        "With “since”, use “have been”: it began then, and still goes on.",
    ),
    _Habit(
        rf"(%s) (?:me|us|him|them) (?:{_OWNER}|a|an|the|some|\d\S*)",
        {"borrow": "lend", "borrowed": "lent"},
        "word_choice",
        "You borrow from someone, and lend to someone.",
    ),
    _Habit(
        rf"married (%s) (?:him|{_OWNER} (?:cousin|friend|sister|brother))(?! as| \w+ing)",
        {"with": "to"},
        "preposition",
        "One is married to someone.",
    ),
    _Habit(
        r"(?:explain|explained|suggest|suggested) (%s) (?:how|what|why|the|that|this|a)",
        {"me": "to me", "us": "to us"},
        "preposition",
        "This verb takes “to” before the person.",
    ),
    _Habit(
        rf"(?:congratulations|congrats) (%s) {_OWNER}",
        {"for": "on"},
        "preposition",
        "One congratulates someone on something.",
    ),
    _Habit(
        r"(?:good|bad) (%s) (?:maths|math|sports|studies|science|drawing|singing|cooking|dancing)",
        {"in": "at"},
        "preposition",
        "One is good or bad at a skill.",
    ),
    _Habit(
        "(%s)",
        {f"{modal} able to": modal for modal in ("can", "can't", "cannot", "could", "couldn't")},
        "extra_word",
        "“Can” already means “be able to”.",
    ),
]
_PATTERNS = [
    re.compile(rf"(?<!\S){habit.pattern % '|'.join(habit.cures)}(?!\S)") for habit in _HABITS
]


def habits(passage: Passage) -> Iterator[Change]:
    text = " ".join(passage.words).lower()
    for habit, pattern in zip(_HABITS, _PATTERNS, strict=True):
        for match in pattern.finditer(text):
            start = text.count(" ", 0, match.start(1))
            old, new = match[1].split(), habit.cures[match[1]].split()
            end = start + len(old)
            if old[0] == new[0]:
                start, new = start + 1, new[1:]
            else:
                new[0] = cased_like(passage.words[start], new[0])
            yield Change(start, end, tuple(new), habit.kind, habit.reason)
