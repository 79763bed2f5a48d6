"""Cuts training text into the tokens that the converter is given."""

import re
import sys
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from nivaradi.models.normalization.characters import BUILT_VOWELS
from nivaradi.models.singlish.script import HAL, JOINER
from nivaradi.models.singlish.symbols import COMMA, NUMBER, STOP

Text = Sequence[Sequence[str]]
"""Lines of tokens."""

_TOKEN = re.compile(
    r"[\u0d80-\u0dff][\u0d80-\u0dff\u200d]*"
    r"|\d+(?:[.,:/]\d+)*(?![a-zA-Z\d])"
    r"|[a-zA-Z\d]+(?:'[a-zA-Z]+)*"
    r"|,+|[.!?\u2600-\u27bf\U0001f000-\U0001faff]+"
)
_LOOK_ALIKES = BUILT_VOWELS | {"ේා": "ෝ"}
_SLIP = re.compile(
    "|".join([*_LOOK_ALIKES, f"{JOINER}(?:(?<![^ර]{HAL}{JOINER})|(?![යර]))", "\u200c"])
)


def tokens(line: str) -> list[str]:
    """Words as written, and a symbol for each number, comma and stop."""
    line = _SLIP.sub(lambda slip: _LOOK_ALIKES.get(slip[0], ""), unicodedata.normalize("NFC", line))
    return [
        sys.intern(token) if token[0].isalpha() else _symbol(token)
        for token in _TOKEN.findall(line)
    ]


def _symbol(token: str) -> str:
    if token[-1].isalpha() or (token.isalnum() and not token.isdigit()):
        return token
    return NUMBER if token[0].isdigit() else COMMA if token[0] == "," else STOP


def sentences(lines: Iterable[Iterable[str]]) -> Iterator[list[str]]:
    """The stretches between stops."""
    for line in lines:
        sentence: list[str] = []
        for token in (*line, STOP):
            if token != STOP:
                sentence.append(token)
            elif sentence:
                yield sentence
                sentence = []
