"""Chooses the text that the English models learn from.

A CPU run sees a fraction of the text, so it should see what learners write: general statements
and conversation, with few names, figures and quotations.
"""

import lzma
import random
import re
from collections import Counter
from pathlib import Path

_REPORTING = re.compile(r"\b(said|says|told|Trump|Obama|Clinton|Republicans?|Democrats?)\b")
_CLUTTER = re.compile(r"[\"()\[\]:—–$%]|\d+|(?<=\s)[A-Z]\w+")
_PRESENT = re.compile(r"\b(is|are|can|will|should|may|have|has|do|does|people|we|our|their)\b")
_DATED = re.compile(r"\b(yesterday|ago|last (night|week|month|year|weekend|time)|since)\b", re.I)
_BOOKING = re.compile(r"\d|\b(Tom|Mary|Ziri|Sami|Layla|Yanni|Rima|movies?|Star Wars)\b")


# Words around which learners often slip, but which a sample of text would show too seldom.
_DRILLS = re.compile(
    r"""\b(discuss\w*|marr(y|ied)|explain\w*|returned|enjoy\w*|listen\w*|wait(ing|ed)? for|agree
    |depends?|arrived?|interest(ed|ing)|bor(ed|ing)|excit(ed|ing)|(good|bad) at|afraid|responsible
    |forward to|used to|doesn't|didn't|hasn't|weren't|too (much|many)|how (much|many)|better|easier
    |(go|went|going) (home|abroad)|advice|information|equipment|furniture|homework|luggage|news
    |one of (my|the|our)|every(one|body)|each|these|those|there (are|were)|than|lose|lend|borrow
    |affects?|effects?|their|you're|they're|its|too|whose|anything|although|despite|children|women
    |(on|last|next) \w+day|at \d+|for \w+ (years|months|days|hours)|since|ago|yesterday|tomorrow
    |(should|could|would) have|(has|have) (never|been|already)
    |(where|why|what|when) (do|does|did|are)
    |know (where|what|why)|(when|if) \w+ \w+,? \w+ will|carefully|quickly|well|let me|told|says|does
    |(my|his|her) \w+'s|(he|she) (has|goes|works|likes|lives|wants)
    |my \w+ (is|has|\w+s))\b""".replace("\n    ", ""),
    re.IGNORECASE,
)
_EACH_DRILL = 170
_ALL_DRILLS = 30_000


def prose_merit(line: str) -> float:
    present = min(len(_PRESENT.findall(line)), 2)
    too_long = len(line.split()) > 36
    return (
        present - 1.2 * len(_CLUTTER.findall(line)) - 2 * bool(_REPORTING.search(line)) - too_long
    )


def chat_merit(line: str) -> float:
    length = min(len(line.split()), 10) / 5
    return length + 3 * bool(_DATED.search(line)) - 1.5 * bool(_BOOKING.search(line))


def drills(lines: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    chosen = []
    for line in lines:
        if len(line) < 110 and (match := _DRILLS.search(line)):
            seen[key := " ".join(match[0].lower().split()[:2])] += 1
            if seen[key] <= _EACH_DRILL:
                chosen.append(line)
    return chosen[:_ALL_DRILLS]


def choose(folder: Path) -> list[str]:
    """The best lines come first. The rest still teach the generator its words."""
    chance = random.Random(1)
    best, rest = [], []
    for name, merit, first, count in (
        ("news", prose_merit, 70_000, 170_000),
        ("wikipedia", prose_merit, 35_000, 110_000),
        ("everyday", chat_merit, 90_000, 330_000),
    ):
        with lzma.open(folder / f"{name}.txt.xz", "rt", encoding="utf-8") as lines:
            ranked = sorted(lines, key=lambda line: -merit(line) - chance.gauss(0, 1))
        best += ranked[:first]
        rest += ranked[first:count]
    chance.shuffle(rest)
    best += drills(rest)
    chance.shuffle(best)
    return [line.rstrip("\n") for line in dict.fromkeys(best + rest)]
