"""Chooses which of the tagger's proposals to act on."""

from collections.abc import Iterator

from nivaradi.models.spelling.speller import Speller
from nivaradi.models.spelling.words import STAND_IN, capitalized
from nivaradi.models.tagger import word_classes as classes
from nivaradi.models.tagger.labels import Action
from nivaradi.models.tagger.proposals import Proposal
from nivaradi.processors.correct.passage import Change, Passage
from nivaradi.processors.correct.reasons import explain
from nivaradi.processors.correct.thresholds import threshold

_ONLY_IN_PROSE = ("punctuation", "capitalization")
_NEAR = 2
_FUNCTION_WORDS = (
    classes.DETERMINERS
    | classes.PREPOSITIONS
    | classes.AUXILIARIES
    | classes.PRONOUNS
    | {"that", "and", "so", "but", ","}
) - {"no", "please", "without"}
RIVAL = 0.75


class Grammar:
    def __init__(self, speller: Speller) -> None:
        self._speller = speller

    def choose(
        self, passage: Passage, proposals: list[Proposal], prose: bool, faulty: bool
    ) -> list[Change]:
        """The changes to make in this pass. `faulty` says that the sentence has had an error."""
        ranked = sorted(self._allowed(passage, proposals, prose), key=lambda p: -p[0].probability)
        if not faulty and not any(
            p.probability > threshold(c.kind, p, first=True) for p, c in ranked
        ):
            return []
        chosen: list[Change] = []
        taken: set[int] = set()
        unsure = False
        for proposal, change in ranked:
            if proposal.probability < threshold(change.kind, proposal, first=False):
                continue
            # Two doubtful changes may be rival cures for one error: "the boy run".
            doubtful = proposal.probability < RIVAL and change.kind in ("number", "agreement")
            if change.start in taken or change.end in taken or (doubtful and unsure):
                continue
            unsure = unsure or change.kind in ("number", "agreement")
            chosen.append(change)
            taken.update(range(change.start - _NEAR, change.end + _NEAR + 1))
        return chosen

    def _allowed(
        self, passage: Passage, proposals: list[Proposal], prose: bool
    ) -> Iterator[tuple[Proposal, Change]]:
        words = passage.words
        for proposal in proposals:
            kind, reason = explain(words, proposal)
            if (prose or kind not in _ONLY_IN_PROSE) and self._is_safe(words, proposal, kind):
                change = self._keeping_the_capital(
                    words, Change(proposal.start, proposal.end, proposal.words, kind, reason)
                )
                if passage.allows(change):
                    yield proposal, change

    def _is_safe(self, words: list[str], proposal: Proposal, kind: str) -> bool:
        """Rule out what the tagger cannot know, and what would change the meaning."""
        old = words[proposal.start : proposal.end]
        after = words[proposal.end] if proposal.end < len(words) else ""
        if kind == "article" and self._is_strange(after):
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
