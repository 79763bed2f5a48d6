"""Tokenization for the English models, and carrying a word's case over to its correction."""

from collections.abc import Iterable

import regex

_CLITIC = r"(?i:n't|'(?:s|re|ve|ll|d|m))\b"
_WORD = (
    r"(?:\p{L}\.){2,}+|\w++(?:(?:['’-]|(?<=\d)[.,:](?=\d))\w++%s)*+"
    # A slipped apostrophe, as in "doesnt'", belongs to its word.
    r"(?:(?<=(?:[sd]|\b(?:do|wo|ca|are|were|have))nt)'(?!\w))?"
    r"|\.{2,}+|-{2,}+|[!?]++|\S"
)
WORD = regex.compile(_WORD % "")
"""Contractions, hyphenated compounds and dotted abbreviations are one word each."""
TOKENIZED_WORD = regex.compile(_WORD % rf"| {_CLITIC}|(?<=\p{{L}}) - \p{{L}}++")
"""The same words in benchmark-style text, which has "do n't" and "well - known"."""
PLAIN_WORD = regex.compile(r"[a-z]+(?:'[a-z]+)?")
"""What a spelling model can list."""
STAND_IN = "<mask>"
"""Takes the place of a link, a piece of code or a mention: some word that fits."""
CLOSING = frozenset(".,!?;:)%]")
"""Marks that have no space before them."""

_BEFORE_CLITIC = regex.compile(rf"(?<=\w)(?={_CLITIC})")


def split(text: str) -> list[str]:
    return [word.replace("’", "'") for word in WORD.findall(text)]


def join(words: Iterable[str]) -> str:
    return "".join(word if word[0] in CLOSING else f" {word}" for word in words).lstrip()


def from_tokens(tokens: Iterable[str]) -> list[str]:
    return [word.replace(" ", "") for word in TOKENIZED_WORD.findall(" ".join(tokens))]


def as_tokens(words: Iterable[str]) -> list[str]:
    return _BEFORE_CLITIC.sub(" ", " ".join(words)).split()


def capitalized(word: str) -> str:
    return word[:1].upper() + word[1:]


def cased_like(model: str, word: str) -> str:
    if len(model) > 1 and model.isupper():
        return word.upper()
    return capitalized(word) if model[:1].isupper() else word
