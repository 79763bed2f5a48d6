"""Sinhala script: its syllables, and what makes a word well formed."""

import re

HAL = "\u0dca"
"""The sign that takes a consonant's vowel away."""
JOINER = "\u200d"

_ROUGH_SOUNDS = {
    "k": "කඛ", "g": "ගඝඟ", "n": "නණඤඥඞං", "c": "චඡ", "j": "ජඣ", "t": "ටඨතථ", "d": "ඩඪඬදධඳ",
    "p": "පඵ", "b": "බභඹ", "m": "ම", "y": "ය", "r": "රෘෲඍ", "l": "ලළ", "w": "වv", "s": "ශෂස",
    "f": "ෆ", "i": "ඉඊිී", "u": "උඌුූ", "e": "එඒඓෙේෛ", "o": "ඔඕඖොෝෞ", "a": "අආඇඈ",
}  # fmt: skip
ROUGHLY = {ord(letter): sound for sound, letters in _ROUGH_SOUNDS.items() for letter in letters}
"""For `str.translate`: the Latin letter nearest to each Sinhala one."""

_VOWEL = "[අ-ඖ]"
_CONSONANT = "[ක-ෆ]"
_VOWEL_SIGN = "[\u0dcf-\u0ddf\u0df2]"

# What people often type only once is one syllable: a doubled consonant, the -iyi of `wadi`,
# and a consonant before the vowel letter of a compound (අත්අඩංගුව).
_SYLLABLE = re.compile(
    rf"(?:({_CONSONANT}){HAL}\1|ද්ධ|ච්ඡ|{_CONSONANT})(?:ියි$|{_VOWEL_SIGN}|{HAL}(?:{JOINER}|{_VOWEL})?)?|."
)
_WELL_FORMED = re.compile(
    rf"(?:{_CONSONANT}{HAL}(?:{JOINER}(?=[යර]))?|(?:{_VOWEL}|{_CONSONANT}{_VOWEL_SIGN}?)[ංඃ]?)+"
)


def is_sinhala(word: str) -> bool:
    return "\u0d80" <= word[:1] <= "\u0dff"


def is_well_formed(word: str) -> bool:
    return _WELL_FORMED.fullmatch(word) is not None


def syllables(word: str) -> list[str]:
    return [match[0] for match in _SYLLABLE.finditer(word)]
