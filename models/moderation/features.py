"""Tokenizes a text, and hashes each word's character n-grams as fastText does.

See Bojanowski et al. (2017), "Enriching Word Vectors with Subword Information". The n-grams come
from the spelling, and from a phonetic key that Sinhala script and Latin letters share.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from zlib import crc32

import numpy as np
import regex

from nivaradi.models.hashing import Indexes, ngram_buckets, start_offsets
from nivaradi.models.moderation.letters import INVISIBLE, LEETSPEAK, LETTER, plain
from nivaradi.models.romanize import romanize

_DOMAINS = "com|net|org|lk|info|io|co|ly|gg|app|xyz|top|site|online|shop|club|vip|link|example"
_HOST = r"(?:[A-Za-z\d-]{1,63}+\.){1,5}"
_URL = rf"(?:[Hh]ttps?://|www\.)\S++|{_HOST}(?:[a-z]{{2,12}}/\S*+|(?:{_DOMAINS})\b)"
_USER = rf"<[@#][!&]?\d++>|@\w{{3,}}+|[A-Za-z\d._]{{1,30}}+@{_HOST}[a-z]{{2,}}+"
_PHONE = r"(?:\+\d|0)(?:[ -]?\d){8,12}(?!\d)"
_SYMBOL = r"[\p{Extended_Pictographic}?!£%]"

WORD = regex.compile(
    r"(?V1)[A-Za-z]{2,}+(?=[ ,?]|$)"  # Most words, found early for speed.
    rf"|{_URL}|{_USER}|{_PHONE}"
    r"|(?:[A-Za-z][ ._-]){3,30}[A-Za-z]\b"  # s p e l t out
    rf"|{LETTER}++(?:(?:{INVISIBLE}|[*#'’!])++{LETTER}++)*+\**+"
    rf"|{_SYMBOL}++|[\"“”]++|\.(?=\s)"
)
MOST_WORDS = 80
"""The most that a model reads at once, in training and after."""

# Scams and innocent posts have the same links and numbers, so the models see only their kind.
_PLACEHOLDER = regex.compile(
    rf"(?P<url>{_URL}|URL$)|(?P<user>{_USER})|(?P<phone>{_PHONE}|\d{{7}})|(?P<number>\d+$)"
)
# Models of format 1 were trained on links' hosts, and on fewer kinds of placeholder.
_FORMAT_1_PLACEHOLDER = regex.compile(
    r"(?P<url>(?:https?://(?:www\.)?|www\.)(?P<host>[^/]*)|URL$)"
    r"|(?P<user><?@.{3})|(?P<phone>\d{7})|(?P<number>\d+$)"
)
_SYMBOLS = regex.compile(rf"{_SYMBOL}|[\"“”]")
_AMOUNT = re.compile(r"(?:[$€]|rs|lkr)?\d{2}")
_ZEROS = str.maketrans("123456789", "0" * 9)
_LEET = re.compile(r"[a-z][\d@$!]+[a-z]|^[@$][a-z$]|[a-z]\$")
_SEPARATORS = re.compile("[ ._'’-]")
_ELONGATION = re.compile(r"(.)\1{2,}")
_SILENT = re.compile(r"(?<=[^aeiou])h|(.)(?=\1)|(?<=[aeou])y(?=i|$)")
_MERGED_SOUNDS = str.maketrans("ve", "wa")
_QUOTES = str.maketrans("“”", '""')
_LONGEST_WORD = 40
_SHORTEST_NGRAM, _LONGEST_NGRAM = 3, 5


# The abuse model and the spam model both ask for each new word of a batch.
@lru_cache(8192)
def forms(word: str, format_1: bool = False) -> tuple[str, str]:
    """A word's normalized spelling, and its phonetic key."""
    if not word.isalpha() or word == "URL":
        if placeholder := (_FORMAT_1_PLACEHOLDER if format_1 else _PLACEHOLDER).match(word):
            kind = f"<{placeholder.lastgroup}>"
            return kind, (placeholder.groupdict().get("host") or kind).lower()
        if _SYMBOLS.match(word):
            return (word[0].translate(_QUOTES),) * 2
    spelling = plain(_ELONGATION.sub(r"\1\1", word))[:_LONGEST_WORD]
    if not spelling.isalpha():
        spelling = _SEPARATORS.sub("", spelling)
        if _AMOUNT.match(spelling) and not format_1:
            spelling = spelling.translate(_ZEROS)
        elif _LEET.search(spelling):
            spelling = spelling.translate(LEETSPEAK).replace("1", "i")
    latin = spelling if spelling.isascii() else romanize(spelling)
    return spelling, _SILENT.sub("", latin.translate(_MERGED_SOUNDS)).upper()


def features(words: Sequence[str], bits: int, format_1: bool = False) -> tuple[Indexes, Indexes]:
    """The hash buckets of all the words in one array, and where each word's begin."""
    both = [form for word in words for form in forms(word[: 5 * _LONGEST_WORD], format_1)]
    buckets, starts = ngram_buckets(both, _LONGEST_NGRAM, bits)
    buckets = buckets[:, _SHORTEST_NGRAM - 2 :]
    # The column of bigrams is reused for the whole word, so every word has a feature.
    buckets[:, 0] = 0
    buckets[starts, 0] = [1 + crc32(form.encode(errors="replace")) % (2**bits - 1) for form in both]
    counts = np.add.reduceat(np.count_nonzero(buckets, axis=1), starts[::2])
    return buckets[buckets > 0], start_offsets(counts)
