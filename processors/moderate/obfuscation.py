"""Undoes the obfuscation of words: spacing, punctuation, leetspeak, homoglyphs and elongation."""

from collections.abc import Iterator
from itertools import groupby, product
from typing import NamedTuple

import regex

from nivaradi.models.moderation.letters import INVISIBLE, LEETSPEAK, LETTER, NOISE, plain

_PIECE = regex.compile(
    rf"(?V1){LETTER}++(?:(?:{INVISIBLE}|[*#])++{LETTER}++)*+(?:\+\+|#(?!\w))?"
    r"|\p{Extended_Pictographic}"
)
_ONE_LETTER = regex.compile(r"[\p{L}\p{N}@$\p{So}]\p{M}*")
_ELONGATION = regex.compile(r"(\p{L})\1{2,}")
_MODEL_NUMBER = regex.compile(r"[A-Z]\d+|\d+[A-Za-z]|\P{L}+")
_SENTENCE_BREAK = regex.compile(r"[.!?]\s|\n")

_ONE_LETTER_WORDS = ("a", "i", "u")
_MOST_ELONGATIONS = 4
LONGEST_WORD = 200


class TypedWord(NamedTuple):
    start: int
    end: int
    text: str
    """As typed, less any spacing between its letters."""
    parts: tuple[str, ...] = ()
    """The pieces between its punctuation, if they may be words in their own right."""


def pieces(text: str) -> list[TypedWord]:
    return [TypedWord(*match.span(), match[0]) for match in _PIECE.finditer(text)]


def _joined_words(text: str, found: list[TypedWord]) -> Iterator[TypedWord]:
    """Words that were typed in pieces: `s c a m`, `s.c.a.m`, `sc.am` and `sh!t`."""
    spelt: list[TypedWord] = []
    chunk: list[TypedWord] = []
    for piece in [*found, TypedWord(len(text) + 9, 0, "")]:
        is_letter = bool(_ONE_LETTER.fullmatch(piece.text))
        if spelt and (not is_letter or piece.start - spelt[-1].end > 3):
            yield from _spelt_out(text, spelt)
            spelt = []
        if chunk and text[chunk[-1].end : piece.start] not in tuple(".-_,/|!·"):
            if len(chunk) > 1:
                typed = text[chunk[0].start : chunk[-1].end]
                parts = tuple(part.text for part in chunk)
                yield TypedWord(
                    chunk[0].start, chunk[-1].end, regex.sub("[-._,/|·]", "", typed), parts
                )
            chunk = []
        chunk.append(piece)
        spelt += [piece] if is_letter else []


def _spelt_out(text: str, letters: list[TypedWord]) -> Iterator[TypedWord]:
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
                yield TypedWord(
                    word[0].start, word[-1].end, "".join(letter.text for letter in word)
                )


def candidates(text: str, found: list[TypedWord]) -> list[TypedWord]:
    """The pieces that were `found`, and the words that they make together."""
    words = [*found, *_joined_words(text, found)]
    # Each elongated letter doubles a word's plain forms, so a text full of them gets one guess.
    if len(_ELONGATION.findall(text)) > 2 * _MOST_ELONGATIONS + len(text) // 200:
        return [word._replace(text=_ELONGATION.sub(r"\1", word.text)) for word in words]
    return words


def are_adjacent(text: str, end: int, start: int) -> bool:
    """Whether two words, one after the other, may belong to one phrase."""
    return not _SENTENCE_BREAK.search(text, end, start)


def plain_forms(word: str) -> set[str]:
    """Every word that `word` may be an obfuscation of, itself included."""
    if len(word) > LONGEST_WORD:
        word = _ELONGATION.sub(r"\1\1\1", NOISE.sub("", word))[:LONGEST_WORD]
    literal = plain(word)
    bare = literal.replace("*", "").replace("#", "").rstrip("+")
    forms = {literal, bare, bare.strip("@$€0123456789") or bare}
    if not _MODEL_NUMBER.fullmatch(word):
        forms |= {bare.translate(LEETSPEAK).replace("1", letter) for letter in "il"}
    if "I" in word[1:] and not word.isupper():
        forms.add(plain(word[0] + word[1:].replace("I", "l")))
    return {short for form in forms for short in _shortened(form)}


def _shortened(word: str) -> Iterator[str]:
    parts = _ELONGATION.split(word, _MOST_ELONGATIONS)
    yield word
    for runs in product(*((letter, letter * 2) for letter in parts[1::2])):
        yield "".join(a + b for a, b in zip(parts[::2], (*runs, ""), strict=True))
