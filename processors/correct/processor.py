"""The order in which a sentence is corrected."""

from collections.abc import Sequence

from nivaradi.models.routing.origins import WordOrigins
from nivaradi.models.spelling.speller import Speller
from nivaradi.models.tagger.model import Tagger
from nivaradi.models.tagger.proposals import propose
from nivaradi.processors.correct.articles import wrong_articles
from nivaradi.processors.correct.capitals import is_prose, missing_capitals
from nivaradi.processors.correct.grammar import Grammar
from nivaradi.processors.correct.passage import Passage, english_passages, findings
from nivaradi.processors.correct.spelling import Spelling
from nivaradi.processors.draft import Draft, Findings

PASSES = 4


class Correct:
    def __init__(self, speller: Speller, origins: WordOrigins, tagger: Tagger) -> None:
        self._speller = speller
        self._tagger = tagger
        self._spelling = Spelling(speller, origins, tagger)
        self._grammar = Grammar(speller)

    def process(self, drafts: Sequence[Draft]) -> list[Findings]:
        return [self._process(draft) for draft in drafts]

    def _process(self, draft: Draft) -> Findings:
        passages = english_passages(draft)
        prose = is_prose(draft.text)
        for passage in passages:
            if passage.words:
                self._correct(passage, prose)
        return findings(passages)

    def _correct(self, passage: Passage, prose: bool) -> None:
        passage.apply(self._spelling.plain_cases(passage))
        if prose:
            passage.apply(missing_capitals(passage))
        # An error is likelier in a sentence that has had one, in this stage or an earlier.
        faulty = bool(passage.edits or passage.draft.edits)
        for number in range(PASSES):
            reading = self._tagger.read(passage.words)
            # The tagger reads a sentence better once its words are real.
            if not number and passage.apply(self._spelling.judged_cases(passage, reading)):
                faulty = True
                continue
            proposals = propose(self._tagger, passage.words, reading)
            if not passage.apply(self._grammar.choose(passage, proposals, prose, faulty)):
                break
            faulty = True
        passage.apply(wrong_articles(passage, self._speller.knows))
