"""Learns which words are acronyms: people put those in capitals even when they are not shouting."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import regex

_FILE = "acronyms.txt"
_WORD = regex.compile(r"[\p{L}\p{N}]+")
_LETTERS = range(2, 7)
_LEAST_USES = 2
_LEAST_SHARE = 0.15
"""Of all the word's uses. An ordinary word stands alone in capitals under once in a hundred."""


def find_acronyms(lines: Iterable[str]) -> list[str]:
    uses: Counter[str] = Counter()
    alone_in_capitals: Counter[str] = Counter()
    for line in lines:
        words = _WORD.findall(line)
        uses.update(map(str.upper, words))
        if len(words) > 2 and not line.islower():
            for before, word, after in zip(["", *words], words, [*words[1:], ""], strict=False):
                if word.isupper() and not (before.isupper() or after.isupper()):
                    alone_in_capitals[word] += 1
    return sorted(
        word
        for word, count in alone_in_capitals.items()
        if word.isascii() and word.isalpha() and len(word) in _LETTERS
        if count >= max(_LEAST_USES, _LEAST_SHARE * uses[word])
    )


def save_acronyms(folder: Path, acronyms: Iterable[str]) -> None:
    (folder / _FILE).write_bytes("".join(f"{word}\n" for word in acronyms).encode())


def load_acronyms(folder: Path) -> frozenset[str]:
    """A model that 0.1.0 trained has none."""
    path = folder / _FILE
    return frozenset(path.read_text(encoding="utf-8").split() if path.exists() else ())
