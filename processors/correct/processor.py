"""The order in which a sentence is corrected."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress

from nivaradi.models.routing.origins import WordOrigins
from nivaradi.models.spelling.speller import Speller
from nivaradi.models.tagger.model import Reading, Tagger
from nivaradi.models.tagger.proposals import propose
from nivaradi.processors.correct.articles import wrong_articles
from nivaradi.processors.correct.confidence import Evidence
from nivaradi.processors.correct.grammar import Grammar
from nivaradi.processors.correct.passage import Change, Passage, english_passages, findings
from nivaradi.processors.correct.prose import is_prose, missing_capitals, missing_spaces
from nivaradi.processors.correct.rules import broken_rules
from nivaradi.processors.correct.rules.irregular import irregular_verbs
from nivaradi.processors.correct.spelling import Spelling
from nivaradi.processors.draft import Draft, Findings

_PASSES = 3


class Correct:
    def __init__(self, speller: Speller, origins: WordOrigins, tagger: Tagger) -> None:
        self._speller = speller
        self._tagger = tagger
        self._spelling = Spelling(speller, origins, tagger)
        self._grammar = Grammar(speller, tagger.forms)

    def process(self, drafts: Sequence[Draft]) -> list[Findings]:
        passages = [english_passages(draft) for draft in drafts]
        jobs = []
        for draft, own in zip(drafts, passages, strict=True):
            prose = is_prose(draft.text)
            jobs += [self._correct(passage, prose) for passage in own if passage.words]
        # The tagger is faster on many sentences at once, so all are taken a reading at a time.
        asking = {job: next(job) for job in jobs}
        while asking:
            asked, asking = asking, {}
            for job, reading in zip(asked, self._tagger.read(asked.values()), strict=True):
                with suppress(StopIteration):
                    asking[job] = job.send(reading)
        return [*map(findings, passages)]

    def _correct(self, passage: Passage, prose: bool) -> Generator[list[str], Reading, None]:
        """Yields words whenever it needs the tagger's reading of them."""
        forms = self._tagger.forms
        passage.apply(irregular_verbs(passage.words, forms, self._speller.knows))
        passage.apply(self._spelling.plain_cases(passage))
        if prose:
            passage.apply(missing_capitals(passage))
            passage.apply(missing_spaces(passage, self._speller))
        checked = passage.words
        passage.apply(broken_rules(checked, forms, self._speller))
        reading = yield passage.words
        if passage.apply(self._spelling.judged_cases(passage, reading, prose)):
            reading = yield passage.words
        mended = bool(passage.edits)
        for done in range(_PASSES):
            if done:
                reading = yield passage.words
            proposals = propose(self._tagger, passage.words, reading)
            evidence = Evidence(prose, mended, faulty=done > 0)
            verdict = self._grammar.choose(passage.words, proposals, evidence)
            if not passage.apply(verdict.changes) or verdict.settled:
                break
        # A cure can complete a pattern, as "is work since" does once it reads "is working since".
        if passage.words != checked:
            passage.apply(broken_rules(passage.words, forms, self._speller))
        passage.apply(wrong_articles(passage, self._speller.knows))
        if passage.draft.options.tokenized and passage.draft.edits:
            passage.apply(_contractions(passage))


def _contractions(passage: Passage) -> Iterator[Change]:
    """Writing them again makes tokens of any that an earlier stage left whole."""
    for at, word in enumerate(passage.words):
        if "'" in word[1:] and "-" not in word:
            yield Change(at, at + 1, (word,), "spelling", "A contraction takes an apostrophe.")
