"""Tokenizes training text into the tokens that the converter is given."""

import re
import sys
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from nivaradi.models.normalization.characters import BUILT_VOWELS
from nivaradi.models.singlish.script import HAL, JOINER
from nivaradi.models.singlish.symbols import COMMA, LATIN, NUMBER, QUESTION, STOP, STOPS

Text = Sequence[Sequence[str]]
"""Lines of tokens."""
Pairs = Counter[tuple[str, str]]
"""Counts of (a key as typed, the words that it stood for)."""

_ADDRESS = re.compile(
    r"(?:https?://|www\.|@|#)\S+|\b[\w.]{1,64}(?:@\S+|\.(?:com|lk)\b\S*)", re.ASCII
)
_TOKEN = re.compile(
    f"{LATIN}|"
    r"[\u0d80-\u0dff][\u0d80-\u0dff\u200d]*"
    r"|\d+(?:[.,:/]\d+)*(?![a-zA-Z\d])"
    r"|[a-zA-Z\d]+(?:'[a-zA-Z]+)*"
    r"|,+|[.!?\u2600-\u27bf\U0001f000-\U0001faff]+"
)
_LOOK_ALIKES = BUILT_VOWELS | {"ේා": "ෝ"}
_TYPO = re.compile(
    "|".join([*_LOOK_ALIKES, f"{JOINER}(?:(?<![^ර]{HAL}{JOINER})|(?![යර]))", "\u200c"])
)


def tokens(line: str) -> list[str]:
    """Words as written, and a symbol for each number, comma and stop."""
    line = _TYPO.sub(lambda typo: _LOOK_ALIKES.get(typo[0], ""), unicodedata.normalize("NFC", line))
    return [
        sys.intern(token) if token[0].isalpha() else _symbol(token)
        for token in _TOKEN.findall(_ADDRESS.sub(f" {LATIN} ", line))
    ]


def _symbol(token: str) -> str:
    if token == LATIN or token[-1].isalpha() or (token.isalnum() and not token.isdigit()):
        return token
    if "?" in token:
        return QUESTION
    return NUMBER if token[0].isdigit() else COMMA if token[0] == "," else STOP


def sentences(lines: Iterable[Iterable[str]]) -> Iterator[list[str]]:
    """The stretches between stops."""
    for line in lines:
        sentence: list[str] = []
        for token in (*line, STOP):
            if token not in STOPS:
                sentence.append(token)
            elif sentence:
                yield sentence
                sentence = []
