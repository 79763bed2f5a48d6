"""Lays the readings of a text's words out as a lattice, with what case and style say of them."""

import re
from collections.abc import Sequence
from itertools import chain
from operator import add
from typing import NamedTuple

from msgspec import Struct

from nivaradi.models.decoder import Arc, Decoder
from nivaradi.models.ngram import BEGIN, END
from nivaradi.models.singlish.endings import TYPED_ENDINGS
from nivaradi.models.singlish.fairness import favour_as_typed, promises
from nivaradi.models.singlish.reader import Reader, Reading, key_of
from nivaradi.models.singlish.script import is_sinhala
from nivaradi.models.singlish.styles import NO_SHIFTS, STYLES
from nivaradi.models.singlish.symbols import ASIDE, LATIN, MARKS, STOP

_MAX_LETTERS = 40
"""Anything longer is no word, and is left as typed."""
_CODE = re.compile(r"[A-Za-z]{1,2}\d+[A-Za-z]?|\d+[A-Z]{1,2}")
"""`A4`, `s10` and `4K` name things."""
_MEMO_SIZE = 12_000
"""Words, at about 5 KB each."""
_PRIORS = [style.prior for style in STYLES]
_BIASES = [style.bias for style in STYLES]


class Laid(NamedTuple):
    arcs: list[list[Arc]]
    is_formal: bool


class _Word(Struct, gc=False):
    readings: list[Reading]
    evidence: Sequence[float]  # for each style, how well it explains the word
    arcs: list[list[Arc] | None]  # for each style, once it is needed


class Lattices:
    """Builds and searches lattices, and remembers the arcs of the words that it has met."""

    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        # Formal text has longer words and fewer vowels, so more of its paths stay close.
        self._decoders = {
            False: Decoder(reader.model.language, beam=4, margin=3),
            True: Decoder(reader.model.language, beam=8, margin=4),
        }
        self._memo: dict[str, _Word] = {}
        self._older: dict[str, _Word] = {}

    def build(self, texts: Sequence[Sequence[str]]) -> list[Laid]:
        """A text is a sequence of words in either script, and of `symbols`."""
        if len(self._memo) > _MEMO_SIZE:
            # What comes up again is moved back, so only the words of the moment are kept.
            self._memo, self._older = {}, self._memo
        memo, older = self._memo, self._older
        texts = [_telling_case(text) for text in texts]
        joins = [_joins(text) for text in texts]
        missing = set(chain(*texts, *map(dict.values, joins))).difference(memo)
        memo.update({word: older[word] for word in missing if word in older})
        missing = missing.difference(older)
        keys = {
            word: key_of(word) for word in missing if is_typed(word) and not _CODE.fullmatch(word)
        }
        readings = self.reader.read(set(keys.values()) - {""})
        for word in missing:
            found = readings.get(keys.get(word, ""))
            memo[word] = self._typed(word, keys[word], found) if found else self._fixed(word)

        lattices = []
        for text, joined in zip(texts, joins, strict=True):
            words = [memo[word] for word in text]
            fit = [*map(sum, zip(_PRIORS, *[word.evidence for word in words], strict=True))]
            style = fit.index(max(fit))
            arcs = [word.arcs[style] or self._arcs(word, style) for word in words]
            for position, typed in joined.items():
                arcs[position] = arcs[position] + self._arcs(memo[typed], style, span=2)
            lattices.append(Laid(arcs, STYLES[style].is_formal))
        return lattices

    def best(self, laid: Laid) -> list[Arc]:
        return self._decoders[laid.is_formal].best(laid.arcs)

    def _typed(self, word: str, key: str, readings: list[Reading]) -> _Word:
        adjust = self.reader.adjust
        if " " in word:
            whole = (r for r in readings if is_sinhala(r.text) and " " not in r.text)
            readings = [adjust(reading, ("ending joined", 1)) for reading in whole]
        else:
            readings = favour_as_typed(self.reader, key, readings)
            readings = readings + promises(self.reader, key, readings)
        if word[0].isupper():
            case = "capitals" if word.isupper() else "capital"
            readings = [r if is_sinhala(r.text) else adjust(r, (case, 1)) for r in readings]
        best = map(max, zip(*[reading.ranks for reading in readings], strict=True))
        evidence = tuple(map(add, best, _BIASES))
        return _Word(readings, evidence, [None] * len(STYLES))

    def _fixed(self, token: str) -> _Word:
        if token == STOP:
            # <s> is never predicted, so what the language model says of it is given back.
            restart = Reading(STOP, (END, BEGIN), self.reader.shown(BEGIN)[1], NO_SHIFTS)
            # Some people put a full stop after every word.
            ignored = self.reader.adjust(Reading(STOP, (), 0, NO_SHIFTS), ("stop ignored", 1))
            readings = [restart, ignored]
        elif token in MARKS or is_sinhala(token):
            words = () if token == ASIDE else self.reader.shown(token)[0]
            readings = [Reading(token, words, 0, NO_SHIFTS)]
        else:
            readings = [Reading(token, (LATIN,), 0, NO_SHIFTS)] * (" " not in token)
        return _Word(readings, NO_SHIFTS, [None] * len(STYLES))

    def _arcs(self, word: _Word, style: int, span: int = 1) -> list[Arc]:
        readings = word.readings
        if len(readings) > 1:
            readings = sorted(readings, key=lambda reading: -reading.ranks[style])
            floor = readings[0].ranks[style] - self.reader.margin
            readings = [r for r in readings[: STYLES[style].most] if r.ranks[style] >= floor]
        word.arcs[style] = arcs = [self.arc(reading, style, span) for reading in readings]
        return arcs

    def arc(self, reading: Reading, style: int, span: int) -> Arc:
        return Arc(reading.text, reading.words, reading.ranks[style] - reading.alone, (), span)


def is_typed(token: str) -> bool:
    """Whether it is a word in Latin letters."""
    return len(token) <= _MAX_LETTERS and token not in MARKS and not is_sinhala(token)


def _telling_case(text: Sequence[str]) -> list[str]:
    """A capital hints at a brand, unless it opens a sentence or most words have one."""
    words = list(text)
    capitals = [index for index, word in enumerate(words) if word[0].isupper()]
    for index in capitals:
        opens = (index == 0 or words[index - 1] == STOP) and not words[index].isupper()
        if opens or 2 * len(capitals) > len(words):
            words[index] = words[index].lower()
    return words


def _joins(text: Sequence[str]) -> dict[int, str]:
    """Each word that is followed by what may be its ending, together with that ending."""
    return {
        index: f"{text[index]} {word}".lower()
        for index, word in enumerate(text[1:])
        if word in TYPED_ENDINGS and text[index].isascii() and text[index].isalpha()
    }
