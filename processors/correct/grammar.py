"""Chooses which of the tagger's proposals to act on."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from nivaradi.models.spelling.speller import Speller
from nivaradi.models.spelling.words import STAND_IN, capitalized
from nivaradi.models.tagger import word_classes as classes
from nivaradi.models.tagger.labels import Action
from nivaradi.models.tagger.proposals import Proposal
from nivaradi.processors.correct.confidence import (
    EDIT,
    SENTENCE,
    Evidence,
    edit_signs,
    odds,
    sentence_signs,
)
from nivaradi.processors.correct.passage import Change
from nivaradi.processors.correct.reasons import explain

_ONLY_IN_PROSE = ("punctuation", "capitalization")
_NEAR = 1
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
# In British English one is "in hospital", or visits "the hospital". The tagger read American.
_INSTITUTIONS = frozenset(
    "hospital university uni college school church temple campus court prison".split()
)
_ALWAYS_PLURAL = frozenset({"maths", "thanks", "congratulations", "regards", "clothes"})
_SURE_OF_NUMBER = 0.75
# A change seldom brings a new error to light, so only a short sentence is read again for that.
_CHEAP_TO_READ = 10


class Verdict(NamedTuple):
    changes: list[Change]
    settled: bool
    """Whether another pass would find nothing, most likely."""


class Grammar:
    def __init__(self, speller: Speller) -> None:
        self._speller = speller

    def choose(
        self, words: list[str], proposals: list[Proposal], evidence: Evidence, *, faulty: bool
    ) -> Verdict:
        """`faulty` says that an earlier pass has found the sentence in need of correcting.

        Kinds that are switched off compete too, or a worse cure would take their place.
        """
        weighed = []
        for proposal, change in self.allowed(words, proposals, evidence.prose):
            signs = edit_signs(self._speller, words, proposal, change.kind, evidence)
            weighed.append((odds(EDIT, signs), proposal, change))
        likely = sorted((entry for entry in weighed if entry[0] > 0), key=lambda entry: -entry[0])
        if not likely or not (faulty or self._seems_faulty(words, likely, evidence)):
            return Verdict([], settled=True)
        chosen = [*_independent((proposal, change) for _, proposal, change in likely)]
        # A proposal that lost to another cure for the same words is not waiting for anything.
        waiting = {(p.start, p.end) for _, p, _ in likely} - {(p.start, p.end) for p, _ in chosen}
        return Verdict([c for _, c in chosen], settled=not waiting and len(words) > _CHEAP_TO_READ)

    def _seems_faulty(
        self, words: list[str], likely: list[tuple[float, Proposal, Change]], evidence: Evidence
    ) -> bool:
        edit_odds = [value for value, _, _ in likely]
        return odds(SENTENCE, sentence_signs(self._speller, words, edit_odds, evidence)) > 0

    def allowed(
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
        if kind == "article" and (self._is_strange(after) or _article_is_optional(words, proposal)):
            return False
        if kind == "agreement" and not _COLLECTIVES.isdisjoint(words[: proposal.start][-2:]):
            return False
        if kind == "number" and old[0].lower() in _ALWAYS_PLURAL:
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
        return word == STAND_IN or (word.isalpha() and self._speller.is_rare(word))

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


def _article_is_optional(words: list[str], proposal: Proposal) -> bool:
    before = "".join(words[: proposal.start][-1:])
    place, after, *_ = *words[proposal.end :], ".", "."
    ends_phrase = (
        not after.isalpha() or after in _FUNCTION_WORDS - {"of"} or after in classes.ADVERBS
    )
    if (before, place) == ("since", "morning"):
        return True
    return before in ("in", "at", "to", "from") and place in _INSTITUTIONS and ends_phrase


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
