"""Chooses the text that the English models learn from.

A CPU run sees a fraction of the text, so it should see what learners write: general statements
and conversation, with few names, figures and quotations.
"""

import random
import re
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache
from itertools import chain, islice
from math import log
from pathlib import Path
from statistics import median

from nivaradi.bot.files import read_lines
from nivaradi.models.tagger.training.errors.patterns import ErrorPatterns, phrases_in

_WORD = re.compile(r"[a-z]+")
_RARE = 1e-5
_REPORTING = re.compile(r"\b(said|says|told|Trump|Obama|Clinton|Republicans?|Democrats?)\b")
_CLUTTER = re.compile(r"[\"()\[\]:—–$%]|\d+|(?<=\s)[A-Z]\w+")
_PRESENT = re.compile(r"\b(is|are|can|will|should|may|have|has|do|does|people|we|our|their)\b")
_DATED = re.compile(r"\b(yesterday|ago|last (night|week|month|year|weekend|time)|since)\b", re.I)
_BOOKING = re.compile(r"\d|\b(Tom|Mary|Ziri|Sami|Layla|Yanni|Rima|movies?|Star Wars)\b")


# Words around which learners often typo, but which a sample of text would show too seldom.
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
_TOKEN = re.compile(r"[\w']+|\S")
_MOST_ALIKE, _SEARCHED = 110_000, 1_200_000
_EACH_LISTED, _EACH_MINED, _EACH_LOOKALIKE = 35, 8, 6
_PROSE_LINES, _PROSE_WORDS = 50_000, 15


def prose_merit(line: str) -> float:
    present = min(len(_PRESENT.findall(line)), 2)
    too_long = len(line.split()) > 36
    return (
        present - 1.2 * len(_CLUTTER.findall(line)) - 2 * bool(_REPORTING.search(line)) - too_long
    )


def chat_merit(line: str) -> float:
    length = min(len(line.split()), 10) / 5
    return length + 3 * bool(_DATED.search(line)) - 1.5 * bool(_BOOKING.search(line))


_SHARES = (
    ("news", prose_merit, 5, 200_000),
    ("wikipedia", prose_merit, 5, 100_000),
    ("everyday", chat_merit, 1, 220_000),
)


def drills(lines: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    chosen = []
    for line in lines:
        if len(line) < 110 and (match := _DRILLS.search(line)):
            seen[key := " ".join(match[0].lower().split()[:2])] += 1
            if seen[key] <= _EACH_DRILL:
                chosen.append(line)
    return chosen[:_ALL_DRILLS]


def plainness(texts: Iterable[list[str]]) -> Callable[[str], float]:
    """Near 0 for a line whose words are at home in every kind of text, and less for the rest."""
    tallies = [Counter(_WORD.findall(" ".join(lines).lower())) for lines in texts]
    totals = [tally.total() for tally in tallies]

    @cache
    def evenness(word: str) -> float:
        shares = [(tally[word] + 1) / total for tally, total in zip(tallies, totals, strict=True)]
        return log(median(shares) / max(shares)) - max(log(_RARE / median(shares)), 0)

    def score(line: str) -> float:
        words = _WORD.findall(line.lower())
        return sum(map(evenness, words)) / (len(words) + 3)

    return score


def choose(folder: Path) -> list[str]:
    """Enough lines for one run, each to be read about once."""
    chance = random.Random(1)
    texts = {name: list(read_lines(folder / f"{name}.txt.xz")) for name, *_ in _SHARES}
    plain = plainness(texts.values())
    best, rest = [], []
    for name, merit, plain_weight, count in _SHARES:
        ranked = sorted(
            texts[name], key=lambda s: chance.gauss(0, 0.7) - merit(s) - plain_weight * plain(s)
        )
        best += ranked[:count]
        rest += ranked[count:]
    chance.shuffle(rest)
    best = list(dict.fromkeys(best + drills(rest)))
    chance.shuffle(best)
    return best


def choose_like(folder: Path, examples: list[str], patterns: ErrorPatterns) -> list[str]:
    """Lines for fine-tuning: those like `examples`, long prose, and those that a pattern needs.

    A pattern needs lines in which to plant its error, and lines in which its wrong words are right.
    Likeness is the cross-entropy difference of Moore and Lewis 2010, with unigram models.
    """
    chance = random.Random(2)
    lines = [line for name, *_ in _SHARES for line in read_lines(folder / f"{name}.txt.xz")]
    ours, theirs = (Counter(_TOKEN.findall(" ".join(text))) for text in (examples, lines[::10]))
    scale = ours.total() / theirs.total()
    gains = {w: log((ours[w] + 0.3) / (theirs[w] * scale + 0.6)) for w in ours.keys() | theirs}

    def likeness(line: str) -> float:
        words = _TOKEN.findall(line)
        gain = sum(gains.get(word, -1) for word in words) / (len(words) + 2)
        return gain + min(len(words), 16) / 60 + chance.gauss(0, 0.08)

    lines.sort(key=likeness, reverse=True)
    wanted = _lines_wanted(patterns)
    chosen = []
    for rank, line in enumerate(lines[:_SEARCHED]):
        words = _TOKEN.findall(line.lower())
        if rank < _MOST_ALIKE or len(words) < 26:
            found = wanted.keys() & phrases_in(words)
            wanted.subtract(found)
            for phrase in found:
                if not wanted[phrase]:
                    del wanted[phrase]
            if found or rank < _MOST_ALIKE:
                chosen.append(line)
    prose = (line for line in choose(folder) if len(line.split()) >= _PROSE_WORDS)
    chosen = [*dict.fromkeys((*chosen, *islice(prose, _PROSE_LINES), *examples))]
    chance.shuffle(chosen)
    return chosen


def _lines_wanted(patterns: ErrorPatterns) -> Counter[tuple[str, ...]]:
    wanted: Counter[tuple[str, ...]] = Counter()
    for pattern in chain.from_iterable(patterns.by_phrase.values()):
        wanted[tuple(word for step in pattern.steps for word in step.wrong)] = _EACH_LOOKALIKE
    for phrase in patterns.by_phrase:
        wanted[phrase] = _EACH_LISTED if phrase in patterns.listed else _EACH_MINED
    return wanted
