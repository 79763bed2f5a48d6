"""Everything that one typed word could be, before context has its say."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from operator import add, itemgetter

import kenlm
from msgspec import Struct

from nivaradi.models.singlish import typos
from nivaradi.models.singlish.lexicon import SCALE
from nivaradi.models.singlish.model import Model
from nivaradi.models.singlish.script import is_sinhala, is_well_formed, syllables
from nivaradi.models.singlish.search import Beam, Candidate, search
from nivaradi.models.singlish.styles import FORMAL, NO_SHIFTS, STYLES
from nivaradi.models.singlish.symbols import stand_in

Features = tuple[tuple[str, float], ...]
"""Names of weights, each with the value that it multiplies."""
Slang = Callable[[str], Sequence[str]]
"""The English words that a chat spelling may stand for: `vry`, `4to`."""

TABLE_ZERO, TABLE_SCALE = 0x400, 10
"""The table writes each of a reading's scores as one character."""

_MOST_READINGS = 12
_STRETCH = re.compile(r"([a-z])\1\1+")
_PIECE = re.compile(r"[a-z]+|\d+")
_DIGIT_SOUNDS = [("1", "eka"), ("1", "ek"), ("1", "e"), ("2nn", "denn")]
_BY_REGISTER = itemgetter(*(style.is_formal for style in STYLES))


class Reading(Struct, gc=False):
    text: str
    """Words parted by spaces. English ones are in Latin letters, spelt right where we can tell."""
    words: tuple[str, ...]
    """What the language model is shown."""
    alone: float
    """What the language model says of them, out of context."""
    ranks: Sequence[float]
    """In each of the `STYLES`: the reading's score, plus `alone`."""
    features: Features = ()


def key_of(word: str) -> str:
    """A typed word without its case, accents and stretching."""
    if not word.isascii():
        word = unicodedata.normalize("NFKD", word.replace("’", "'"))
        word = word.encode("ascii", "ignore").decode()
    return _STRETCH.sub(r"\1\1", word.lower().replace(" ", ""))


class Reader:
    """Frequent words are looked up in a table that training filled. The rest are worked out."""

    beam = Beam(known=18, unknown=3, margin=3.7)
    margin = 3.0
    """In any one style, a word keeps the readings that are within this of its best."""

    def __init__(self, model: Model, slang: Slang) -> None:
        self.model, self.slang = model, slang
        self._loans = model.glossary.loans
        self._weights = {
            name: (weight, weight + model.weights.get(FORMAL + name, 0))
            for name, weight in model.weights.items()
        }
        self._no_context, self._scratch = kenlm.State(), kenlm.State()
        model.language.NullContextWrite(self._no_context)
        self.look_up = lru_cache(maxsize=30_000)(self._look_up)

    def read(self, keys: Iterable[str]) -> dict[str, list[Reading]]:
        """The readings of each key, likeliest first. There is always one."""
        readings = {key: self.look_up(key) for key in keys}
        unknown = [key for key, found in readings.items() if not found]
        for key, whole in zip(unknown, self.read_whole(unknown), strict=True):
            readings[key] = self.best([*whole, *self.read_in_parts(key), *self.read_as_typo(key)])
        return readings

    def _look_up(self, key: str) -> list[Reading]:
        found = []
        for row in self.model.readings.keys(key + "\t"):
            _, numbers, text = row.split("\t")
            ranks = tuple(map(_rank_of, numbers))
            found.append(Reading(text, *self.shown(text), ranks))
        return sorted(found, key=_highest, reverse=True)

    def read_whole(self, keys: Sequence[str]) -> Iterator[list[Reading]]:
        """For each key, the single words that it could spell, in either language."""
        plain = [key for key in keys if key.isalpha()]
        spelt = [key.replace("x", "ks") for key in plain]
        found = search(spelt, self.model.lexicon, self.model.channel, self.beam)
        candidates = dict(zip(plain, found, strict=True))
        for key in keys:
            sinhala = (c for c in candidates.get(key, ()) if c.prior or is_well_formed(c.text))
            if key in self.model.glossary:
                sinhala = (c for c in sinhala if c.text not in self._loans)
            yield [*map(self.as_sinhala, sinhala), *self.as_english(key)]

    def as_sinhala(self, candidate: Candidate) -> Reading:
        text, spelling, prior, formality, shifts = candidate
        words, alone = self.shown(text)
        if text in self._loans:
            # `laik` is ලයික්, which is English however it was typed.
            features: Features = (("spelling", spelling), ("loan", 1))
            return Reading(
                self._loans[text], words, alone, self.weigh(features, alone, shifts), features
            )
        if prior is None:
            kind, prior = "unknown", self.model.sinhala_spelling.score(" ".join(syllables(text)))
        else:
            kind = "common" if words[0] == text else "rare"
        # The language model will supply the probability of the word, or else that of its class.
        features = (
            ("spelling", spelling),
            (kind, 1),
            (f"{kind} prior", prior - alone),
            ("formality", formality),
        )
        return Reading(text, words, alone, self.weigh(features, alone, shifts), features)

    def as_english(self, key: str) -> Iterator[Reading]:
        if key in self.model.english:
            is_plain = len(key) > 4 and key in self.model.glossary
            yield self._english(key, ("short English", len(key) < 3), ("plain English", is_plain))
            return
        prior = self.model.latin_spelling.score(" ".join(key))
        yield self._latin(key, "foreign", prior, ("foreign with digits", not key.isalpha()))
        for word in self.slang(key):
            if word in self.model.english:
                yield self._english(word, ("slang", 1))
        if similar := self.model.glossary.resembling(key):
            word, distance = similar
            yield self._english(word, ("sounds English", 1), ("distance", distance))

    def _english(self, word: str, *features: tuple[str, float]) -> Reading:
        kind = "English" if word in self.model.language else "rare English"
        return self._latin(word, kind, self.model.english[word][0][0] / -SCALE, *features)

    def _latin(self, word: str, kind: str, prior: float, *more: tuple[str, float]) -> Reading:
        words, alone = self.shown(word)
        features = ((kind, 1), (f"{kind} prior", prior - alone), ("Latin", 1), *more)
        return Reading(word, words, alone, self.weigh(features, alone), features)

    def read_in_parts(self, key: str) -> Iterator[Reading]:
        """Two words run together, a word with an ending, or a word with digits."""
        if not key.isalpha():
            yield from self._read_around_digits(key)
            return
        is_known = self.is_known
        for cut in range(2, len(key)):
            if is_known(key[cut:]) and is_known(key[:cut]):
                rights = [r for r in self.look_up(key[cut:])[:2] if is_sinhala(r.text)]
                for left in self.look_up(key[:cut])[:2]:
                    how = "parted" if is_sinhala(left.text[-1]) else "suffixed"
                    for right in rights:
                        yield self.combine(
                            left, right, (how, 1), ("short part", len(key) - cut < 3)
                        )

    def is_known(self, key: str) -> bool:
        return key in self.model.readings

    def _read_around_digits(self, key: str) -> Iterator[Reading]:
        pieces = _PIECE.findall(key)
        if len(pieces) != 2:
            return
        # `1k` is එකක් and `2nnata` is දෙන්නාට, but `3k` is 3ක්.
        for start, sound in _DIGIT_SOUNDS:
            if key.startswith(start):
                for reading in self.look_up(sound + key.removeprefix(start))[:2]:
                    yield self.adjust(reading, ("digit for a sound", 1))
        words = self.read(filter(str.isalpha, pieces))
        lefts, rights = (words.get(piece) or [self._number(piece)] for piece in pieces)
        for left in lefts[:3]:
            for right in rights[:3]:
                yield self.combine(left, right, ("beside a number", 1))

    def _number(self, digits: str) -> Reading:
        words, alone = self.shown(digits)
        return Reading(digits, words, alone, self.weigh((), alone))

    def read_as_typo(self, key: str) -> Iterator[Reading]:
        """The readings of the frequent words that are one slip of the finger away."""
        for meant, slip in typos.neighbours(key, self.model.neighbours):
            yield from self.read_as(meant, slip)

    def read_as(self, meant: str, slip: str) -> Iterator[Reading]:
        for reading in self.look_up(meant)[:2]:
            language = "typo in Sinhala" if is_sinhala(reading.text) else "typo in English"
            yield self.adjust(reading, (slip, 1), (language, 1))

    def best(self, readings: Sequence[Reading]) -> list[Reading]:
        """The distinct readings that are among the likeliest in some style."""
        floors = [
            max(ranks) - self.margin for ranks in zip(*[r.ranks for r in readings], strict=True)
        ]
        kept: dict[str, Reading] = {}
        for reading in sorted(readings, key=_highest, reverse=True):
            if reading.text not in kept and any(map(float.__ge__, reading.ranks, floors)):
                kept[reading.text] = reading
        return list(kept.values())[:_MOST_READINGS]

    def shown(self, text: str) -> tuple[tuple[str, ...], float]:
        """The `words` of a reading with this text, and their score `alone`."""
        language, words, alone = self.model.language, [], 0.0
        for word in text.split():
            word = self._loans.get(word, word)
            words.append(word if word in language else stand_in(word))
            alone += language.BaseScore(self._no_context, words[-1], self._scratch)
        return tuple(words), alone

    def weigh(
        self, features: Features, start: float, shifts: Sequence[float] = NO_SHIFTS
    ) -> tuple[float, ...]:
        """The score in each style: `start`, that style's shift and the weighted features."""
        chat = formal = start
        for name, value in features:
            in_chat, in_formal = self._weights[name]
            chat += in_chat * value
            formal += in_formal * value
        return tuple(map(add, shifts, _BY_REGISTER((chat, formal))))

    def adjust(self, reading: Reading, *features: tuple[str, float]) -> Reading:
        ranks = self.weigh(features, 0, reading.ranks)
        return Reading(
            reading.text, reading.words, reading.alone, ranks, reading.features + features
        )

    def combine(self, left: Reading, right: Reading, *features: tuple[str, float]) -> Reading:
        return Reading(
            f"{left.text} {right.text}",
            left.words + right.words,
            left.alone + right.alone,
            self.weigh(features, 0, [*map(add, left.ranks, right.ranks)]),
            left.features + right.features + features,
        )


@cache
def _rank_of(character: str) -> float:
    return (ord(character) - TABLE_ZERO) / TABLE_SCALE


def _highest(reading: Reading) -> float:
    return max(reading.ranks)
