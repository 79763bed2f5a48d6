"""Unicode normalization: one encoding for words that look alike but were typed differently."""

import re
import unicodedata

# Keyboards let people build a vowel from a letter and a sign. Unicode does not join these.
BUILT_VOWELS = {
    "අා": "ආ", "අැ": "ඇ", "අෑ": "ඈ", "උෟ": "ඌ", "එ්": "ඒ", "එෙ": "ඓ", "ඔ්": "ඕ", "ඔෟ": "ඖ",
    "ෙෙ": "ෛ", "ෘෘ": "ෲ",
}  # fmt: skip
_BUILT_VOWEL = re.compile("|".join(BUILT_VOWELS))
_REPEATED_SIGN = re.compile("([\u0d82\u0dca-\u0dd6\u0dda-\u0ddf\u200d])\\1+")
# A joiner is spelling only beside the sign that removes a consonant's vowel.
_STRAY_JOINER = re.compile("(?<!\u0dca)\u200d(?!\u0dca)")
# Ligatures, full-width forms, and the mathematical letters that people use as fonts.
STYLED = re.compile("[\ufb00-\ufb06\uff10-\uff5a\U0001d400-\U0001d6a3]+")


def plain_letters(word: str) -> str:
    """`ｈｅｌｌｏ` and `𝐡𝐞𝐥𝐥𝐨` are `hello`, and an accent is joined to its letter."""
    unstyled = STYLED.sub(lambda match: unicodedata.normalize("NFKC", match[0]), word)
    return unicodedata.normalize("NFC", unstyled)


def plain_sinhala(word: str) -> str:
    word = _REPEATED_SIGN.sub(r"\1", _STRAY_JOINER.sub("", word))
    return unicodedata.normalize("NFC", _BUILT_VOWEL.sub(lambda m: BUILT_VOWELS[m[0]], word))
