"""Corrects English by iterative tagging: propose edits, score them, apply the sure ones, repeat."""

from collections.abc import Generator, Iterable, Sequence
from contextlib import suppress

from nivaradi.models.routing.origins import WordOrigins
from nivaradi.models.spelling.speller import Speller
from nivaradi.models.tagger.model import Prediction, Tagger
from nivaradi.processors.correct.articles import wrong_articles
from nivaradi.processors.correct.budget import WorkBudget
from nivaradi.processors.correct.first_word import keeping_the_capital
from nivaradi.processors.correct.grammar import GrammarChecker
from nivaradi.processors.correct.paragraphs import Paragraph, paragraphs_of
from nivaradi.processors.correct.passage import Change, Passage, english_passages, findings
from nivaradi.processors.correct.prose import missing_capitals, missing_spaces
from nivaradi.processors.correct.rules import RuleChecker
from nivaradi.processors.correct.selection import EditCandidate, scored, select
from nivaradi.processors.correct.spelling import SpellingChecker
from nivaradi.processors.draft import Draft, Findings

_PASSES = 3


class Correct:
    def __init__(self, speller: Speller, origins: WordOrigins, tagger: Tagger) -> None:
        self._speller = speller
        self._tagger = tagger
        self._spelling = SpellingChecker(speller, origins, tagger)
        self._grammar = GrammarChecker(speller, tagger)
        self._rules = RuleChecker(speller, tagger.forms)

    def process(self, drafts: Sequence[Draft]) -> list[Findings]:
        passages = [english_passages(draft) for draft in drafts]
        jobs = []
        for draft, own in zip(drafts, passages, strict=True):
            budget = WorkBudget(len(draft.text))
            paragraphs = paragraphs_of(draft.text, [passage.offset for passage in own])
            jobs += [self._correct(*pair, budget) for pair in zip(own, paragraphs, strict=True)]
        # The tagger is faster on many sentences at once, so they all advance a pass at a time.
        waiting = {job: words for job in jobs if (words := next(job, None))}
        while waiting:
            asked, waiting = waiting, {}
            for job, prediction in zip(asked, self._tagger.predict(asked.values()), strict=True):
                with suppress(StopIteration):
                    waiting[job] = job.send(prediction)
        return [*map(findings, passages)]

    def score(self, passage: Passage, candidates: list[EditCandidate]) -> list[Change]:
        """Every edit passes through here, so calibration overrides it to collect its data."""
        return [scored(candidate, self._tagger.calibration) for candidate in candidates]

    def _correct(
        self, passage: Passage, paragraph: Paragraph, budget: WorkBudget
    ) -> Generator[list[str], Prediction, None]:
        """Yields words whenever it needs the tagger's prediction for them."""
        if paragraph.is_prose:
            self._apply_mechanical(passage, missing_capitals(passage))
            self._apply_mechanical(passage, missing_spaces(passage, self._speller))
        for _ in range(_PASSES):
            if not passage.words or not budget.spend_on_tagging(self._tagger.cost(passage.words)):
                break
            unknown = budget.spend_on_spelling(self._spelling.unknown_words(passage))
            prediction = yield passage.words
            candidates = [
                *self._rules.candidates(passage.words, prediction),
                *self._spelling.candidates(passage, unknown, prediction, paragraph),
                *self._grammar.candidates(passage, prediction, paragraph),
            ]
            changes = self.score(passage, candidates)
            chosen = select(passage.words, changes, paragraph.is_prose, len(passage.edits))
            passage.suggest(self._capitalized(passage, chosen.suggested))
            if not passage.apply(self._capitalized(passage, chosen.applied)) or chosen.is_final:
                break
        self._apply_mechanical(passage, wrong_articles(passage, self._speller.knows))
        passage.split_contractions()

    def _apply_mechanical(self, passage: Passage, changes: Iterable[Change]) -> None:
        candidates = [EditCandidate(c, {f"mechanical: {c.kind}": 1, "rule": 1}) for c in changes]
        if candidates:
            passage.apply(self.score(passage, candidates))

    def _capitalized(self, passage: Passage, changes: list[Change]) -> list[Change]:
        return [keeping_the_capital(self._speller, passage.words, change) for change in changes]
