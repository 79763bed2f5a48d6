"""The order in which a sentence is corrected."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from nivaradi.models.routing.origins import WordOrigins
from nivaradi.models.spelling.speller import Speller
from nivaradi.models.tagger.model import Tagger
from nivaradi.models.tagger.proposals import propose
from nivaradi.processors.correct.articles import wrong_articles
from nivaradi.processors.correct.confidence import Evidence
from nivaradi.processors.correct.grammar import Grammar
from nivaradi.processors.correct.habits import habits
from nivaradi.processors.correct.passage import Change, Passage, english_passages, findings
from nivaradi.processors.correct.prose import is_prose, missing_capitals, missing_spaces
from nivaradi.processors.correct.spelling import Spelling
from nivaradi.processors.draft import Draft, Findings

_PASSES = 3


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
            passage.apply(missing_spaces(passage, self._speller))
        passage.apply(habits(passage))
        reading = self._tagger.read(passage.words)
        if passage.apply(self._spelling.judged_cases(passage, reading, prose)):
            reading = self._tagger.read(passage.words)
        evidence = Evidence(prose, misspelt=bool(passage.edits))
        for passes_left in reversed(range(_PASSES)):
            proposals = propose(self._tagger, passage.words, reading)
            verdict = self._grammar.choose(passage.words, proposals, evidence)
            if not passage.apply(verdict.changes) or verdict.settled or not passes_left:
                break
            evidence = replace(evidence, surest_error=max(evidence.surest_error, verdict.surest))
            reading = self._tagger.read(passage.words)
        passage.apply(wrong_articles(passage, self._speller.knows))
        if passage.draft.options.tokenized and passage.draft.edits:
            passage.apply(_contractions(passage))


def _contractions(passage: Passage) -> Iterator[Change]:
    """Writing them again makes tokens of any that an earlier stage left whole."""
    for at, word in enumerate(passage.words):
        if "'" in word[1:] and "-" not in word:
            yield Change(at, at + 1, (word,), "spelling", "A contraction takes an apostrophe.")
