"""Everything that one typed word could be, before context has its say."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

import kenlm

from nivaradi.models.singlish import typos
from nivaradi.models.singlish.lexicon import SCALE
from nivaradi.models.singlish.model import Model
from nivaradi.models.singlish.script import is_sinhala, is_well_formed, syllables
from nivaradi.models.singlish.search import STYLES, Beam, Candidate, search
from nivaradi.models.singlish.symbols import stand_in

Features = dict[str, float]
Slang = Callable[[str], Sequence[str]]
"""The English words that a chat spelling may stand for: `vry`, `4to`."""

MAX_LETTERS = 40
"""Anything longer is no word, and is left as typed."""

TABLE_ZERO, TABLE_SCALE = 0x200, 10
"""The table writes each of a reading's scores as one character."""

_STRETCH = re.compile(r"([a-z])\1\1+")
_PIECE = re.compile(r"[a-z]+|\d+")
_DIGIT_SOUNDS = {"1": ("eka", "ek"), "2": ("de",), "3": ("thu",), "4": ("ha",), "5": ("pa",)}
_NO_SHIFTS = (0.0,) * len(STYLES)
_rank = attrgetter("rank")


class Reading(NamedTuple):
    text: str
    """Words parted by spaces. English ones are in Latin letters, spelt right where we can tell."""
    words: tuple[str, ...]
    """What the language model is shown."""
    alone: float
    """What the language model says of them, out of context."""
    features: Features
    shifts: Sequence[float]
    """What each of the `STYLES` of typing adds to the score."""
    rank: float
    """The weighted features, plus `alone`."""


def key_of(word: str) -> str:
    """A typed word without its case, accents and stretching."""
    if not word.isascii():
        word = unicodedata.normalize("NFKD", word.replace("’", "'"))
        word = word.encode("ascii", "ignore").decode()
    return _STRETCH.sub(r"\1\1", word.lower().replace(" ", ""))


class Reader:
    """Frequent words are looked up in a table that training filled. The rest are worked out."""

    beam = Beam(known=16, unknown=4, margin=4)
    most = (5, 6, 10)
    margin = 3.5

    def __init__(self, model: Model, slang: Slang) -> None:
        self.model = model
        self.slang = slang
        self._weights = model.weights | {"table": 1}
        self._no_context = kenlm.State()
        model.language.NullContextWrite(self._no_context)

    def read(self, keys: Iterable[str]) -> dict[str, list[Reading]]:
        """The readings of each key, likeliest first. There is always one."""
        readings = {key: self.look_up(key) for key in keys}
        unknown = [key for key, found in readings.items() if not found]
        for key, whole in zip(unknown, self.read_whole(unknown), strict=True):
            readings[key] = self.best([*whole, *self.read_in_parts(key), *self.read_as_typo(key)])
        return readings

    def look_up(self, key: str) -> list[Reading]:
        rows = (row.split("\t") for row in self.model.readings.keys(key + "\t"))
        found = []
        for _, numbers, text in rows:
            score, *shifts = [(ord(number) - TABLE_ZERO) / TABLE_SCALE for number in numbers]
            found.append(self.reading(text, {"table": score}, shifts))
        return sorted(found, key=_rank, reverse=True)

    def read_whole(self, keys: Sequence[str]) -> Iterator[list[Reading]]:
        """For each key, the single words that it could spell, in either language."""
        plain = [key for key in keys if key.isalpha()]
        spelt = [key.replace("x", "ks") for key in plain]
        found = search(spelt, self.model.lexicon, self.model.channel, self.beam)
        candidates = dict(zip(plain, found, strict=True))
        for key in keys:
            sinhala = (c for c in candidates.get(key, ()) if c.prior or is_well_formed(c.text))
            yield [*map(self.as_sinhala, sinhala), *self.as_english(key)]

    def as_sinhala(self, candidate: Candidate) -> Reading:
        text, spelling, prior, shifts = candidate
        if prior is None:
            kind, prior = "unknown", self.model.sinhala_spelling.score(" ".join(syllables(text)))
        else:
            kind = "common" if text in self.model.language else "rare"
        # The language model will supply the probability of the word, or else that of its class.
        features = {"spelling": spelling, kind: 1, f"{kind} prior": prior - self._unigrams(text)}
        return self.reading(text, features, shifts)

    def as_english(self, key: str) -> Iterator[Reading]:
        if key in self.model.english:
            yield self._english(key, {"short English": len(key) < 3})
            return
        letters = self.model.latin_spelling.score(" ".join(key))
        yield self.reading(key, {"foreign": 1, "foreign prior": letters - self._unigrams(key)})
        for word in self.slang(key):
            if word in self.model.english:
                yield self._english(word, {"slang": 1})
        if similar := self.model.glossary.resembling(key):
            word, distance = similar
            yield self._english(word, {"sounds English": 1, "distance": distance})

    def _english(self, word: str, features: Features) -> Reading:
        prior = self.model.english[word][0][0] / -SCALE
        kind = "English" if word in self.model.language else "rare English"
        return self.reading(
            word, {kind: 1, f"{kind} prior": prior - self._unigrams(word), **features}
        )

    def read_in_parts(self, key: str) -> Iterator[Reading]:
        """Two words run together, a word with an ending, or a word with digits."""
        if not key.isalpha():
            yield from self._read_around_digits(key)
            return
        for cut in range(2, len(key)):
            if (rights := self.look_up(key[cut:])) and (lefts := self.look_up(key[:cut])):
                for left in lefts[:2]:
                    mixed = not is_sinhala(left.text[-1])
                    how = {"suffixed" if mixed else "parted": 1, "short part": cut > len(key) - 3}
                    for right in rights[:2]:
                        if is_sinhala(right.text):
                            yield self._combine([left, right], how)

    def _read_around_digits(self, key: str) -> Iterator[Reading]:
        pieces = _PIECE.findall(key)
        if len(pieces) != 2:
            return
        # `1k` is එකක් and `2nnata` is දෙන්නාට, but `3k` is 3ක්.
        sounded = [sound + pieces[1] for sound in _DIGIT_SOUNDS.get(pieces[0], ())]
        for reading in (reading for word in sounded for reading in self.look_up(word)[:2]):
            yield self._combine([reading], {"digit for a sound": 1})
        words = self.read(filter(str.isalpha, pieces))
        lefts, rights = (words.get(piece) or [self.reading(piece, {})] for piece in pieces)
        for left in lefts[:3]:
            for right in rights[:3]:
                yield self._combine([left, right], {"beside a number": 1})

    def read_as_typo(self, key: str) -> Iterator[Reading]:
        """The readings of the frequent words that are one slip of the finger away."""
        for meant, slip in typos.neighbours(key, self.model.neighbours):
            yield from self.read_as(meant, slip)

    def read_as(self, meant: str, slip: str) -> Iterator[Reading]:
        for reading in self.look_up(meant)[:2]:
            english = not is_sinhala(reading.text)
            yield self._combine([reading], {slip: 1, "typo in English": english})

    def best(self, readings: Iterable[Reading]) -> list[Reading]:
        """The distinct readings that are among the likeliest in some style."""
        distinct = {reading.text: reading for reading in sorted(readings, key=_rank)}
        kept = {
            reading.text: reading
            for style in range(len(STYLES))
            for reading in self.likeliest(distinct.values(), style)
        }
        return sorted(kept.values(), key=_rank, reverse=True)

    def likeliest(self, readings: Iterable[Reading], style: int) -> list[Reading]:
        ranked = sorted([(r.rank + r.shifts[style], r) for r in readings], reverse=True)
        floor = ranked[0][0] - self.margin
        return [reading for rank, reading in ranked[: self.most[style]] if rank >= floor]

    def reading(
        self, text: str, features: Features, shifts: Sequence[float] = _NO_SHIFTS
    ) -> Reading:
        alone = self._unigrams(text)
        return Reading(
            text, self.tokens(text), alone, features, shifts, self.weigh(features) + alone
        )

    def weigh(self, features: Features) -> float:
        weights = self._weights
        return sum([weights[name] * value for name, value in features.items()])

    def tokens(self, text: str) -> tuple[str, ...]:
        """What the language model is shown for a reading."""
        language = self.model.language
        return tuple([word if word in language else stand_in(word) for word in text.split()])

    def _unigrams(self, text: str) -> float:
        if " " not in text and text in self.model.language:
            return self.model.language.BaseScore(self._no_context, text, kenlm.State())  # type: ignore[no-any-return]
        return self.model.language.score(" ".join(self.tokens(text)), False, False)  # type: ignore[no-any-return]

    def _combine(self, parts: Sequence[Reading], features: Features) -> Reading:
        features = dict(features)
        for part in parts:
            for name, value in part.features.items():
                features[name] = features.get(name, 0) + value
        shifts = [*map(sum, zip(*[part.shifts for part in parts], strict=True))]
        return self.reading(" ".join([part.text for part in parts]), features, shifts)
