"""A rule exchanges one phrase for another, where the words around it fit a pattern."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import regex
from rapidfuzz.distance import Postfix, Prefix

from nivaradi.models.spelling.words import cased_like
from nivaradi.processors.correct.passage import Change


@dataclass
class Rule:
    pattern: str
    """Over lower-case words parted by spaces, with `%s` where the phrase stands."""
    cures: dict[str, str]
    kind: str
    reason: str

    @cached_property
    def at_the_phrase(self) -> regex.Pattern[str]:
        before, after = self.pattern.split("%s")
        return regex.compile(rf"(?<=(?<!\S){before})({'|'.join(self.cures)}){after}(?!\S)")


class Phrasebook:
    """A pattern is tried, and so compiled, only where one of its phrases could begin."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        self._by_first_word: dict[str, list[Rule]] = defaultdict(list)
        for rule in rules:
            for word in {phrase.split()[0] for phrase in rule.cures}:
                self._by_first_word[word].append(rule)

    def changes(self, words: list[str]) -> Iterator[Change]:
        lower = [word.lower() for word in words]
        text, offset = " ".join(lower), 0
        for at, word in enumerate(lower):
            for rule in self._by_first_word.get(word, ()):
                if match := rule.at_the_phrase.match(text, offset):
                    yield from _change(rule, words, at, match[1])
            offset += len(word) + 1


def _change(rule: Rule, words: list[str], at: int, phrase: str) -> Iterator[Change]:
    """Only the words that differ, and none of a name such as "Le Mans"."""
    old, new = phrase.split(), rule.cures[phrase].split()
    head = Prefix.similarity(old, new)
    tail = Postfix.similarity(old[head:], new[head:])
    start, end, new = at + head, at + len(old) - tail, new[head : len(new) - tail]
    if not any(word[0].isupper() and word[:2] != "I'" for word in words[max(start, 1) : end]):
        if new and start < end:
            new[0] = cased_like(words[start], new[0])
        yield Change(start, end, tuple(new), rule.kind, rule.reason.format(new=rule.cures[phrase]))
