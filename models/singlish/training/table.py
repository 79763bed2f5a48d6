"""Works out the readings of frequent words ahead of time, with all that the pairs say of them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from math import log10
from pathlib import Path

from marisa_trie import Trie

from nivaradi.models.singlish import typos
from nivaradi.models.singlish.model import NEIGHBOURS, READINGS, Model
from nivaradi.models.singlish.reader import TABLE_SCALE, TABLE_ZERO, Reader, Reading, Slang
from nivaradi.models.singlish.script import is_sinhala
from nivaradi.models.singlish.search import Beam, Candidate
from nivaradi.models.singlish.training.knowledge import Knowledge

_BATCH = 500
_FREQUENT = 5
"""A word typed this often is one that a typo may be a slip from."""
_TAUGHT_WEIGHT = 5
_DOUBT = 10
"""A word's own spellings outweigh the channel once it has been typed this often."""
_UNSPELLABLE = -12.0


class TableReader(Reader):
    """A reader whose table is in memory, and keeps each reading's features for the tuner."""

    def __init__(self, model: Model, slang: Slang, knowledge: Knowledge) -> None:
        super().__init__(model, slang)
        self.table: dict[str, list[Reading]] = {}
        self._prior = knowledge.sinhala
        self._taught: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for (typed, text), count in knowledge.taught.items():
            self._taught[typed][text] = count
        self._memory: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._written: Counter[str] = Counter()
        for pairs, weight in [(knowledge.taught, _TAUGHT_WEIGHT), (knowledge.listed, 1)]:
            for (typed, text), count in pairs.items():
                self._memory[typed][text] += weight * count
                self._written[text] += weight * count
        for (typed, text), count in knowledge.decoded.items():
            # One sighting is only the model's own guess, and must not become its own evidence.
            if count > 1:
                self._memory[typed][text] += count - 1
            self._written[text] += count

    def look_up(self, key: str) -> list[Reading]:
        return self.table.get(key, [])

    def fill(self, typed: Counter[str]) -> None:
        """Enter these words, shortest first, since a word's parts are looked up in the table."""
        frequent = [key for key, count in typed.items() if count >= _FREQUENT and key.isalpha()]
        self.model.neighbours = typos.build_index(frequent)
        keys = sorted(typed, key=lambda key: (len(key), key))
        usual, self.beam = self.beam, Beam(known=32, unknown=4, margin=5)
        for start in range(0, len(keys), _BATCH):
            batch = keys[start : start + _BATCH]
            for key, whole in zip(batch, self.read_whole(batch), strict=True):
                self.table[key] = self.best(self._remembered(key, whole))
        self.beam = usual
        for key in keys:
            self.table[key] = self.best(
                [*self.table[key], *self._judged(key, self.read_in_parts(key))]
            )
        mended = {key: [*self._judged(key, self._typos(key, typed))] for key in keys}
        for key, readings in mended.items():
            self.table[key] = self.best([*self.table[key], *readings])

    def _typos(self, key: str, typed: Counter[str]) -> Iterator[Reading]:
        for meant, slip in typos.neighbours(key, self.model.neighbours):
            if typed[meant] > 3 * typed[key]:
                yield from self.read_as(meant, slip)

    def _remembered(self, key: str, whole: Sequence[Reading]) -> Iterator[Reading]:
        readings = {reading.text: reading for reading in whole}
        for text in self._memory.get(key, {}).keys() - readings.keys():
            if all(word in self._prior for word in text.split()):
                parts = [Candidate(word, 0, log10(self._prior[word])) for word in text.split()]
                readings[text] = self._combine(
                    [*map(self.as_sinhala, parts)], {"spelling": _UNSPELLABLE}
                )
        for text, (_, _, _, features, shifts, _) in readings.items():
            count = self._memory.get(key, Counter())[text]
            if count and "spelling" in features:
                spelling = log10(
                    10 ** features["spelling"] + count / (self._written[text] + _DOUBT)
                )
                gain = min(spelling - features["spelling"], 2)
                features = features | {"spelling": spelling, "remembered": gain}
            yield from self._judged(key, [self.reading(text, features, shifts)])

    def _judged(self, key: str, readings: Iterable[Reading]) -> Iterator[Reading]:
        """Mark each reading down by how seldom the references chose it."""
        taught = self._taught.get(key)
        for reading in readings:
            if taught:
                text = reading.text
                count = taught[text if is_sinhala(text[-1]) else key]
                share = log10((count + 0.5) / (taught.total() + 0.5))
                name = "seldom taught" if count else "never taught"
                reading = self._combine([reading], {name: share})
            yield reading

    def write(self, folder: Path) -> None:
        rows = (
            f"{key}\t{_numbers(reading)}\t{reading.text}"
            for key, readings in self.table.items()
            for reading in readings
        )
        Trie(list(rows)).save(str(folder / READINGS))
        self.model.neighbours.save(str(folder / NEIGHBOURS))


def _numbers(reading: Reading) -> str:
    scores = (reading.rank - reading.alone, *reading.shifts)
    return "".join(chr(max(TABLE_ZERO + round(TABLE_SCALE * score), 32)) for score in scores)
