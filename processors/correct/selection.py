"""Turns candidates' features into calibrated scores, and picks the edits to apply and to offer."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from math import log, tanh
from typing import NamedTuple

from nivaradi.models.tagger import word_classes as classes
from nivaradi.processors.correct.passage import Change

Features = dict[str, float]

# Changing a correct sentence is the worst mistake, so its first edit needs the most evidence.
_FIRST_EDIT = {"prose": 0.68, "chat": 0.61}
# The next needs less, and each edit after it less again, down to the score of a suggestion.
_SECOND_EDIT, _STEP_DOWN = 0.48, 0.03
# A word that no dictionary has is worth a little more risk.
_SPELLING_ALLOWANCE = 0.15
# The least score for an edit that may change the meaning.
_CONTENT_EDIT, _MEANING_EDIT = 0.65, 0.5
_SUGGESTION = 0.3
_WORTH_ANOTHER_PASS = 0.15
# Competing edits split one probability, so two neighbours whose sum is past this are both meant.
_BOTH_MEANT = 1.3
_SURE_OF_NUMBER = 0.75
_CHOICES_OF_WORD = frozenset({"word_choice", "word_form", "confusion"})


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


def select(words: list[str], changes: list[Change], prose: bool, made: int) -> Selection:
    """`made` counts the edits that the sentence has had already.

    Kinds that are switched off compete too, and an edit that is held back keeps its place. Or a
    worse edit would take it.
    """
    likely = (change for change in changes if _score(change) >= _SUGGESTION)
    applied: list[Change] = []
    suggested: list[Change] = []
    for change in _compatible(sorted(likely, key=_rank)):
        earlier = made + len(applied)
        needed = _SECOND_EDIT - _STEP_DOWN * (earlier - 1)
        needed = needed if earlier else _FIRST_EDIT["prose" if prose else "chat"]
        needed -= _SPELLING_ALLOWANCE * (change.kind == "spelling")
        sure = _score(change) >= max(needed, _least_score(words, change))
        (applied if sure else suggested).append(change)
    spans = {(change.start, change.end) for change in applied}
    pending = any(
        _score(c) > _WORTH_ANOTHER_PASS and (c.start, c.end) not in spans for c in changes
    )
    is_final = prose and not pending and all(change.kind != "spelling" for change in applied)
    return Selection(applied, suggested, is_final)


def _score(change: Change) -> float:
    return change.score or 0


def _rank(change: Change) -> float:
    """A likely rule goes first, since it fixes the whole of an error that the tagger half sees."""
    return -_score(change) - (change.rule is not None and _score(change) > _CONTENT_EDIT)


def _least_score(words: list[str], change: Change) -> float:
    """For a change of a content word, a tense, the voice, a negation or a phrasal verb."""
    old = [word.lower() for word in words[change.start : change.end]]
    if change.kind in _CHOICES_OF_WORD and classes.FUNCTION_WORDS.isdisjoint((*old, *change.words)):
        return _MEANING_EDIT if change.rule else _CONTENT_EDIT
    negations = [any(map(classes.is_negation, side)) for side in (old, change.words)]
    voice = change.kind == "auxiliary" and not classes.BE.isdisjoint((*old, *change.words))
    particle = change.kind == "preposition" and not change.words
    risky = change.kind == "tense" or voice or particle or negations[0] != negations[1]
    return _MEANING_EDIT * risky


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
        both_meant = all(_are_both_meant(other, change) for other in neighbours)
        if both_meant and not competes and covered.isdisjoint(span):
            number_in_doubt = number_in_doubt or of_number
            edges |= dict.fromkeys((change.start, change.end), change)
            covered |= span
            yield change


def _are_both_meant(chosen: Change, neighbour: Change) -> bool:
    # Either alone mends "have went", and the two together give "I gone".
    if {chosen.kind, neighbour.kind} == {"auxiliary", "verb_form"}:
        return False
    return not chosen.rule and _score(chosen) + _score(neighbour) > _BOTH_MEANT
