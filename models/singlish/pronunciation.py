"""Writes an English word in Sinhala letters, as it sounds in Sri Lankan English: ඔෆිස්.

Training converts the words of the CMU Pronouncing Dictionary. For any other word, letter-to-sound
rules guess the phonemes first.
"""

import re
from collections.abc import Sequence

from nivaradi.models.singlish.script import HAL, JOINER


def _table(entries: str) -> dict[str, str]:
    return dict(entry.split(":") for entry in entries.split())


_CONSONANTS = _table(
    "B:බ CH:ච D:ඩ DH:ද F:ෆ G:ග HH:හ JH:ජ K:ක L:ල M:ම N:න NG:න P:ප R:ර S:ස SH:ෂ T:ට TH:ත V:ව "
    "W:ව Y:ය Z:ස ZH:ෂ"
)
_VOWELS = _table(
    "AA:ආ AE:ඇ AH:අ AO:ඕ AW:අවු AY:අයි EH:එ ER:අ EY:ඒ IH:ඉ IY:ඊ OW:ඕ OY:ඔයි UH:උ UW:ඌ O:ඔ AEE:ඈ"
)
_SIGNS = dict(zip("අආඇඈඉඊඋඌඑඒඔඕ", ["", *"ාැෑිීුූෙේොෝ"], strict=True))
_WRITTEN_VOWEL = re.compile("(?<!q)[aeiou]+|(?<=qu)[aeiou]+|(?<=[^aeiou])y(?![aeiou])")
_CONSONANT = "[ක-ෆ]"
_RESPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (f"(?<=[ාෝආඕ])ර{HAL}(?={_CONSONANT})", ""),  # card
        (f"(?<=[ෙඑ])ර{HAL}$", f"යාර{HAL}"),  # share
        (f"(?<=[ිී])ර{HAL}$", f"යර{HAL}"),  # beer
        (f"(?<=ු)ර{HAL}$", f"වර{HAL}"),  # sure
        ("යිය", "ය"),  # dial
        (f"(?<={_CONSONANT}){HAL}ය[ුූ]", "ියු"),  # music
        (f"(?<=[කගටඩතපබෆ]{HAL})(?=ර)", JOINER),
    ]
]

# The first pattern that matches at a letter gives its phonemes.
_RULES = [
    (re.compile(pattern), phonemes.split())
    for pattern, phonemes in _table(r"""
        [ts]ion:SH_AH_N ture:CH_ER igh:AY t?ch:CH sh:SH th:TH ph:F wh:W ck:K qu:K_W ng$:NG_G
        ee|ea:IY1 oo:UW1 oa:OW1 ou:AW ow$:OW1 ai|ay:EY1 oi|oy:OY au|aw:AO1 ew:Y_UW1
        [eiu]r(?![aeiouy]):ER ar(?![aeiouy]):AA_R a(?=[^aeiou]e[sd]?$):EY1 i(?=[^aeiou]e[sd]?$):AY
        o(?=[^aeiou]e[sd]?$)|o$:OW1 u(?=[^aeiou]e[sd]?$):Y_UW1 (?<=..[^aeiou])le$:AH_L
        (?<=..[^aeiou])e(?=s?$): a$:AA a:AE e:EH y(?=[aeiou]):Y i|y:IH o:O u:AH c(?=[eiy]):S
        c|k|q:K d?g(?=e$)|j:JH x:K_S h:HH
    """).items()
    for phonemes in [phonemes.replace("_", " ")]
]  # fmt: skip


def guess_phonemes(word: str) -> list[str]:
    """ARPAbet phonemes for a word of the letters a to z."""
    phonemes: list[str] = []
    position = 0
    while position < len(word):
        matches = ((rule.match(word, position), sounds) for rule, sounds in _RULES)
        match, sounds = next((m for m in matches if m[0]), (None, [word[position].upper()]))
        if sounds != phonemes[-1:]:
            phonemes += sounds
        position = match.end() if match else position + 1
    return phonemes


def in_sinhala_letters(word: str, phonemes: Sequence[str]) -> str:
    """`phonemes` are ARPAbet, with a digit for the stress of a vowel."""
    text, written = "", iter(_WRITTEN_VOWEL.findall(word))
    sounds = [phoneme.rstrip("012") for phoneme in phonemes]
    for index, sound in enumerate(sounds):
        if sound in _CONSONANTS:
            text += _CONSONANTS[sound] + HAL
            continue
        is_stressed = not phonemes[index].endswith("0")
        rest = " ".join(sounds[index + 1 :])
        vowel = _VOWELS[_local_vowel(sound, is_stressed, next(written, ""), rest)]
        if text and not text.endswith(HAL):
            text += ("ව" if text[-1] in "ුූොෝඋඌඔඕ" and sound != "IH" else "ය") + HAL
        text = text[:-1] + _SIGNS[vowel[0]] + vowel[1:] if text else vowel
        if sound == "ER":
            text += f"ර{HAL}"
    for pattern, replacement in _RESPELLINGS:
        text = pattern.sub(replacement, text)
    return text


def _local_vowel(sound: str, is_stressed: bool, letters: str, rest: str) -> str:
    """Sri Lankan English follows the spelling where American English reduces or opens a vowel.

    `letters` spell the vowel, and `rest` is the phonemes after it.
    """
    if sound in ("AA", "AO") and letters == "o" and not rest.startswith("R"):
        return "O"
    if sound == "AA" and letters in ("au", "aw"):
        return "AO"
    if sound == "AE" and re.match("(S|F|TH|N S|N CH)($| [TKPW])", rest):
        return "AA"
    if sound == "AE" and re.fullmatch("(N|NG|M|G|SH|CH)( [DKZS])*", rest):
        return "AEE"
    if sound == "AH" and letters == "a" and rest in ("", "JH"):
        return "EY" if rest else "AA"
    if is_stressed:
        return "IH" if sound == "IY" and not rest and letters == "y" else sound
    if sound == "AH" and not re.fullmatch("[NL]( [ZT])?", rest):
        return {"i": "IH", "u": "UH" if len(rest) > 5 else "AH"}.get(letters, sound)
    return {"IY": "IH", "UW": "UH"}.get(sound, sound)
