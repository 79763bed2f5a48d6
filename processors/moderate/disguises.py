"""Finds the words of a text as a reader sees them, through spacing, marks and look-alikes."""

from collections.abc import Iterator
from itertools import groupby, product
from typing import NamedTuple

import regex

from nivaradi.models.moderation.letters import DIGITS, LETTER, NOISE, UNSEEN, plain

_PIECE = regex.compile(
    rf"(?V1){LETTER}++(?:(?:{UNSEEN}|[*#])++{LETTER}++)*+(?:\+\+|#(?!\w))?"
    r"|\p{Extended_Pictographic}"
)
_ONE_LETTER = regex.compile(r"[\p{L}\p{N}@$\p{So}]\p{M}*")
_STRETCH = regex.compile(r"(\p{L})\1{2,}")
_MODEL_NUMBER = regex.compile(r"[A-Z]\d+|\d+[A-Za-z]|\P{L}+")
_SENTENCE_BREAK = regex.compile(r"[.!?]\s|\n")

_ONE_LETTER_WORDS = ("a", "i", "u")
_MOST_STRETCHES = 4
_LONGEST_WORD = 200


class Word(NamedTuple):
    start: int
    end: int
    text: str
    """As typed, less any spacing between its letters."""
    parts: tuple[str, ...] = ()
    """The pieces that punctuation parted, if they may be words in their own right."""


def pieces(text: str) -> list[Word]:
    return [Word(*match.span(), match[0]) for match in _PIECE.finditer(text)]


def joined_words(text: str, found: list[Word]) -> Iterator[Word]:
    """Words that were typed in pieces: `s c a m`, `s.c.a.m`, `sc.am` and `sh!t`."""
    spelt: list[Word] = []
    chunk: list[Word] = []
    for piece in [*found, Word(len(text) + 9, 0, "")]:
        is_letter = bool(_ONE_LETTER.fullmatch(piece.text))
        if spelt and (not is_letter or piece.start - spelt[-1].end > 3):
            yield from _spelt_out(text, spelt)
            spelt = []
        if chunk and text[chunk[-1].end : piece.start] not in tuple(".-_,/|!·"):
            if len(chunk) > 1:
                typed = text[chunk[0].start : chunk[-1].end]
                parts = tuple(part.text for part in chunk)
                yield Word(chunk[0].start, chunk[-1].end, regex.sub("[-._,/|·]", "", typed), parts)
            chunk = []
        chunk.append(piece)
        spelt += [piece] if is_letter else []


def _spelt_out(text: str, letters: list[Word]) -> Iterator[Word]:
    """A whole run of letters is a word, and so is each stretch of it that is evenly spaced."""
    runs = [letters]
    gaps = range(len(letters) - 1)
    for _, even in groupby(gaps, lambda at: text[letters[at].end : letters[at + 1].start]):
        alike = list(even)
        if 1 < len(alike) < len(gaps):
            runs.append(letters[alike[0] : alike[-1] + 2])
    for run in runs:
        # In `a s c a m` the first letter is a word of its own. In `c l a s s` none is.
        firsts = (0, 1) if run[0].text.lower() in _ONE_LETTER_WORDS else (0,)
        lasts = (None, -1) if run[-1].text.lower() in _ONE_LETTER_WORDS else (None,)
        for first, last in product(firsts, lasts):
            if len(word := run[first:last]) > 1:
                yield Word(word[0].start, word[-1].end, "".join(letter.text for letter in word))


def are_adjacent(text: str, end: int, start: int) -> bool:
    """Whether two words, one after the other, may belong to one phrase."""
    return not _SENTENCE_BREAK.search(text, end, start)


def unmasked(word: str) -> set[str]:
    """Every word that `word` may be a disguise of, itself included."""
    if len(word) > _LONGEST_WORD:
        word = _STRETCH.sub(r"\1\1\1", NOISE.sub("", word))[:_LONGEST_WORD]
    literal = plain(word)
    bare = literal.replace("*", "").replace("#", "").rstrip("+")
    forms = {literal, bare, bare.strip("@$€0123456789") or bare}
    if not _MODEL_NUMBER.fullmatch(word):
        forms |= {bare.translate(DIGITS).replace("1", letter) for letter in "il"}
    if "I" in word[1:] and not word.isupper():
        forms.add(plain(word[0] + word[1:].replace("I", "l")))
    return {short for form in forms for short in _unstretched(form)}


def _unstretched(word: str) -> Iterator[str]:
    parts = _STRETCH.split(word, _MOST_STRETCHES)
    yield word
    for runs in product(*((letter, letter * 2) for letter in parts[1::2])):
        yield "".join(a + b for a, b in zip(parts[::2], (*runs, ""), strict=True))
