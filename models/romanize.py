"""Romanizes Sinhala script by rule, in the many ways that people type it."""

import re
from dataclasses import dataclass
from functools import cache
from random import Random


def _table(entries: str) -> dict[str, str]:
    return dict(entry.split(":") for entry in entries.split())


# Capitals stand for the sounds on which typists differ. A `TypingStyle` says how each is typed.
_CONSONANTS = _table(
    "ක:k ඛ:kH ග:g ඝ:gH ඞ:n ඟ:Ng ච:ch ඡ:ch ජ:j ඣ:jH ඤ:kn ඥ:gn ඦ:Nj ට:t ඨ:tH ඩ:d ඪ:dH ණ:n ඬ:Nd "
    "ත:T ථ:th ද:d ධ:dH න:n ඳ:Nd ප:p ඵ:pH බ:b භ:bH ම:m ඹ:Mb ය:y ර:r ල:l ව:W ශ:S ෂ:S ස:s හ:h ළ:l ෆ:f"
)
_VOWELS = _table("අ:a ආ:aA ඇ:Æ ඈ:Æ ඉ:i ඊ:iI උ:u ඌ:uU ඍ:ri එ:e ඒ:eE ඓ:ai ඔ:o ඕ:oO ඖ:au ං:n ඃ:h")
_VOWEL_SIGNS = _table("්: ා:aA ැ:Æ ෑ:Æ ි:i ී:iI ු:u ූ:uU ෘ:ru ෲ:ru ෙ:e ේ:eE ෛ:ai ො:o ෝ:oO ෞ:au")

_WORD = re.compile("[\u0d80-\u0dff][\u0d80-\u0dff\u200c\u200d]*")
_SYLLABLE = re.compile(f"([{''.join(_CONSONANTS)}])([{''.join(_VOWEL_SIGNS)}]?)|(.)")
_INNER_A = re.compile("(?<=[^aeiou])a(?![aeiou])")
_INNER_VOWEL = re.compile("(?<=.)[aeiou]")


@dataclass(frozen=True)
class TypingStyle:
    """How one person types. The defaults are the commonest spelling in chat."""

    open_e: str = "e"
    """ඇ, as in `netha`, `natha` or `naetha`."""
    dental_t: str = "th"
    w: str = "w"
    sh: str = "sh"
    long_vowels: bool = False
    aspirates: bool = False
    half_nasals: bool = False
    """`honda` rather than `hoda`."""
    final_yi: str = "i"
    """`hodai`, `hodayi` or `hoday`."""
    drops_a: float = 0.0
    """The chance that an `a` is left out, as in `krnna`."""
    drops_vowels: float = 0.0
    """The chance that any vowel but a word's first letter is left out."""

    @classmethod
    def sample(cls, random: Random) -> "TypingStyle":
        """A typist picked at random, with habits about as common as they are in comments."""
        return cls(
            open_e=random.choices(["e", "a", "ae"], [46, 50, 4])[0],
            dental_t=random.choices(["th", "t"], [80, 20])[0],
            w=random.choices(["w", "v"], [85, 15])[0],
            sh=random.choices(["sh", "s"], [60, 40])[0],
            long_vowels=random.random() < 0.1,
            aspirates=random.random() < 0.3,
            half_nasals=random.random() < 0.35,
            final_yi=random.choices(["i", "yi", "y"], [85, 10, 5])[0],
            drops_a=random.choices([0, 0.25, 0.7], [70, 18, 12])[0],
            drops_vowels=random.choices([0, 0.6], [96, 4])[0],
        )


def romanize(text: str, style: TypingStyle | None = None, random: Random | None = None) -> str:
    """Rewrite the Sinhala words of `text`. Vowels are dropped only when `random` is given."""
    style = style or TypingStyle()
    letters = _letters(style)

    def spell(match: re.Match[str]) -> str:
        word = _SYLLABLE.sub(_sounds, match[0]).translate(letters)
        if word.endswith(("ayi", "uyi", "oyi", "eyi")):
            word = word[:-2] + style.final_yi
        if random is not None:
            word = _drop(_INNER_A, word, style.drops_a, random)
            word = _drop(_INNER_VOWEL, word, style.drops_vowels, random)
        return word

    return _WORD.sub(spell, text)


def _sounds(syllable: re.Match[str]) -> str:
    if syllable[3]:
        return _VOWELS.get(syllable[3], "")
    return _CONSONANTS[syllable[1]] + _VOWEL_SIGNS.get(syllable[2], "a")


@cache
def _letters(style: TypingStyle) -> dict[int, str]:
    optional = "AEIOU" * style.long_vowels + "H" * style.aspirates + "MN" * style.half_nasals
    typed = {sound: sound.lower() if sound in optional else "" for sound in "AEIOUHMN"}
    typed |= {"Æ": style.open_e, "T": style.dental_t, "W": style.w, "S": style.sh}
    return {ord(sound): letters for sound, letters in typed.items()}


def _drop(vowel: re.Pattern[str], word: str, chance: float, random: Random) -> str:
    if not chance:
        return word
    return vowel.sub(lambda match: "" if random.random() < chance else match[0], word)
