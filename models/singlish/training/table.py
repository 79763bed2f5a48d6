"""Precomputes the candidates of frequent words, with features from the counts of word pairs."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from math import log10
from pathlib import Path

from marisa_trie import Trie

from nivaradi.models.singlish import typos
from nivaradi.models.singlish.candidates import (
    TABLE_SCALE,
    TABLE_ZERO,
    Candidate,
    CandidateGenerator,
    Slang,
)
from nivaradi.models.singlish.model import CANDIDATES, NEIGHBOURS, SinglishModel
from nivaradi.models.singlish.script import is_sinhala
from nivaradi.models.singlish.search import BeamWidth, WordMatch
from nivaradi.models.singlish.summary import summarize
from nivaradi.models.singlish.training.corpus import Pairs
from nivaradi.models.singlish.training.model_counts import RULING, ModelCounts

_BATCH = 500
_FREQUENT = 5
"""A word typed this often is one that a typo may have been meant as."""
_TAUGHT_WEIGHT = 5
_SMOOTHING = 10
"""A word's own spellings outweigh the channel once it has been typed this often."""
_MAX_WEIGHT = 0.7
"""The most that they ever count for, since the next typist may be unlike any before."""
_UNSPELLABLE = -8.0
_NONE: Counter[str] = Counter()


class _Spellings:
    """How often each word was typed in each way."""

    def __init__(self, pairs: Pairs, decoded: Pairs | None = None) -> None:
        self.typed: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.written: Counter[str] = Counter()
        for counted, discount in [(pairs, 0), (decoded or Counter(), 1)]:
            for (key, text), count in counted.items():
                # One sighting is only the model's own guess, and must not become its evidence.
                if count > discount:
                    self.typed[key][text] += count - discount
                self.written[text] += count

    def gain(self, key: str, text: str, spelling: float) -> float:
        """What interpolating these counts adds to the channel's log10 P(key | text)."""
        count = self.typed.get(key, _NONE)[text]
        total = self.written[text] + _SMOOTHING
        return log10(1 + _MAX_WEIGHT * (count / 10**spelling - self.written[text]) / total)


class TableBuilder(CandidateGenerator):
    """A generator whose table is in memory, where each candidate keeps its features."""

    margin = 4.0

    def __init__(self, model: SinglishModel, slang: Slang, counts: ModelCounts) -> None:
        self.table: dict[str, Sequence[Candidate]] = {}
        super().__init__(model, slang)
        self.look_up = self._look_up  # type: ignore[assignment]
        self._counts = counts
        self._taught = _Spellings(counts.taught).typed
        self._decoded = _Spellings(counts.decoded).typed
        # A ruling is no count of uses, and must not make the word's other spellings seem rare.
        weighted = Counter(
            {p: _TAUGHT_WEIGHT * (n % RULING or 1) for p, n in counts.taught.items()}
        )
        self._chat, self._listed = _Spellings(weighted, counts.decoded), _Spellings(counts.listed)

    def _look_up(self, key: str) -> Sequence[Candidate]:
        return self.table.get(key, [])

    def is_known(self, key: str) -> bool:
        return key in self.table

    def fill(self, typed: Counter[str]) -> None:
        """Enter these words, shortest first, since a word's parts are looked up in the table."""
        frequent = [key for key, count in typed.items() if count >= _FREQUENT and key.isalpha()]
        self.model.neighbours = typos.build_index(frequent)
        keys = sorted(typed, key=lambda key: (len(key), key))
        usual, self.beam = self.beam, BeamWidth(known=32, unknown=4, margin=4.5)
        for start in range(0, len(keys), _BATCH):
            batch = keys[start : start + _BATCH]
            for key, whole in zip(batch, self.as_one_word(batch), strict=True):
                self._enter(key, self._remembered(key, whole))
        self.beam = usual
        for key in keys:
            self._enter(key, self.in_parts(key))
        for key, candidates in {key: [*self._typos(key, typed)] for key in keys}.items():
            self._enter(key, candidates)

    def _enter(self, key: str, candidates: Iterable[Candidate]) -> None:
        if new := [self._with_counts(key, candidate) for candidate in candidates]:
            known, taught = [*self.look_up(key), *new], self._taught.get(key, _NONE)
            self.table[key] = self.prune([c for c in known if taught[c.text] >= RULING] or known)

    def _typos(self, key: str, typed: Counter[str]) -> Iterator[Candidate]:
        for meant, typo in typos.neighbours(key, self.model.neighbours):
            if typed[meant] > 3 * typed[key]:
                yield from self.as_typo_of(meant, typo)

    def _remembered(self, key: str, whole: Sequence[Candidate]) -> Iterator[Candidate]:
        candidates = {candidate.text: candidate for candidate in whole}
        for text in (*self._chat.typed.get(key, ()), *self._listed.typed.get(key, ())):
            is_new = text not in candidates and text not in self._loans
            if is_new and all(word in self._counts.sinhala for word in text.split()):
                joined = reduce(self.combine, map(self._unspelt, text.split()))
                candidates[text] = self.adjust(joined, ("spelling", _UNSPELLABLE))
        for text, candidate in candidates.items():
            if is_sinhala(text):
                spelling = sum(value for name, value in candidate.features if name == "spelling")
                listed = self._listed.gain(key, text, spelling)
                chat = self._chat.gain(key, text, spelling + listed)
                candidate = self.adjust(candidate, ("listed", listed), ("remembered", chat))
            yield candidate

    def _unspelt(self, word: str) -> Candidate:
        prior, formality = self._counts.sinhala[word], self._counts.formality.get(word, 0)
        return self.as_sinhala(WordMatch(word, 0, log10(prior), formality))

    def _with_counts(self, key: str, candidate: Candidate) -> Candidate:
        """Add how often the references chose this candidate for this key."""
        if not (taught := self._taught.get(key)):
            return candidate
        count = taught[_as_taught(key, candidate)]
        share = log10((count + 0.5) / (taught.total() + 0.5))
        # Decoding favours the commoner candidate even more than it should, and learns from that.
        decoded = self._decoded.get(key, taught)
        expected = taught.total() * decoded[candidate.text] / decoded.total()
        surplus = log10((count + 2) / (expected + 2)) if key in self._decoded else 0
        name = "seldom taught" if count else "never taught"
        return self.adjust(candidate, (name, share), ("taught more than decoded", surplus))

    def write(self, folder: Path) -> None:
        rows = [self._row(key, c) for key, candidates in self.table.items() for c in candidates]
        Trie([*rows, *self.table]).save(str(folder / CANDIDATES))
        self.model.neighbours.save(str(folder / NEIGHBOURS))

    def _row(self, key: str, candidate: Candidate) -> str:
        taught, decoded = self._taught.get(key, _NONE), self._decoded.get(key, _NONE)
        counts = [taught[_as_taught(key, candidate)], taught.total()]
        summary = summarize(candidate.features, [*counts, decoded[candidate.text], decoded.total()])
        return f"{key}\t{''.join(map(_character, candidate.scores))}{summary}\t{candidate.text}"


def _as_taught(key: str, candidate: Candidate) -> str:
    """References keep English as typed, however the candidate spells it."""
    return candidate.text if is_sinhala(candidate.text[-1]) else key


def _character(score: float) -> str:
    return chr(max(TABLE_ZERO + round(TABLE_SCALE * score), ord(" ")))
