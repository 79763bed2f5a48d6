"""Word frequencies for each origin, from text in which the languages are mixed."""

from collections import Counter
from collections.abc import Iterable, Mapping

import regex

from nivaradi.models.routing.origins import fold

Frequencies = dict[str, float]

_WORD = regex.compile(r"[\p{Latin}0-9]*\p{Latin}[\p{Latin}0-9]*(?:['’]\p{Latin}+)*")
_NOT_PROSE = regex.compile(r"https?://\S+|[@#]\w+")
_LOAN_RATIO = 4
"""A word is Sinhala only in so far as Singlish uses it this many times as often as English does."""


def words_of(line: str) -> list[str]:
    return [fold(word) for word in _WORD.findall(_NOT_PROSE.sub(" ", line))]


def count_words(lines: Iterable[str]) -> Counter[str]:
    """Count running text. A line `word<TAB>count` stands for that many uses of the word."""
    counts: Counter[str] = Counter()
    for line in lines:
        text, tab, count = line.rstrip().rpartition("\t")
        if tab and count.isdecimal():
            for word in words_of(text):
                counts[word] += int(count)
        else:
            counts.update(words_of(line))
    return counts


def frequencies(counts: Mapping[str, float]) -> Frequencies:
    total = sum(counts.values())
    return {word: count / total for word, count in counts.items() if count > 0}


def without_loans(counts: Mapping[str, int], english: Mapping[str, float]) -> Counter[str]:
    """Take the English words out of another language's counts.

    Words that both have, such as `one` and `man` in Singlish, keep what English cannot explain.
    """
    total = sum(counts.values())
    return +Counter(
        {
            word: round(count - _LOAN_RATIO * english.get(word, 0) * total)
            for word, count in counts.items()
        }
    )
