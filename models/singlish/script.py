"""Sinhala script: its syllables, its spelling variants, and what makes a word well formed."""

import re

import regex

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

# Each consonant is written with its inherent a, which the backspace of a vowel sign takes away.
_KEYBOARD_CONSONANTS = {
    "k": "කඛ", "g": "ගඝ", "ng": "ඟ", "n": "නණඞ", "kn": "ඤ", "gn": "ඥ", "ch": "චඡ", "j": "ජඣඦ",
    "t": "ටඨ", "th": "තථ", "d": "ඩඪ", "dh": "දධ", "nd": "ඬ", "ndh": "ඳ", "p": "පඵ", "b": "බභ",
    "mb": "ඹ", "m": "ම", "y": "ය", "r": "ර", "l": "ලළ", "w": "ව", "sh": "ශෂ", "s": "ස", "h": "හ",
    "f": "ෆ",
}  # fmt: skip
_KEYBOARD_VOWELS = {
    "a": "අ", "aa": "ආා", "ae": "ඇැ", "aee": "ඈෑ", "i": "ඉි", "ii": "ඊී", "u": "උු", "uu": "ඌූ",
    "e": "එෙ", "ee": "ඒේ", "o": "ඔො", "oo": "ඕෝ", "ai": "ඓෛ", "au": "ඖෞ", "ru": "ඍෘ",
}  # fmt: skip
_KEYBOARD = str.maketrans(
    {letter: f"{keys}a" for keys, letters in _KEYBOARD_CONSONANTS.items() for letter in letters}
    | {sign: f"\b{keys}" for keys, letters in _KEYBOARD_VOWELS.items() for sign in letters[1:]}
    | {letters[0]: keys for keys, letters in _KEYBOARD_VOWELS.items()}
    | {HAL: "\b", JOINER: "", "ං": "n", "ඃ": "h", "ෲ": "\bruu"}
)
_VARIANT_LETTERS = str.maketrans("ණළඳඹඬඟෂේෝීූ", "නලදබඩගශෙොිු", JOINER)
_NOT_LETTERS = regex.compile(r"[^\p{L}\p{N}\u0d80-\u0dff]")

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
    """Whether it starts in Sinhala script."""
    return "\u0d80" <= word[:1] <= "\u0dff"


def is_well_formed(word: str) -> bool:
    return _WELL_FORMED.fullmatch(word) is not None


def keyboard_spelling(text: str) -> str:
    """Sinhala in the Latin letters that a transliterating keyboard wants: ගෑවා as `gaeewaa`."""
    return text.translate(_KEYBOARD).replace("a\b", "").replace("\b", "")


def fold(text: str) -> str:
    """Without case, spaces and punctuation, and with accepted spelling variants made equal."""
    return fold_letters(_NOT_LETTERS.sub("", text.lower()))


def fold_letters(text: str) -> str:
    return text.translate(_VARIANT_LETTERS).replace("ං", "න්").replace("වා", "ව").replace("ලා", "ල")


def syllables(word: str) -> list[str]:
    return [match[0] for match in _SYLLABLE.finditer(word)]
