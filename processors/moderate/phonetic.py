"""Phonetic keys, like Soundex, that the spellings of a word share in Sinhala and Latin script."""

import re
from itertools import product

from nivaradi.models.romanize import TypingStyle, romanize
from nivaradi.models.singlish.script import is_sinhala

EXACT, SOUND, LOAN = "=", "~", "+"
"""A key's first character says how loosely it matches."""

# Letters and vowel lengths that Sinhala writers often confuse. An inner ා changes the word.
_CONFUSED = str.maketrans("ණළෂඳඬඟඹීූේෝඊඌඒඕ", "නලශදඩගබිුෙොඉඋඑඔ")
_STYLES = [
    TypingStyle(open_e, half_nasals=nasals) for open_e, nasals in product("ae", (False, True))
]
_ASPIRATE = re.compile("(?<=[kgtdpbs])h")
_LONG_VOWEL = re.compile(r"([aeiou])\1+")
_FINAL_YI = re.compile("(?<=[aeou])yi?$")
_SHORTEST_LOAN = 4


def has_sinhala(word: str) -> bool:
    return not word.isascii() and any(map(is_sinhala, word))


def keys_of(word: str) -> set[str]:
    """`word` is in plain lower case. A `*` in it stays in each key."""
    if has_sinhala(word):
        keys = {SOUND + _sound(romanize(word, style)) for style in _STYLES}
        loan = LOAN + romanize(word, TypingStyle("a"))
        return keys | {loan, EXACT + word.translate(_CONFUSED).removesuffix("ා")}
    variants = {word, word.replace("ee", "i").replace("oo", "u")}
    variants |= {word.replace("ae", vowel) for vowel in "ae"}
    return {EXACT + word} | {SOUND + _sound(variant) for variant in variants}


def english_keys_of(word: str) -> set[str]:
    """An English entry matches only itself, and its loan in Sinhala script: `scam`, ස්කෑම්."""
    loan = re.sub("ck|c(?![hei])|q", "k", word).replace("x", "ks").replace("v", "w")
    return {EXACT + word, LOAN + loan} if len(word) >= _SHORTEST_LOAN else {EXACT + word}


def without_vowels(key: str) -> set[str]:
    """The sound key with any of its `a`s left out: `pkya` for `pakaya`."""
    parts = re.split("(?<=[^aeiou~*])a(?![aeiou])", key)
    if not key.startswith(SOUND) or len(re.findall("[^aeiou~*]", key)) < 3 or len(parts) > 7:
        return set()
    choices = product(("a", ""), repeat=len(parts) - 1)
    return {"".join(a + b for a, b in zip(parts, (*kept, ""), strict=True)) for kept in choices}


def _sound(word: str) -> str:
    short = _LONG_VOWEL.sub(r"\1", _ASPIRATE.sub("", word.replace("v", "w")))
    return _FINAL_YI.sub("i", short)
