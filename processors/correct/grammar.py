"""Chooses which of the tagger's proposals to act on."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from nivaradi.models.spelling.speller import Speller
from nivaradi.models.tagger.forms import Forms
from nivaradi.models.tagger.proposals import Proposal
from nivaradi.processors.correct.capital import keeping_the_capital
from nivaradi.processors.correct.confidence import WEIGHTS, Candidate, Clues, Evidence, odds
from nivaradi.processors.correct.corroboration import corroboration
from nivaradi.processors.correct.guards import is_safe
from nivaradi.processors.correct.passage import Change
from nivaradi.processors.correct.reasons import explain

_ONLY_IN_PROSE = ("punctuation", "capitalization")
_SURE_OF_NUMBER = 0.75
# Rivals share one probability, so two neighbours whose sum is past this are halves of one cure.
_BOTH_MEANT = 1.5


class Verdict(NamedTuple):
    changes: list[Change]
    settled: bool
    """Whether to read no more. In prose a change seldom brings a new error to light."""


class Grammar:
    def __init__(self, speller: Speller, forms: Forms) -> None:
        self._speller = speller
        self._forms = forms

    def choose(self, words: list[str], proposals: list[Proposal], evidence: Evidence) -> Verdict:
        """Kinds that are switched off compete too, or a worse cure would take their place."""
        candidates = [*self.candidates(words, proposals, evidence.prose)]
        clues, weights = Clues(self._speller, words, candidates, evidence), WEIGHTS[evidence.style]
        likely = clues.likely(weights["edit"])
        if not likely:
            return Verdict([], settled=True)
        if not evidence.faulty and odds(weights["sentence"], clues.of_sentence(likely)) <= 0:
            return Verdict([], settled=True)
        ranked = [candidate for _, candidate in likely]
        chosen = [*independent(ranked)]
        # A proposal that lost to another cure for the same words is not waiting for anything.
        waiting = {(c.start, c.end) for c, *_ in ranked} - {(c.start, c.end) for c in chosen}
        return Verdict(
            [keeping_the_capital(self._speller, words, change) for change in chosen],
            settled=evidence.prose and not waiting,
        )

    def candidates(
        self, words: list[str], proposals: list[Proposal], prose: bool
    ) -> Iterator[Candidate]:
        for proposal in proposals:
            kind, reason = explain(words, proposal)
            if kind in _ONLY_IN_PROSE and not prose:
                continue
            if is_safe(self._speller, words, proposal, kind):
                change = Change(proposal.start, proposal.end, proposal.words, kind, reason)
                borne_out = corroboration(words, change, self._forms)
                yield Candidate(change, proposal.probability, borne_out)


def independent(ranked: Iterable[Candidate]) -> Iterator[Change]:
    """Leave for the next pass what may be a rival cure for the same error: "the boy run"."""
    taken: dict[int, float] = {}
    number_in_doubt = False
    for change, probability, _ in ranked:
        of_number = change.kind in ("number", "agreement")
        rival = of_number and number_in_doubt and probability < _SURE_OF_NUMBER
        number_in_doubt = number_in_doubt or of_number
        neighbours = [taken[at] for at in (change.start, change.end) if at in taken]
        if not rival and all(other + probability > _BOTH_MEANT for other in neighbours):
            taken |= dict.fromkeys(range(change.start, change.end + 1), probability)
            yield change
