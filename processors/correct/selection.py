"""Turns candidates' features into calibrated scores, and picks the edits to apply and to offer."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from math import log, tanh
from typing import NamedTuple

from nivaradi.models.tagger import word_classes as classes
from nivaradi.processors.correct.passage import Change

Features = dict[str, float]

# Changing a correct sentence is the worst mistake, so its first edit needs the most evidence.
_FIRST_EDIT = {"prose": 0.48, "chat": 0.5}
_FURTHER_EDIT = {"prose": 0.25, "chat": 0.35}
_MEANING_MARGIN = 0.12
_SUGGESTION = 0.3
_WORTH_ANOTHER_PASS = 0.15
# Competing edits split one probability, so two neighbours whose sum is past this are both meant.
_BOTH_MEANT = 1.3
_SURE_OF_NUMBER = 0.75
_MAY_CHANGE_MEANING = frozenset({"tense", "word_choice", "word_form", "confusion"})


class EditCandidate(NamedTuple):
    change: Change
    features: Features


class Selection(NamedTuple):
    applied: list[Change]
    suggested: list[Change]
    is_final: bool
    """Whether another pass is unlikely to find more."""


def logit(probability: float) -> float:
    return log((probability + 1e-4) / (1.0001 - probability))


def scored(candidate: EditCandidate, weights: Mapping[str, float]) -> Change:
    total = sum(weights.get(name, 0) * value for name, value in candidate.features.items())
    return replace(candidate.change, score=round((1 + tanh(total / 2)) / 2, 3))


def select(words: list[str], changes: list[Change], prose: bool, faulty: bool) -> Selection:
    """`faulty` says that the sentence has been corrected once already.

    Kinds that are switched off compete too, or a worse edit would take their place.
    """
    style = "prose" if prose else "chat"
    margins = {c: _score(c) - _MEANING_MARGIN * _may_change_meaning(words, c) for c in changes}
    faulty = faulty or max(margins.values(), default=0) >= _FIRST_EDIT[style]
    sure = {c for c, margin in margins.items() if faulty and margin >= _FURTHER_EDIT[style]}
    likely = (change for change in margins if _score(change) >= _SUGGESTION or change in sure)
    compatible = [
        *_compatible(sorted(likely, key=lambda c: (c not in sure, not c.rule, -_score(c))))
    ]
    applied = [change for change in compatible if change in sure]
    spans = {(change.start, change.end) for change in applied}
    pending = any(
        _score(c) > _WORTH_ANOTHER_PASS and (c.start, c.end) not in spans for c in changes
    )
    is_final = prose and not pending and all(change.kind != "spelling" for change in applied)
    return Selection(applied, [change for change in compatible if change not in sure], is_final)


def _score(change: Change) -> float:
    return change.score or 0


def _may_change_meaning(words: list[str], change: Change) -> bool:
    """It changes a content word, a tense, the voice, or whether the sentence is negated."""
    old = [word.lower() for word in words[change.start : change.end]]
    negations = [any(map(classes.is_negation, side)) for side in (old, change.words)]
    voice = change.kind == "auxiliary" and not classes.BE.isdisjoint((*old, *change.words))
    return change.kind in _MAY_CHANGE_MEANING or voice or negations[0] != negations[1]


def _compatible(ranked: Iterable[Change]) -> Iterator[Change]:
    """Leave for the next pass what may be another fix for the same error, as in "the boy run"."""
    edges: dict[int, Change] = {}
    covered: set[float] = set()
    number_in_doubt = False
    for change in ranked:
        # A gap lies half-way between two words.
        span = {half / 2 for half in range(2 * change.start, 2 * change.end - 1)}
        span = span or {change.start - 0.5}
        of_number = change.kind in ("number", "agreement")
        competes = of_number and number_in_doubt and _score(change) < _SURE_OF_NUMBER
        neighbours = (edges[at] for at in (change.start, change.end) if at in edges)
        both_meant = all(
            not other.rule and _score(other) + _score(change) > _BOTH_MEANT for other in neighbours
        )
        if both_meant and not competes and covered.isdisjoint(span):
            number_in_doubt = number_in_doubt or of_number
            edges |= dict.fromkeys((change.start, change.end), change)
            covered |= span
            yield change
