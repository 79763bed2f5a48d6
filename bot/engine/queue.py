"""Where messages wait for a worker, and how they are cut into batches."""

import asyncio
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from time import perf_counter

from nivaradi.processors import Message, Result

# Work is weighed in characters, with a little on top for each message however short it is.
_MESSAGE_WEIGHT = 20
# A queue of long messages is full sooner than its count says, so that it bounds memory too.
_MEAN_WEIGHT_WHEN_FULL = 500


class Lane(StrEnum):
    """In order of precedence."""

    PEOPLE = "people"
    BULK = "bulk"


def weigh(message: Message) -> int:
    return len(message.text) + _MESSAGE_WEIGHT


@dataclass
class Job:
    """Messages that were submitted together. Several workers may each hold a share of them."""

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
class Share:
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
        self._resize(len(job.messages), sum(map(weigh, job.messages)))

    def take(self, budget: int) -> list[Share]:
        """The oldest messages, up to the first that brings their weight to the budget."""
        shares = []
        while self._jobs and budget > 0:
            job = self._jobs[0]
            start, weight = job.taken, 0
            while job.taken < len(job.messages) and weight < budget:
                weight += weigh(job.messages[job.taken])
                job.taken += 1
            if job.taken == len(job.messages):
                self._jobs.popleft()
            self._resize(start - job.taken, -weight)
            # Nobody is left to read the results of a job that was cancelled or has failed.
            if not job.future.done():
                shares.append(Share(job, start, job.messages[start : job.taken], weight))
                budget -= weight
        return shares

    def _resize(self, messages: int, weight: int) -> None:
        self.depth += messages
        self.weight += weight
        if self.depth < self._size and self.weight < self._size * _MEAN_WEIGHT_WHEN_FULL:
            self.has_room.set()
        else:
            self.has_room.clear()
