"""The tokenizer: words, punctuation and protected spans. Spacing belongs to no token."""

from collections.abc import Iterable

import regex
from msgspec import Struct

from nivaradi.processors.message import Span

LATIN = "latin"
"""A word in Latin letters, with any digits and inner apostrophes: `mama`, `4to`, `don't`."""
SINHALA = "sinhala"
"""A word in Sinhala script, with its joiners."""
FOREIGN = "foreign"
"""A word in any other script."""
SYMBOL = "symbol"
"""One character of punctuation, or any other that is neither a letter nor a space."""
WORD_KINDS = frozenset({LATIN, SINHALA, FOREIGN})

_TOKEN = regex.compile(
    rf"(?P<{LATIN}>[\p{{Latin}}0-9][\p{{Latin}}0-9\u0300-\u036F]*+(?:['’]\p{{Latin}}++)*+)"
    rf"|(?P<{SINHALA}>[\u0D80-\u0DFF][\u0D80-\u0DFF\u200C\u200D]*+)"
    rf"|(?P<{FOREIGN}>(?:(?![\p{{Latin}}\u0D80-\u0DFF])[\p{{L}}\p{{M}}])++)"
    rf"|(?P<{SYMBOL}>\S)"
)


class Token(Struct, frozen=True, gc=False):
    """A word, a symbol or a protected span, with its offsets in the draft's text."""

    start: int
    end: int
    text: str
    kind: str
    """One of the four kinds above or, for a protected span, the kind of that span."""


def tokenize(text: str, protected: Iterable[Span]) -> list[Token]:
    tokens = []
    cursor = 0
    for span in protected:
        tokens += _scan(text, cursor, span.start)
        tokens.append(Token(span.start, span.end, text[span.start : span.end], span.kind))
        cursor = span.end
    return tokens + _scan(text, cursor, len(text))


def _scan(text: str, start: int, end: int) -> list[Token]:
    return [
        Token(match.start(), match.end(), match[0], str(match.lastgroup))
        for match in _TOKEN.finditer(text, start, end)
    ]
