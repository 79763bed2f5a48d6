"""A noisy-channel spelling corrector (Kernighan et al. 1990) with a trigram language model.

Candidates for an unknown word are weighed against its being right as typed: a name or a new word.
"""

import json
import lzma
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from string import ascii_lowercase

import numpy as np

from nivaradi.models import ngram
from nivaradi.models.decoder import Arc, Decoder
from nivaradi.models.folder import verify
from nivaradi.models.spelling.channel import TypoModel
from nivaradi.models.spelling.neighbours import NeighbourIndex

KIND = "spelling"
FORMAT_VERSION = 1
LEXICON = "lexicon.json.xz"

_LONGEST_WORD = 24
# Among shorter words, nearly every string is one edit from some rarity.
_SHORTEST_RARE_WORD = 6
_SUGGESTIONS = 7
_RAREST = 6.5
_COMMON_WORDS = 4000
# All costs are in log10. The first is that of a word being misspelt at all.
_MISSPELLING_COST = 1.2
# The trigram model scores all unknown words as one, which makes each seem common.
_UNKNOWN_COST = 2.5
_LISTED_COST = 1.0
_NAME_COST = 1.0
_LOST_SPACE_COST = 2.4
_LOST_APOSTROPHE_COST = 0.3


@dataclass(frozen=True, slots=True)
class SpellingCandidates:
    """The spellings for one unknown word, best first."""

    spellings: tuple[str, ...]
    scores: np.ndarray
    """For each spelling, its log10 odds against the word being right as typed."""
    listed: bool
    """Whether the word is a well-known misspelling."""


class Speller:
    def __init__(self, folder: Path) -> None:
        verify(folder, KIND, FORMAT_VERSION)
        lexicon = json.loads(lzma.decompress((folder / LEXICON).read_bytes()))
        # Words that may be suggested, commonest first, in their usual case.
        self._usual = {word.lower(): word for word in lexicon["suggested"]}
        self._known = frozenset(lexicon["accepted"]).union(self._usual)
        self._listed: dict[str, list[str]] = lexicon["misspellings"]
        self._certain: dict[str, str] = lexicon["certain"]
        self._common = frozenset(w for w in lexicon["suggested"][:_COMMON_WORDS] if w.islower())
        self._channel = TypoModel(lexicon["slips"])
        self._neighbours = NeighbourIndex(self._usual)
        self._words = ngram.load(folder / "words.lm")
        self._letters = ngram.load(folder / "letters.lm")
        self._decoder = Decoder(self._words, beam=_SUGGESTIONS + 1, margin=30)
        self._unigram = lru_cache(maxsize=20_000)(self._unigram_score)
        self._arcs = lru_cache(maxsize=10_000)(self._lattice_arcs)

    def knows(self, word: str) -> bool:
        lower = word.lower()
        return lower in self._known or lower.removesuffix("'s") in self._known

    def is_rare(self, word: str) -> bool:
        return word.lower() not in self._words

    def gain(self, words: Sequence[str], start: int, end: int, new: Sequence[str]) -> float:
        """How much likelier, in log10, the words are with `new` from `start` to `end`."""
        before, after = words[max(start - 2, 0) : start], words[end : end + 2]
        was, now = (
            self._words.score(" ".join((*before, *middle, *after)).lower(), start < 2, False)
            - _UNKNOWN_COST * sum(map(self.is_rare, middle))
            for middle in (words[start:end], new)
        )
        return float(now - was)

    def fluency(self, words: Sequence[str]) -> float:
        """How much the words' order adds to their probability, in log10 a word."""
        together = self._words.score(" ".join(words).lower(), True, False)
        apart = sum(map(self._unigram, words))
        return float(together - apart) / len(words)

    def rarity(self, word: str) -> float:
        """Minus the log10 probability of the word. An unknown word is the rarest of all."""
        return _RAREST if self.is_rare(word) else -self._unigram(word)

    def _unigram_score(self, word: str) -> float:
        return float(self._words.score(word.lower(), False, False))

    def candidates(
        self, words: Sequence[str], suspects: Iterable[int]
    ) -> dict[int, SpellingCandidates]:
        """For the words at the indexes `suspects`, less those with no likely spelling."""
        lattice = [[Arc(word, (word.lower(),), 0)] for word in words]
        columns = {at: arcs for at in suspects if len(arcs := self._arcs(words[at].lower())) > 1}
        if len(columns) > 1:
            # Each word is then judged beside the best spellings of its neighbours.
            path = self._decoder.best([columns.get(at, arcs) for at, arcs in enumerate(lattice)])
            lattice = [[arc] for arc in path]
        found = {}
        for at, arcs in columns.items():
            before = lattice[max(at - 2, 0) : at]
            paths = self._decoder.n_best([*before, arcs, *lattice[at + 1 : at + 3]])
            scores = {path[len(before)].text: score for score, path in paths}
            as_typed = scores.pop(arcs[0].text, min(scores.values()))
            odds = np.array([*scores.values()]) - as_typed
            listed = arcs[0].text in self._listed or arcs[0].text in self._certain
            found[at] = SpellingCandidates(tuple(scores), odds, listed)
        return found

    def _lattice_arcs(self, word: str) -> list[Arc]:
        """The word as typed, taken for a name or a new word; then what it may be a typo for."""
        if len(word) > _LONGEST_WORD:
            return []
        costs: dict[str, float] = {}
        for right, cost in self._replacements(word):
            costs[right] = min(cost, costs.get(right, cost))
        likeliest = sorted(costs, key=lambda c: costs[c] - self._words.score(c, False, False))
        as_typed = Arc(word, (ngram.UNKNOWN,), self._letters.score(" ".join(word)))
        return [as_typed] + [
            Arc(self.in_usual_case(right), tuple(right.split()), -costs[right] - _MISSPELLING_COST)
            for right in likeliest[:_SUGGESTIONS]
        ]

    def _replacements(self, word: str) -> Iterator[tuple[str, float]]:
        if word in self._certain:
            yield self._certain[word], 0
            return
        for right in self._listed.get(word, ()):
            yield right, _LISTED_COST
        most = 1 if len(word) < 4 else 2 if len(word) < 8 else 3
        for right in self._neighbours.near(word, most):
            if right.replace("'", "") == word:
                yield right, _LOST_APOSTROPHE_COST
            else:
                is_name = not self._usual[right].islower()
                yield right, self._channel.cost(right, word) + _NAME_COST * is_name
        if len(word) >= _SHORTEST_RARE_WORD:
            for right in sorted(
                filter(self.is_rare, self._known.intersection(_one_edit_away(word)))
            ):
                yield right, self._channel.cost(right, word) + _UNKNOWN_COST
        for at in range(1, len(word) - 1):
            left, right = word[:at], word[at:]
            if (left in ("a", "i") or (at > 1 and left in self._common)) and right in self._common:
                yield f"{left} {right}", _LOST_SPACE_COST

    def in_usual_case(self, phrase: str) -> str:
        return " ".join(self._usual.get(word.lower(), word) for word in phrase.split())


def _one_edit_away(word: str) -> Iterator[str]:
    for at in range(1, len(word)):
        head, tail = word[:at], word[at:]
        yield head + tail[1:]
        yield head + tail[1:2] + tail[0] + tail[2:]
        yield from (head + letter + rest for letter in ascii_lowercase for rest in (tail, tail[1:]))
