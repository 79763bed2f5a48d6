"""Weighs the tagger's proposals against what else the sentence shows.

There are two questions. Is an edit right, if the sentence is a learner's? And does the sentence
need correcting at all? The tagger learns from text with an error every ten words, so it finds
something in many a fluent sentence. Each answer is a weighted sum of signs, and means yes above 0.
Prose and chat have weights of their own, which `ops/recipes/english_confidence.py` fits.
"""

import json
from collections import defaultdict
from collections.abc import Sequence
from importlib.resources import files
from math import log
from typing import NamedTuple

from nivaradi.models.spelling.speller import Speller
from nivaradi.models.spelling.words import STAND_IN
from nivaradi.models.tagger import word_classes as classes
from nivaradi.processors.correct.articles import article_for
from nivaradi.processors.correct.corroboration import Corroboration
from nivaradi.processors.correct.passage import Change

Signs = dict[str, float]

WEIGHTS: dict[str, dict[str, Signs]] = json.loads(
    (files(__package__) / "confidence.json").read_bytes()
)

_USUAL_RARITY = 3.1
_USUAL_LENGTH = 15
_NEAR = 2
# How many words may part a noun from the verb that agrees with it.
_SUBJECT_REACH = 6
_PERSONAL = frozenset("i you we he she me my your our us please".split())


class Candidate(NamedTuple):
    change: Change
    probability: float
    """As the tagger has it."""
    corroboration: Corroboration


class Evidence(NamedTuple):
    """What is known of the writer apart from the tagger's proposals."""

    prose: bool
    mended: bool
    """Whether a misspelling or a broken rule has been found in the sentence."""
    faulty: bool
    """Whether an earlier reading has found it in need of correcting."""

    @property
    def style(self) -> str:
        return "prose" if self.prose else "chat"


def odds(weights: Signs, signs: Signs) -> float:
    return sum(weights.get(name, 0) * value for name, value in signs.items())


class Clues:
    """The signs in one reading of a sentence."""

    def __init__(
        self, speller: Speller, words: list[str], candidates: list[Candidate], evidence: Evidence
    ) -> None:
        self._speller, self._words, self._evidence = speller, words, evidence
        self._candidates = candidates
        self._stems = {word.lower().partition("'")[0] for word in words}
        self._personal = not _PERSONAL.isdisjoint(self._stems)
        # Rival cures divide the tagger's belief, so it is also summed for each place.
        self._doubt: dict[int, float] = defaultdict(float)
        self._doubt_of_kind: dict[tuple[str, int], float] = defaultdict(float)
        for change, probability, _ in candidates:
            self._doubt[change.start] += probability
            self._doubt_of_kind[change.kind, change.start] += probability
        self._all_doubt = sum(self._doubt.values())

    def likely(self, weights: Signs) -> list[tuple[float, Candidate]]:
        """The edits that are likelier right than wrong, with their odds, best first."""
        weighed = ((odds(weights, self.of_edit(c)), c) for c in self._candidates)
        return sorted((entry for entry in weighed if entry[0] > 0), key=lambda entry: -entry[0])

    def of_edit(self, candidate: Candidate) -> Signs:
        change, at = candidate.change, candidate.change.start
        here = self._doubt[at]
        near = sum(self._doubt.get(place, 0) for place in range(at - _NEAR, at + _NEAR + 1))
        return self._of_both(candidate) | {
            f"{self._kind(change)}, personal": self._personal,
            self._exchange(change): 1,
            "rivals": here - candidate.probability,
            f"{change.kind} rivals": self._rivals_in_number(change),
            "doubt near": log(0.1 + near - here),
            "doubt elsewhere": log(0.1 + self._all_doubt - here),
            "first word": not at,
            "read again": self._evidence.faulty,
        }

    def of_sentence(self, likely: Sequence[tuple[float, Candidate]]) -> Signs:
        words = self._words
        best, second, third, *_ = *(value for value, _ in likely), 0, 0
        likeliest = likely[0][1]
        names = sum(word[0].isupper() and word.partition("'")[0] != "I" for word in words[1:])
        ordinary = (word for word in words if word.islower() and word != STAND_IN)
        rarity = sum(self._speller.rarity(word) - _USUAL_RARITY for word in ordinary)
        return self._of_both(likeliest) | {
            "best edit": min(best, 4),
            "other edits": min(second + third, 4),
            "doubt": log(self._all_doubt),
            # Rare words, names and figures mark a fluent writer, or a title or a list.
            "names": min(names, 3),
            "figures": any(word[0].isdigit() for word in words),
            "compounds": any("-" in word for word in words),
            # One rare word says little, however short the sentence.
            "rarity": rarity / max(len(words), 12),
            # Fluent people clip their chat: "pushed a fix, tests green".
            "clipped start": not likeliest.change.start and words[-1] != ".",
            "commas": "," in words,
            "no subject": classes.SUBJECTS.isdisjoint(self._stems),
        }

    def _of_both(self, candidate: Candidate) -> Signs:
        """The signs that speak for an edit, and so for the sentence whose best edit it is."""
        change, probability, corroboration = candidate
        return {
            "bias": 1,
            self._kind(change): 1,
            "tagger": _log_odds(probability),
            "trigrams": self._trigram_gain(change),
            f"{change.kind}, {corroboration.name.lower()}": corroboration.value != 0,
            "mended": self._evidence.mended,
            "length": self._length(),
            "personal": self._personal,
        }

    @staticmethod
    def _kind(change: Change) -> str:
        added = change.start == change.end
        return change.kind + (" added" if added else "" if change.words else " removed")

    def _exchange(self, change: Change) -> str:
        """Some are seldom sure: "the" for "a" mostly depends on what was said before."""
        old, new = self._words[change.start : change.end], change.words
        return " ".join((*old, ">", *new)).lower()

    def _trigram_gain(self, change: Change) -> float:
        words, new = self._words, change.words
        if new == ("a",) and change.end < len(words):
            new = (article_for(words[change.end], self._speller.knows) or "a",)
        return max(-4, min(self._speller.gain(words, change.start, change.end, new), 4))

    def _rivals_in_number(self, change: Change) -> float:
        """ "The tests is failing" is cured at its noun or at its verb."""
        if change.kind not in ("number", "agreement"):
            return 0
        other, step = ("agreement", 1) if change.kind == "number" else ("number", -1)
        places = (change.start + step * gap for gap in range(1, _SUBJECT_REACH + 1))
        return max(self._doubt_of_kind.get((other, place), 0) for place in places)

    def _length(self) -> float:
        """A long sentence offers more chances of a false alarm."""
        return log(min(max(len(self._words), 8), 50) / _USUAL_LENGTH)


def _log_odds(probability: float) -> float:
    return log(probability / (1.001 - probability))
