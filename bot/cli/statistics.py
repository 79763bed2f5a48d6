"""Counts what a run did, in bounded memory, for the terminal's summary and the HTML report."""

import heapq
from collections import Counter
from dataclasses import dataclass, field
from time import perf_counter
from typing import NamedTuple

from nivaradi.processors import Result

CONFIDENCE_BINS = 20
REVIEW_ROWS = 30
_MAX_CHANGES, _MAX_CHANGE_LENGTH = 20_000, 80


class ChangeKey(NamedTuple):
    before: str
    after: str
    kind: str


@dataclass(order=True, frozen=True)
class ReviewRow:
    doubt: float
    place: str = field(compare=False)
    result: Result = field(compare=False)


class RunStatistics:
    """`detailed` adds what only the report shows."""

    def __init__(self, detailed: bool) -> None:
        self.messages = self.changed = self.flagged = self.failed = self.guarded_cells = 0
        self.languages: Counter[str] = Counter()
        self.flags: Counter[str] = Counter()
        self.errors: Counter[str] = Counter()
        self.changes: Counter[ChangeKey] = Counter()
        self.confidence_bins = [0] * CONFIDENCE_BINS
        self.doubtful_edits: list[ReviewRow] = []
        self.doubtful_flags: list[ReviewRow] = []
        self._detailed = detailed
        self._started = perf_counter()

    @property
    def seconds(self) -> float:
        return perf_counter() - self._started

    def add(self, place: str, result: Result) -> None:
        self.messages += 1
        self.changed += result.text != result.original
        self.languages[result.language] += 1
        if result.flags:
            self.flagged += 1
            self.flags.update({flag.kind for flag in result.flags})
        if result.errors:
            self.failed += 1
            self.errors.update({error.kind for error in result.errors})
        if self._detailed and result.original.strip() and not result.refusal:
            self._add_details(place, result)

    def _add_details(self, place: str, result: Result) -> None:
        at = int(result.confidence * CONFIDENCE_BINS)
        self.confidence_bins[max(0, min(at, CONFIDENCE_BINS - 1))] += 1
        _keep_top(self.doubtful_edits, ReviewRow(1 - result.confidence, place, result))
        top_score = max((flag.score for flag in result.flags), default=1)
        _keep_top(self.doubtful_flags, ReviewRow(1 - top_score, place, result))
        for edit in result.edits:
            if max(edit.end - edit.start, len(edit.replacement)) <= _MAX_CHANGE_LENGTH:
                before = result.original[edit.start : edit.end]
                self.changes[ChangeKey(before, edit.replacement, edit.kind)] += 1
        # Dropping the rarest can only lower the count of a change that was rare until now.
        if len(self.changes) > _MAX_CHANGES:
            self.changes = Counter(dict(self.changes.most_common(_MAX_CHANGES // 2)))


def _keep_top(heap: list[ReviewRow], row: ReviewRow) -> None:
    if row.doubt > 0:
        (heapq.heappush if len(heap) < REVIEW_ROWS else heapq.heappushpop)(heap, row)
