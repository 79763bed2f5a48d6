"""Chooses which of the tagger's proposals to act on."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from nivaradi.models.spelling.speller import Speller
from nivaradi.models.spelling.words import STAND_IN, capitalized
from nivaradi.models.tagger import word_classes as classes
from nivaradi.models.tagger.labels import Action
from nivaradi.models.tagger.proposals import Proposal
from nivaradi.processors.correct.confidence import Evidence, edit_odds, sentence_odds
from nivaradi.processors.correct.passage import Change
from nivaradi.processors.correct.reasons import explain

_ONLY_IN_PROSE = ("punctuation", "capitalization")
_NEAR = 1
_LEAST_PROBABILITY = 0.15
_FUNCTION_WORDS = (
    classes.DETERMINERS
    | classes.PREPOSITIONS
    | classes.AUXILIARIES
    | classes.PRONOUNS
    | {"that", "and", "so", "but", ","}
) - {"no", "please", "without"}
# British English gives these a plural verb as freely as a singular.
_COLLECTIVES = frozenset(
    "team staff government committee council family crew band audience board couple data".split()
)
_SURE_OF_NUMBER = 0.75
# These changes seldom bring another error to light.
_LOCAL = ("article", "punctuation", "capitalization", "agreement", "preposition", "spacing")
# A proposal that falls short by less than this may pass once its neighbours are mended.
_WITHIN_REACH = 1.0


class Verdict(NamedTuple):
    changes: list[Change]
    surest: float
    """The probability of the surest of them."""
    settled: bool
    """Whether another pass would find nothing, most likely."""


class Grammar:
    def __init__(self, speller: Speller) -> None:
        self._speller = speller

    def choose(self, words: list[str], proposals: list[Proposal], evidence: Evidence) -> Verdict:
        """Kinds that are switched off compete too, or a worse cure would take their place."""
        allowed = list(self._allowed(words, proposals, evidence.prose))
        if not allowed:
            return Verdict([], 0, settled=True)
        allowed.sort(key=lambda pair: -pair[0].probability)
        prior = sentence_odds(self._speller, words, evidence)
        weighed = []
        for proposal, change in allowed:
            apart = (p.probability for p, _ in allowed if abs(p.start - proposal.start) > _NEAR)
            other = max(next(apart, 0), evidence.surest_error)
            odds = prior + edit_odds(self._speller, words, proposal, change.kind, other)
            if odds > -_WITHIN_REACH:
                weighed.append((odds, proposal, change))
        weighed.sort(key=lambda entry: -entry[0])
        likely = (
            (p, c) for odds, p, c in weighed if odds > 0 and p.probability > _LEAST_PROBABILITY
        )
        chosen = list(_independent(likely))
        changes = [change for _, change in chosen]
        settled = len(chosen) == len(weighed) and all(c.kind in _LOCAL for c in changes)
        return Verdict(changes, max((p.probability for p, _ in chosen), default=0), settled)

    def _allowed(
        self, words: list[str], proposals: list[Proposal], prose: bool
    ) -> Iterator[tuple[Proposal, Change]]:
        for proposal in proposals:
            kind, reason = explain(words, proposal)
            if (prose or kind not in _ONLY_IN_PROSE) and self._is_safe(words, proposal, kind):
                change = self._keeping_the_capital(
                    words, Change(proposal.start, proposal.end, proposal.words, kind, reason)
                )
                yield proposal, change

    def _is_safe(self, words: list[str], proposal: Proposal, kind: str) -> bool:
        """Rule out what the tagger cannot know, and what would change the meaning."""
        old = words[proposal.start : proposal.end]
        after = words[proposal.end] if proposal.end < len(words) else ""
        if kind == "article" and self._is_strange(after):
            return False
        if kind == "agreement" and not _COLLECTIVES.isdisjoint(words[: proposal.start][-2:]):
            return False
        if not old:
            return proposal.words != (".",) and (proposal.start > 0 or kind != "punctuation")
        if not all(self._speller.knows(word) or not word[0].isalnum() for word in old):
            return False
        if not proposal.words:
            word = old[0].lower()
            repeated = word == after.lower() or word in ("more", "most")
            negates = word.endswith("n't")
            return len(words) > 2 and (repeated or (word in _FUNCTION_WORDS and not negates))
        is_name = proposal.start > 0 and old[0][0].isupper() and old[0] != "I"
        if is_name and proposal.action not in (Action.LOWER_CASE, Action.POSSESSIVE):
            return False
        new = proposal.words[0]
        return new != "cannot" and (self._speller.knows(new) or not new[0].isalpha())

    def _is_strange(self, word: str) -> bool:
        return word == STAND_IN or (word.isalpha() and not self._speller.knows(word))

    def _keeping_the_capital(self, words: list[str], change: Change) -> Change:
        """When the first word changes, the capital passes to the new first word."""
        if change.start or not words[0][0].isupper() or change.kind == "capitalization":
            return change
        end = change.end + (not change.words or not change.end)
        new = [*change.words, *words[change.end : end]]
        if not new:
            return change
        rest = [self._speller.in_usual_case(w) if w == words[0] else w for w in new[1:]]
        return Change(0, end, (capitalized(new[0]), *rest), change.kind, change.reason)


def _independent(ranked: Iterable[tuple[Proposal, Change]]) -> Iterator[tuple[Proposal, Change]]:
    """Leave for the next pass what may be a rival cure for the same error: "the boy run"."""
    taken: set[int] = set()
    number_changed = False
    for proposal, change in ranked:
        of_number = change.kind in ("number", "agreement")
        rival = of_number and number_changed and proposal.probability < _SURE_OF_NUMBER
        if not rival and taken.isdisjoint((change.start, change.end)):
            number_changed = number_changed or of_number
            taken.update(range(change.start - _NEAR, change.end + _NEAR + 1))
            yield proposal, change
