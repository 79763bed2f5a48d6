"""Finds the frequent words at edit distance one from a typed word, by symmetric deletion."""

from collections.abc import Iterable, Iterator

from marisa_trie import Trie
from rapidfuzz.distance import OSA

_SHORTEST = 4
_VOWELS = frozenset("aeiou")
_KEYS = {
    letter: (row, column + row / 2)
    for row, letters in enumerate(["qwertyuiop", "asdfghjkl", "zxcvbnm"])
    for column, letter in enumerate(letters)
}


def build_index(words: Iterable[str]) -> Trie:
    return Trie([f"{variant}\t{word}" for word in words for variant in _deletions(word)])


def neighbours(typed: str, index: Trie) -> Iterator[tuple[str, str]]:
    """Yield each word that may have been meant, and the kind of typo."""
    if len(typed) < _SHORTEST or not typed.isalpha():
        return
    rows = (row for variant in _deletions(typed) for row in index.keys(variant + "\t"))
    for meant in sorted({row.partition("\t")[2] for row in rows}):
        if OSA.distance(typed, meant) == 1:
            yield meant, _kind_of_typo(typed, meant)


def _deletions(word: str) -> set[str]:
    return {word[:cut] + word[cut + 1 :] for cut in range(len(word) + 1)}


def _kind_of_typo(typed: str, meant: str) -> str:
    at = next(i for i, (a, b) in enumerate(zip(typed + " ", meant + " ", strict=False)) if a != b)
    if len(typed) != len(meant):
        longer = max(typed, meant, key=len)
        if at and longer[at] == longer[at - 1]:
            return "letter doubled" if longer is typed else "letter not doubled"
        kind = "vowel" if longer[at] in _VOWELS else "consonant"
        return f"{kind} added" if longer is typed else f"{kind} left out"
    if typed[at + 1 :] != meant[at + 1 :]:
        return "letters swapped"
    if {typed[at], meant[at]} <= _VOWELS:
        return "wrong vowel"
    (row, column), (other_row, other_column) = (_KEYS.get(w[at], (9, 9)) for w in (typed, meant))
    is_near = abs(row - other_row) <= 1 and abs(column - other_column) <= 1
    return "next key" if is_near else "wrong letter"
