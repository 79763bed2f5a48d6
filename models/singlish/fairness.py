"""Keeps a frequent word, or a frequent pair of words, from beating the word that was typed."""

import re

from msgspec.structs import replace

from nivaradi.models.singlish.reader import Reader, Reading
from nivaradi.models.singlish.script import HAL, ROUGHLY, is_sinhala

_PROMISE, _INFINITIVE = "න්නම්", "න්න"
# Typists mix up n and m, and add or drop h, w, y, a doubled letter and the nasal of `honda`.
_ALIKE = str.maketrans("mfcqz", "npkks")
_UNCOUNTED = re.compile(f"[^bdgjklnprst]|(.)(?={HAL}?\\1)|n(?={HAL}?[bdg])")


def favour_as_typed(reader: Reader, key: str, readings: list[Reading]) -> list[Reading]:
    """Where the letters spell a common word, a reading with other consonants is less likely.

    `kanne` is කන්නේ, although it is now and then a slip for the far commoner කරන්නේ.
    """
    best, *others = readings
    is_common = is_sinhala(best.text) and best.words == (best.text,)
    if not (others and is_common and (typed := _consonants(key)) == _consonants(best.text)):
        return readings
    return [best] + [
        reader.adjust(other, ("other consonants", 1))
        if is_sinhala(other.text) and _consonants(other.text) != typed
        else other
        for other in others
    ]


def promises(reader: Reader, key: str, readings: list[Reading]) -> list[Reading]:
    """Each promise among the readings again, to be judged in context as its infinitive is.

    Chat is full of promises (දාන්නම්, "I'll put") and comments have few, so the language model
    knows what goes with දාන්න far better.
    """
    wanted = {reading.text for reading in readings if reading.text.endswith(_PROMISE)}
    return [
        reader.adjust(replace(verb, text=text), ("promise", 1))
        for verb in (reader.look_up(key[:-1]) if wanted else ())
        if (text := verb.text.removesuffix(_INFINITIVE) + _PROMISE) in wanted
    ]


def _consonants(word: str) -> str:
    return _UNCOUNTED.sub("", word.translate(ROUGHLY).translate(_ALIKE))
