"""Named rules for errors that a pattern shows, and that the tagger misses or cannot fix at once."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from nivaradi.models.tagger.forms import WordForms
from nivaradi.models.tagger.labels import EditTag
from nivaradi.processors.correct.passage import Change
from nivaradi.processors.correct.rules import (
    irregular,
    nouns,
    prepositions,
    questions,
    set_phrases,
    soundalikes,
    verbs,
)
from nivaradi.processors.correct.rules.matcher import PhraseMatcher
from nivaradi.processors.correct.selection import EditCandidate, logit

if TYPE_CHECKING:
    from nivaradi.models.spelling.speller import Speller
    from nivaradi.models.tagger.model import Prediction

PHRASE_RULES = (*nouns.RULES, *prepositions.RULES, *verbs.RULES, *set_phrases.RULES)
EXAMPLES = {rule.name: rule.examples for rule in PHRASE_RULES} | {
    module.NAME: module.EXAMPLES for module in (irregular, questions, soundalikes)
}
"""Each rule's name, with its hits and near misses."""


class RuleChecker:
    def __init__(self, speller: Speller, forms: WordForms) -> None:
        self._speller = speller
        self._forms = forms
        self._matcher = PhraseMatcher(PHRASE_RULES, forms)

    def changes(self, words: list[str]) -> Iterator[Change]:
        yield from irregular.irregular_verbs(words, self._forms, self._speller.knows)
        yield from questions.question_order(words, self._forms)
        yield from self._matcher.changes(words)
        yield from soundalikes.soundalikes(words, self._speller)

    def candidates(self, words: list[str], prediction: Prediction) -> Iterator[EditCandidate]:
        """A rule's score is higher where the tagger also sees something wrong."""
        for change in self.changes(words):
            span = slice(change.start, change.end + 1)
            kept = prediction.actions[span, EditTag.KEEP] * prediction.insertions[span, 0]
            support = logit(1 - float(kept.min()))
            if change.rule == soundalikes.NAME:
                gain = self._speller.gain(words, change.start, change.end, change.words)
                features = {"soundalike": 1, "soundalike: trigrams": gain - 2}
                yield EditCandidate(change, features | {"soundalike: tagger": support / 2})
            else:
                yield EditCandidate(change, {"rule": 1, "rule: tagger": max(support, -3) / 2})
