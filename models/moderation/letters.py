"""Folds case, accents, invisible characters and homoglyphs (the confusables of Unicode TS #39)."""

import unicodedata
from functools import cache
from string import ascii_lowercase

import regex

LETTER = r"[\p{L}\p{M}\p{N}@$€Ⓐ-ⓩ🄰-🅉🅐-🅩🅰-🆉\p{Regional_Indicator}--\p{Default_Ignorable_Code_Point}]"
"""For patterns with the `(?V1)` flag."""
INVISIBLE = r"[\p{Cf}\p{Default_Ignorable_Code_Point}\x00-\x08]|\|\||~~|__|`"
"""Characters that show as nothing, and chat markup that can split a word."""
# Accents go, but the vowel signs of Sinhala and other scripts are letters.
NOISE = regex.compile(rf"{INVISIBLE}|\p{{Script=Inherited}}")
LEETSPEAK = str.maketrans("0345789@$€!", "oeastbgasei")

# Unicode lists ං as a look-alike of `o`, but here Sinhala and Tamil are meant as they are typed.
_FOREIGN_LETTER = regex.compile(r"(?V1)[[\p{L}\p{N}]--[\p{ASCII}\p{Sinhala}\p{Tamil}]]")
# The confusables leave out most small capitals and boxed letters, whose names give the letter.
_STYLED_NAME = regex.compile(r"(?:LATIN (?:\w+ )?LETTER(?: SMALL CAPITAL)?|SYMBOL LETTER) (\w)\b")
_STYLED_BLOCKS = (range(0xC0, 0x2B0), range(0x1D00, 0x1D80), range(0xA730, 0xA7B0))
_BOXED_BLOCK = range(0x1F150, 0x1F200)
# Unicode pairs these with a barred `c` and with `i`, but people type them for `e` and `l`.
_AS_TYPED = {"ε": "e", "є": "e", "ӏ": "l"}


def plain(word: str) -> str:
    """Lower case, with no accents, invisible characters or look-alike letters."""
    if word.isascii():
        return word.lower() if word.isalnum() else NOISE.sub("", word).lower()
    # Before NFKD too, which would turn the lunate sigma ϲ into a letter that looks like no `c`.
    bare = NOISE.sub("", unicodedata.normalize("NFKD", word.translate(_homoglyphs())))
    return unicodedata.normalize("NFC", bare.translate(_homoglyphs()).casefold())


@cache
def _homoglyphs() -> dict[int, str]:
    """For `str.translate`: the ASCII letter that a character looks like."""
    from confusable_homoglyphs.confusables import confusables_data  # type: ignore[import-untyped]

    letters = {
        chr(code): name[1].lower()
        for block in (*_STYLED_BLOCKS, _BOXED_BLOCK)
        for code in block
        if (name := _STYLED_NAME.search(unicodedata.name(chr(code), "")))
    }
    latin = dict(zip(ascii_lowercase, ascii_lowercase, strict=True)) | letters
    for prototype, glyphs in confusables_data.items():
        if letter := latin.get(NOISE.sub("", prototype).lower()):
            for glyph in (NOISE.sub("", glyph["c"]) for glyph in glyphs):
                if _FOREIGN_LETTER.fullmatch(glyph) and not _decomposes_to_ascii(glyph):
                    # Unicode gives `l` as the prototype of every capital I.
                    letters.setdefault(glyph, "i" if letter == "l" and glyph.isupper() else letter)
    other_case = {glyph.swapcase(): letter for glyph, letter in letters.items()}
    return {
        ord(glyph): letter
        for glyph, letter in (other_case | letters | _AS_TYPED).items()
        if len(glyph) == 1 and not glyph.isascii()
    }


def _decomposes_to_ascii(glyph: str) -> bool:
    return unicodedata.normalize("NFKD", glyph).isascii()
