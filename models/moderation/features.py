"""Cuts a text into words, and each word into hashed features that both scripts share."""

import re
from collections.abc import Sequence
from functools import lru_cache
from zlib import crc32

import numpy as np
import regex

from nivaradi.models.hashing import Indexes, ngram_buckets, starts_of
from nivaradi.models.moderation.letters import DIGITS, LETTER, UNSEEN, plain
from nivaradi.models.romanize import romanize

WORD = regex.compile(
    r"(?V1)[A-Za-z]{2,}+(?=[ ,?]|$)"  # Most words, found early for speed.
    r"|(?:https?://|www\.)\S++|<[@#][!&]?\d++>"
    r"|(?:[A-Za-z][ ._-]){3,30}[A-Za-z]\b"  # s p e l t out
    rf"|{LETTER}++(?:(?:{UNSEEN}|[*#'’!])++{LETTER}++)*+\**+"
    r"|[\p{Extended_Pictographic}\"“”?!£%]|\.(?=\s)"
)

_STAND_INS = re.compile(
    r"(?P<url>(?:https?://(?:www\.)?|www\.)(?P<host>[^/]*)|URL$)|(?P<user><?@.{3})|(?P<phone>\d{7})|(?P<number>\d+$)"
)
_DISGUISED = re.compile(r"[a-z][\d@$!]+[a-z]|^[@$][a-z$]|[a-z]\$")
_SEPARATORS = re.compile("[ ._'’-]")
_STRETCH = re.compile(r"(.)\1{2,}")
_UNSOUNDED = re.compile(r"(?<=[^aeiou])h|(.)(?=\1)|(?<=[aeou])y(?=i|$)")
_MERGED_SOUNDS = str.maketrans("ve", "wa")
_QUOTES = str.maketrans("“”", '""')
_LONGEST_WORD = 40
_SHORTEST_NGRAM, _LONGEST_NGRAM = 3, 5


# Each new word of a batch is asked for by both the abuse and the spam model.
@lru_cache(8192)
def forms(word: str) -> tuple[str, str]:
    """A word's spelling, and a rough sound that is the same in Sinhala script and Latin letters."""
    if stand_in := _STAND_INS.match(word):
        kind = f"<{stand_in.lastgroup}>"
        return kind, (stand_in["host"] or kind).lower()
    spelling = plain(_STRETCH.sub(r"\1\1", word))[:_LONGEST_WORD]
    if not spelling.isalpha():
        spelling = _SEPARATORS.sub("", spelling).translate(_QUOTES)
        if _DISGUISED.search(spelling):
            spelling = spelling.translate(DIGITS).replace("1", "i")
    latin = spelling if spelling.isascii() else romanize(spelling)
    return spelling, _UNSOUNDED.sub("", latin.translate(_MERGED_SOUNDS)).upper()


def features(words: Sequence[str], bits: int) -> tuple[Indexes, Indexes]:
    """The buckets of all the words in one array, and where each word's begin. None has none."""
    both = [form for word in words for form in forms(word[: 5 * _LONGEST_WORD])]
    buckets, starts = ngram_buckets(both, _LONGEST_NGRAM, bits)
    buckets = buckets[:, _SHORTEST_NGRAM - 2 :]
    # The first column, pairs of letters, gives its place to the whole word.
    buckets[:, 0] = 0
    buckets[starts, 0] = [1 + crc32(form.encode(errors="replace")) % (2**bits - 1) for form in both]
    counts = np.add.reduceat(np.count_nonzero(buckets, axis=1), starts[::2])
    return buckets[buckets > 0], starts_of(counts)
