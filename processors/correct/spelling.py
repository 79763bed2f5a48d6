"""Decides which unknown words are misspelt, and which are names, dishes or jargon."""

import re
from collections.abc import Iterator
from math import log10

import numpy as np

from nivaradi.models.routing.origins import NAME, SINHALA, WordOrigins
from nivaradi.models.spelling.speller import Doubt, Speller
from nivaradi.models.spelling.words import cased_like
from nivaradi.models.tagger.labels import Action
from nivaradi.models.tagger.model import Reading, Tagger
from nivaradi.processors.correct.passage import Change, Passage

# Not camelCase, an acronym or a word with accents: those are meant.
_ORDINARY = re.compile(r"[A-Za-z][a-z]{2,}(?:'[a-z]*)?|[Ii]m")
# All in log10 odds that the word is misspelt. Chat has more unknown words that are right.
_SURE = 4.0
_ENOUGH_IN_PROSE = -0.5
_ENOUGH_IN_CHAT = 0.6
_LISTED_BONUS = 3.0
_FIRST_CAPITAL_PENALTY = 1.0
_NAME_PENALTY = 5.0
_LOCAL_WORD_PENALTY = 2.5
# How far the best suggestion must be ahead, to be taken unasked; how far behind one is offered.
_CLEAR_LEAD = 1.5
_WORTH_OFFERING = 2.0
_CONTEXT_WEIGHT = 0.7
_FIT_WEIGHT = 0.25


class Spelling:
    def __init__(self, speller: Speller, origins: WordOrigins, tagger: Tagger) -> None:
        self._speller = speller
        self._origins = origins
        self._tagger = tagger

    def doubts(self, passage: Passage) -> dict[int, Doubt]:
        words = passage.words
        unknown = [
            at
            for at, word in enumerate(words)
            if _ORDINARY.fullmatch(word)
            and not self._speller.knows(word)
            and at not in passage.fixed
        ]
        if not unknown:
            return {}
        doubts = self._speller.doubts(words, unknown)
        origins = self._origins.likelihoods([words[at] for at in unknown]).argmax(axis=1)
        for at, origin in zip(unknown, origins, strict=True):
            if doubt := doubts.get(at):
                local = origin in (SINHALA, NAME)
                shift = _LISTED_BONUS if doubt.listed else -_LOCAL_WORD_PENALTY * local
                if words[at][0].isupper():
                    shift -= _NAME_PENALTY if at else _FIRST_CAPITAL_PENALTY
                doubts[at] = Doubt(doubt.suggestions, doubt.scores + shift, doubt.listed)
        return doubts

    def plain_cases(self, passage: Passage) -> Iterator[Change]:
        """The corrections that need no second opinion."""
        for at, doubt in self.doubts(passage).items():
            best, *rest = doubt.scores
            if best > _SURE and best - max(rest, default=0) > _CLEAR_LEAD:
                yield _change(passage, at, doubt.suggestions, doubt.scores)

    def judged_cases(self, passage: Passage, reading: Reading, prose: bool) -> Iterator[Change]:
        """The tagger says whether a word looks misspelt where it stands, and what belongs there."""
        for at, doubt in self.doubts(passage).items():
            kept = float(reading.actions[at, Action.KEEP])
            context = log10((1 - kept + 1e-4) / (kept + 1e-4))
            if doubt.scores[0] + _CONTEXT_WEIGHT * context > (
                _ENOUGH_IN_PROSE if prose else _ENOUGH_IN_CHAT
            ):
                fits = self._tagger.fit(
                    reading.guesses[at], [s.split()[0] for s in doubt.suggestions]
                )
                yield _change(passage, at, doubt.suggestions, doubt.scores + _FIT_WEIGHT * fits)


def _change(passage: Passage, at: int, suggestions: tuple[str, ...], scores: np.ndarray) -> Change:
    typed = passage.words[at]
    ranked = [
        i for i in np.argsort(-scores, kind="stable") if scores[i] > scores.max() - _WORTH_OFFERING
    ]
    best, *others = (cased_like(typed, suggestions[i]) for i in ranked[:4])
    reason = f"“{typed}” looks like a misspelling of “{best}”."
    return Change(at, at + 1, tuple(best.split()), "spelling", reason, tuple(others))
