"""Letters as a reader sees them, whichever characters were typed."""

import unicodedata

import regex

LETTER = r"[\p{L}\p{M}\p{N}@$€Ⓐ-ⓩ🄰-🅉🅐-🅩🅰-🆉\p{Regional_Indicator}--\p{Default_Ignorable_Code_Point}]"
"""For patterns with the `(?V1)` flag."""
UNSEEN = r"[\p{Cf}\p{Default_Ignorable_Code_Point}\x00-\x08]|\|\||~~|__|`"
# Accents go, but the vowel signs of Sinhala and other scripts are letters.
NOISE = regex.compile(rf"{UNSEEN}|\p{{Script=Inherited}}")

_LOOK_ALIKES = str.maketrans(
    "авекмнорстухіјѕԁԛԝһӏьαβεικνορτυχηϲɑɡıłøđᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘʀꜱᴛᴜᴠᴡʏᴢ",
    "abekmhopctyxijsdqwhlbabeikvoptuxncagilodabcdefghijklmnoprstuvwyz",
) | {first + at: 0x61 + at for first in (0x1F150, 0x1F170, 0x1F1E6) for at in range(26)}
DIGITS = str.maketrans("0345789@$€!", "oeastbgasei")


def plain(word: str) -> str:
    """Lower case, with no accents, invisible characters or look-alike letters."""
    if word.isascii() and word.isalnum():
        return word.lower()
    bare = NOISE.sub("", unicodedata.normalize("NFKD", word)).casefold()
    return unicodedata.normalize("NFC", bare).translate(_LOOK_ALIKES)
