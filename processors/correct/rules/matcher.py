"""Named rules, and a matcher for their patterns over words and word classes.

A pattern is a row of elements parted by spaces, with `_` where the phrase to replace stands:

    go|come     either word                 go*         any form of the verb
    NOUN        any word of that class      !NOUN       the next word is not of that class
    DEGREE?     optional                    WORD{0,3}   repeated
    ( a , b c ) either row                  START, END  the edges of the sentence
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache

import regex
from rapidfuzz.distance import Postfix, Prefix

from nivaradi.models.spelling.words import cased_like
from nivaradi.models.tagger.forms import WordForms
from nivaradi.processors.correct.passage import Change
from nivaradi.processors.correct.rules.classes import classes_of

_ELEMENT = re.compile(r"(!?)(.+?)(\?|\{\d,\d\})?")
_GROUPING = {"(": "(?:", ",": "|", ")": ")"}


@dataclass(frozen=True)
class PhraseRule:
    name: str
    """What `correction.ignore` calls it."""
    kind: str
    reason: str
    patterns: Mapping[str, Mapping[str, str]]
    """Each pattern, with the phrases that it replaces and what replaces them."""
    examples: tuple[str, ...]
    """Each is a hit, written `[old>new]`, or a near miss that must stay as it is."""


class PhraseMatcher:
    """A pattern is tried, and so compiled, only where one of its phrases stands."""

    def __init__(self, rules: Iterable[PhraseRule], forms: WordForms) -> None:
        self._by_first_word = defaultdict(list)
        for rule in rules:
            for pattern, replacements in rule.patterns.items():
                for old, new in replacements.items():
                    self._by_first_word[old.split()[0]].append((old.split(), new, pattern, rule))
        # Each word becomes " /word/CLASS/CLASS/", so that one regex can ask for either.
        self._encoded = lru_cache(maxsize=20_000)(
            lambda word: f" /{'/'.join((word.replace('/', ''), *classes_of(word, forms)))}/"
        )

    def changes(self, words: list[str]) -> Iterator[Change]:
        lower = [word.lower() for word in words]
        encoded = [" /START/", *map(self._encoded, lower), " /END/STOP/BREAK/"]
        for at, word in enumerate(lower):
            for old, new, pattern, rule in self._by_first_word.get(word, ()):
                end = at + len(old)
                if lower[at:end] == old:
                    before, after = _compiled(pattern)
                    left, right = encoded[max(at - 9, 0) : at + 1], encoded[end + 1 : end + 15]
                    if after.match("".join(right)) and before.match("".join(left)):
                        yield from _change(rule, words, at, old, new)


@cache
def _compiled(pattern: str) -> tuple[regex.Pattern[str], regex.Pattern[str]]:
    """What comes before the phrase is matched backwards from it."""
    before, after = ("".join(map(_translated, side.split())) for side in pattern.split("_"))
    return regex.compile(before, regex.REVERSE), regex.compile(after)


def _translated(element: str) -> str:
    if element in _GROUPING:
        return _GROUPING[element]
    parts = _ELEMENT.fullmatch(element)
    assert parts
    negated, choices, repeat = parts.groups("")
    word = rf" \S*?/(?:{'|'.join(map(re.escape, choices.split('|')))})/\S*(?!\S)"
    return f"(?!{word})" if negated else f"(?:{word}){repeat}"


def _change(
    rule: PhraseRule, words: list[str], at: int, old: list[str], phrase: str
) -> Iterator[Change]:
    """Only the words that differ, and none of a name such as "Le Mans"."""
    new = phrase.split()
    head = Prefix.similarity(old, new)
    tail = Postfix.similarity(old[head:], new[head:])
    start, end, new = at + head, at + len(old) - tail, new[head : len(new) - tail]
    if not any(word[0].isupper() and word[:2] != "I'" for word in words[max(start, 1) : end]):
        if new and start < end:
            new[0] = cased_like(words[start], new[0])
        reason = rule.reason.format(new=phrase)
        yield Change(start, end, tuple(new), rule.kind, reason, rule=rule.name)
