"""Works out the readings of frequent words ahead of time, with all that the pairs say of them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from math import log10
from pathlib import Path

from marisa_trie import Trie

from nivaradi.models.singlish import typos
from nivaradi.models.singlish.model import NEIGHBOURS, READINGS, Model
from nivaradi.models.singlish.reader import TABLE_SCALE, TABLE_ZERO, Reader, Reading, Slang
from nivaradi.models.singlish.script import is_sinhala
from nivaradi.models.singlish.search import Beam, Candidate
from nivaradi.models.singlish.training.knowledge import RULING, Knowledge, Pairs

_BATCH = 500
_FREQUENT = 5
"""A word typed this often is one that a typo may be a slip from."""
_TAUGHT_WEIGHT = 5
_DOUBT = 10
"""A word's own spellings outweigh the channel once it has been typed this often."""
_TRUST = 0.7
"""The most that they ever count for, since the next typist may be unlike any before."""
_UNSPELLABLE = -8.0


class _Memory:
    """How often each word was typed in each way."""

    def __init__(self, pairs: Pairs, guessed: Pairs | None = None) -> None:
        self.typed: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.written: Counter[str] = Counter()
        for counted, discount in [(pairs, 0), (guessed or Counter(), 1)]:
            for (key, text), count in counted.items():
                # One sighting is only the model's own guess, and must not become its evidence.
                if count > discount:
                    self.typed[key][text] += count - discount
                self.written[text] += count

    def gain(self, key: str, text: str, spelling: float) -> float:
        """What remembering adds to the channel's log10 P(key | text)."""
        count = self.typed[key][text] if key in self.typed else 0
        total = self.written[text] + _DOUBT
        return log10(1 + _TRUST * (count / 10**spelling - self.written[text]) / total)


class TableReader(Reader):
    """A reader whose table is in memory, and keeps each reading's features for the tuner."""

    def __init__(self, model: Model, slang: Slang, knowledge: Knowledge) -> None:
        self.table: dict[str, list[Reading]] = {}
        super().__init__(model, slang)
        self.look_up = self._look_up  # type: ignore[assignment]
        self._knowledge = knowledge
        self._taught = _Memory(knowledge.taught).typed
        self._decoded = _Memory(knowledge.decoded).typed
        weighted = Counter({pair: _TAUGHT_WEIGHT * n for pair, n in knowledge.taught.items()})
        self._chat, self._listed = _Memory(weighted, knowledge.decoded), _Memory(knowledge.listed)

    def _look_up(self, key: str) -> list[Reading]:
        return self.table.get(key, [])

    def is_known(self, key: str) -> bool:
        return key in self.table

    def fill(self, typed: Counter[str]) -> None:
        """Enter these words, shortest first, since a word's parts are looked up in the table."""
        frequent = [key for key, count in typed.items() if count >= _FREQUENT and key.isalpha()]
        self.model.neighbours = typos.build_index(frequent)
        keys = sorted(typed, key=lambda key: (len(key), key))
        usual, self.beam = self.beam, Beam(known=32, unknown=4, margin=4.5)
        for start in range(0, len(keys), _BATCH):
            batch = keys[start : start + _BATCH]
            for key, whole in zip(batch, self.read_whole(batch), strict=True):
                self._enter(key, self._remembered(key, whole))
        self.beam = usual
        for key in keys:
            self._enter(key, self.read_in_parts(key))
        for key, readings in {key: [*self._typos(key, typed)] for key in keys}.items():
            self._enter(key, readings)

    def _enter(self, key: str, readings: Iterable[Reading]) -> None:
        if judged := [self._judged(key, reading) for reading in readings]:
            known, taught = [*self.look_up(key), *judged], self._taught.get(key, Counter())
            self.table[key] = self.best([r for r in known if taught[r.text] >= RULING] or known)

    def _typos(self, key: str, typed: Counter[str]) -> Iterator[Reading]:
        for meant, slip in typos.neighbours(key, self.model.neighbours):
            if typed[meant] > 3 * typed[key]:
                yield from self.read_as(meant, slip)

    def _remembered(self, key: str, whole: Sequence[Reading]) -> Iterator[Reading]:
        readings = {reading.text: reading for reading in whole}
        for text in (*self._chat.typed.get(key, ()), *self._listed.typed.get(key, ())):
            if (
                text not in readings
                and text not in self._loans
                and all(w in self._knowledge.sinhala for w in text.split())
            ):
                parts = map(self._unspelt, text.split())
                readings[text] = self.adjust(
                    reduce(self.combine, parts), ("spelling", _UNSPELLABLE)
                )
        for text, reading in readings.items():
            if is_sinhala(text):
                spelling = sum(value for name, value in reading.features if name == "spelling")
                listed = self._listed.gain(key, text, spelling)
                chat = self._chat.gain(key, text, spelling + listed)
                reading = self.adjust(reading, ("listed", listed), ("remembered", chat))
            yield reading

    def _unspelt(self, word: str) -> Reading:
        prior, formality = self._knowledge.sinhala[word], self._knowledge.formality.get(word, 0)
        return self.as_sinhala(Candidate(word, 0, log10(prior), formality))

    def _judged(self, key: str, reading: Reading) -> Reading:
        """Mark a reading down by how seldom the references chose it."""
        if not (taught := self._taught.get(key)):
            return reading
        count = taught[reading.text if is_sinhala(reading.text[-1]) else key]
        share = log10((count + 0.5) / (taught.total() + 0.5))
        # Decoding favours the commoner reading even more than it should, and learns from that.
        decoded = self._decoded.get(key, taught)
        expected = taught.total() * decoded[reading.text] / decoded.total()
        surplus = log10((count + 2) / (expected + 2)) if key in self._decoded else 0
        name = "seldom taught" if count else "never taught"
        return self.adjust(reading, (name, share), ("taught more than decoded", surplus))

    def write(self, folder: Path) -> None:
        rows = [
            f"{key}\t{''.join(map(_character, reading.ranks))}\t{reading.text}"
            for key, readings in self.table.items()
            for reading in readings
        ]
        Trie([*rows, *self.table]).save(str(folder / READINGS))
        self.model.neighbours.save(str(folder / NEIGHBOURS))


def _character(rank: float) -> str:
    return chr(max(TABLE_ZERO + round(TABLE_SCALE * rank), ord(" ")))
