"""Lays the readings of a text's words out as a lattice, with what case and style say of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

from nivaradi.models.decoder import Arc
from nivaradi.models.ngram import BEGIN, END
from nivaradi.models.singlish.endings import TYPED_ENDINGS
from nivaradi.models.singlish.reader import MAX_LETTERS, Features, Reader, Reading, key_of
from nivaradi.models.singlish.script import is_sinhala
from nivaradi.models.singlish.search import STYLES
from nivaradi.models.singlish.symbols import ASIDE, LATIN, MARKS, STOP

_MEMO_SIZE = 50_000


@dataclass(slots=True)
class _Word:
    readings: list[Reading]
    evidence: Sequence[float]  # for each style, how well it explains the word
    arcs: list[list[Arc] | None]  # for each style, once it is needed


class Lattices:
    """Builds lattices for a batch, and remembers the arcs of the words that it has met."""

    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self._memo: dict[str, _Word] = {}
        self._style_priors = [reader.model.weights[style] for style in STYLES]
        # <s> is never predicted, so what the language model says of it is given back.
        refund = -reader.model.language.score(BEGIN, False, False)
        self._marks = {mark: [self.arc(mark, (mark,), {})] for mark in MARKS}
        self._marks[ASIDE] = [self.arc(ASIDE, (), {})]
        # Some people put a full stop after every word.
        self._marks[STOP] = [
            self.arc(STOP, (END, BEGIN), {}, refund),
            self.arc(STOP, (), {"stop ignored": 1}),
        ]

    def build(self, texts: Sequence[Sequence[str]]) -> list[list[list[Arc]]]:
        """A text is a sequence of words in either script, and of `symbols`."""
        if len(self._memo) > _MEMO_SIZE:
            self._memo = {}
        memo = self._memo
        texts = [_telling_case(text) for text in texts]
        joins = [_joins(text) for text in texts]
        missing = set(chain(*texts, *map(dict.values, joins))).difference(memo)
        keys = {word: key_of(word) for word in missing if is_typed(word)}
        readings = self.reader.read(set(keys.values()) - {""})
        for word in missing:
            memo[word] = self._word(word, readings.get(keys.get(word, "")))

        lattices = []
        for text, joined in zip(texts, joins, strict=True):
            words = [memo[word] for word in text]
            fit = [*map(sum, zip(self._style_priors, *[w.evidence for w in words], strict=True))]
            style = fit.index(max(fit))
            lattice = [
                word.arcs[style] or self._arcs(typed, word, style)
                for typed, word in zip(text, words, strict=True)
            ]
            for position, typed in joined.items():
                lattice[position] = lattice[position] + self._arcs(typed, memo[typed], style)
            lattices.append(lattice)
        return lattices

    def _word(self, typed: str, readings: list[Reading] | None) -> _Word:
        if readings:
            ranks = [[reading.rank + shift for shift in reading.shifts] for reading in readings]
            return _Word(readings, [*map(max, zip(*ranks, strict=True))], [None] * len(STYLES))
        words = self.reader.tokens(typed) if is_sinhala(typed) else (LATIN,)
        arcs = self._marks.get(typed) or [self.arc(typed, words, {})]
        return _Word([], [0] * len(STYLES), [arcs] * len(STYLES))

    def _arcs(self, typed: str, word: _Word, style: int) -> list[Arc]:
        arcs = []
        is_joined = " " in typed
        for reading in self.reader.likeliest(word.readings, style) if word.readings else ():
            text, features = reading.text, reading.features
            if is_joined:
                if not is_sinhala(text) or " " in text:
                    continue
                features = features | {"ending joined": 1}
            elif typed[0].isupper() and not is_sinhala(text):
                features = features | {"capitals" if typed.isupper() else "capital": 1}
            arcs.append(
                self.arc(text, reading.words, features, reading.shifts[style], 1 + is_joined)
            )
        word.arcs[style] = arcs
        return arcs

    def arc(
        self, text: str, words: tuple[str, ...], features: Features, score: float = 0, span: int = 1
    ) -> Arc:
        return Arc(text, words, score + self.reader.weigh(features), (), span)


def is_typed(word: str) -> bool:
    return len(word) <= MAX_LETTERS and word not in MARKS and not is_sinhala(word)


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
