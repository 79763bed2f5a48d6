"""Matches a word against thousands of wildcard patterns at once, in time that hardly grows."""

import re
from collections import defaultdict
from collections.abc import Iterable

_STARS = re.compile(r"\*+")


class WildcardIndex:
    """Patterns in which `*` stands for any letters, run together as one nondeterministic automaton.

    Its states are the patterns' prefixes, so a word visits only those that it matches.
    """

    def __init__(self, patterns: Iterable[tuple[str, str]]) -> None:
        """Each pattern comes with the value that `match` gives for it."""
        self._values: dict[str, list[str]] = defaultdict(list)
        for pattern, value in patterns:
            self._values[_STARS.sub("*", pattern)].append(value)
        self._prefixes = {key[:end] for key in self._values for end in range(1, len(key) + 1)}

    def match(self, word: str) -> list[str]:
        prefixes = self._prefixes
        # A state that ends in a star stays active, whatever follows.
        active, starred = [""], {"*"} & prefixes
        for letter in word:
            active = [state for last in (*active, *starred) if (state := last + letter) in prefixes]
            starred.update(state + "*" for state in active if state + "*" in prefixes)
            if not active and not starred:
                return []
        return [value for state in (*active, *starred) for value in self._values.get(state, ())]


class CensoredIndex:
    """Finds the words that fit one with hidden letters, such as `f*ck`."""

    def __init__(self, words: Iterable[str]) -> None:
        self._having: dict[tuple[int, int, str], set[str]] = defaultdict(set)
        for word in words:
            for at, letter in enumerate(word):
                self._having[len(word), at, letter].add(word)

    def match(self, censored: str) -> set[str]:
        """`*` and `#` each hide one letter."""
        shown = [(len(censored), at, c) for at, c in enumerate(censored) if c not in "*#"]
        return set.intersection(*sorted((self._having.get(key, set()) for key in shown), key=len))
