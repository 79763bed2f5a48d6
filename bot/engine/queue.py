"""The queues in which messages wait for a worker, and how batches are taken from them."""

import asyncio
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from time import perf_counter

from nivaradi.processors import Message, Result
from nivaradi.processors.parts import PART_LENGTH

# Work is weighed in characters, with a little on top for each message however short it is.
_MESSAGE_WEIGHT = 20
# A queue of long messages is full sooner than its count says, so that it bounds memory too.
_MEAN_WEIGHT_WHEN_FULL = 500


class Lane(StrEnum):
    """In order of precedence."""

    PEOPLE = "people"
    BULK = "bulk"


def weight_of(message: Message) -> int:
    return len(message.text) + _MESSAGE_WEIGHT


def is_long(message: Message) -> bool:
    return len(message.text) > PART_LENGTH


@dataclass(eq=False)
class Job:
    """Messages that were submitted together. Several workers may each hold a slice of them."""

    messages: Sequence[Message]
    source: str
    lane: Lane
    future: asyncio.Future[list[Result]] = field(default_factory=asyncio.Future)
    submitted: float = field(default_factory=perf_counter)
    taken: int = 0
    _results: dict[int, Sequence[Result]] = field(default_factory=dict)
    _delivered: int = 0

    def deliver(self, start: int, results: Sequence[Result]) -> None:
        self._results[start] = results
        self._delivered += len(results)
        if self._delivered == len(self.messages) and not self.future.done():
            self.future.set_result([r for at in sorted(self._results) for r in self._results[at]])


@dataclass
class JobSlice:
    job: Job
    start: int
    messages: Sequence[Message]
    weight: int


class Queue:
    def __init__(self, size: int) -> None:
        self.depth = 0
        self.weight = 0
        self.has_room = asyncio.Event()
        self.has_room.set()
        self._size = size
        self._jobs: deque[Job] = deque()

    def put(self, job: Job) -> None:
        self._jobs.append(job)
        self._resize(len(job.messages), sum(map(weight_of, job.messages)))

    def take(self, budget: int) -> list[JobSlice]:
        """The oldest messages, up to the first that brings their weight to the budget.

        A long message goes alone, or those beside it would wait for all its parts.
        """
        slices: list[JobSlice] = []
        while self._jobs and budget > 0:
            job = self._jobs[0]
            is_alone = is_long(job.messages[job.taken])
            if is_alone and slices:
                break
            if piece := self._take_from(job, budget):
                slices.append(piece)
                budget -= budget if is_alone else piece.weight
        return slices

    def take_short(self, budget: int) -> list[JobSlice]:
        """As `take`, but passing over the jobs whose next message is long."""
        slices = []
        for job in [job for job in self._jobs if not is_long(job.messages[job.taken])]:
            if budget > 0 and (piece := self._take_from(job, budget)):
                slices.append(piece)
                budget -= piece.weight
        return slices

    def _take_from(self, job: Job, budget: int) -> JobSlice | None:
        """One long message, or short ones up to the budget."""
        start, weight = job.taken, 0
        for message in map(job.messages.__getitem__, range(start, len(job.messages))):
            if weight and (weight >= budget or is_long(message)):
                break
            weight += weight_of(message)
            job.taken += 1
            if is_long(message):
                break
        if job.taken == len(job.messages):
            self._jobs.remove(job)
        self._resize(start - job.taken, -weight)
        # Nobody is left to read the results of a job that was cancelled or has failed.
        if job.future.done():
            return None
        return JobSlice(job, start, job.messages[start : job.taken], weight)

    def _resize(self, messages: int, weight: int) -> None:
        self.depth += messages
        self.weight += weight
        if self.depth < self._size and self.weight < self._size * _MEAN_WEIGHT_WHEN_FULL:
            self.has_room.set()
        else:
            self.has_room.clear()
