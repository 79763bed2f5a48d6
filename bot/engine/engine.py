"""The scheduler: it batches waiting messages dynamically, and gives them to free workers."""

import asyncio
import logging
import math
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from time import perf_counter
from typing import Any, Self

from nivaradi.bot.engine.processes import DIED_LOADING, Launcher, Worker, WorkerLostError
from nivaradi.bot.engine.queue import Job, JobSlice, Lane, Queue, is_long
from nivaradi.bot.errors import NivaradiError
from nivaradi.bot.metrics import Metrics
from nivaradi.bot.settings import Settings
from nivaradi.bot.stages import plan
from nivaradi.processors import Cause, Message, Result

log = logging.getLogger(__name__)

# A batch is sized to take this long, which is as long as a person should wait behind bulk work.
_BATCH_SECONDS = 0.05
_MIN_BUDGET, _FIRST_BUDGET, _MAX_BUDGET = 200, 2_000, 50_000
# The models are faster on larger batches, so bulk takes those once no person has come for a while.
_BULK_FACTOR, _BULK_ONLY_AFTER_SECONDS = 5, 60
# About 32 short messages. Cutting work finer to share it would cost more than it saves.
_MIN_WEIGHT_PER_WORKER = 2_500


class OverloadedError(Exception):
    """The lane is full. Nothing was queued."""


class Engine:
    """Use it with `async with`. Workers start when they are first needed, or on `warm_up`."""

    def __init__(self, settings: Settings, metrics: Metrics | None = None) -> None:
        plan(settings.pipeline.stages)
        self.settings = settings
        self.metrics = metrics or Metrics()
        self._queues = {lane: Queue(settings.engine.queue_size) for lane in Lane}
        self._launcher = Launcher(settings)
        self._workers = [
            Worker(self._launcher, self.metrics) for _ in range(settings.engine.workers)
        ]
        # A light load stays with one worker, and the others need never start.
        self._idle, self._reserve = self._workers[:1], self._workers[1:]
        self._unfinished: set[asyncio.Future[Any]] = set()
        self._budget = _FIRST_BUDGET
        self._latest_person = -math.inf
        for lane, queue in self._queues.items():
            self.metrics.queue_depth.labels(lane).set_function(lambda q=queue: q.depth)  # type: ignore[misc]

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        """Stop the workers, and cancel whatever has no result yet."""
        self._idle, self._reserve = [], []
        for unfinished in self._unfinished:
            unfinished.cancel()
        await asyncio.gather(*self._unfinished, return_exceptions=True)
        await asyncio.gather(*(worker.stop() for worker in self._workers))
        await self._launcher.close()

    async def warm_up(self) -> None:
        """Start every worker and load its models. Messages submitted meanwhile wait."""
        workers, self._idle, self._reserve = self._idle + self._reserve, [], []
        starting = asyncio.gather(*(worker.start() for worker in workers), return_exceptions=True)
        self._track(starting)
        outcomes = await starting
        self._idle += workers
        self._dispatch()
        for outcome in outcomes:
            if isinstance(outcome, WorkerLostError):
                raise NivaradiError(DIED_LOADING)
            if isinstance(outcome, BaseException):
                raise outcome

    async def process(self, message: Message, source: str) -> Result:
        """Answer a person who is waiting.

        Args:
            message: With options from `Settings.options`.
            source: The connector's name, for the metrics.

        Raises:
            OverloadedError: If too many people are waiting already.
        """
        return (await self.submit([message], source, Lane.PEOPLE))[0]

    async def submit_bulk(
        self, messages: Sequence[Message], source: str
    ) -> asyncio.Future[list[Result]]:
        """Wait for room, which is the back-pressure, then queue the messages behind people's.

        Args:
            messages: Any number of them. Workers share them out.
            source: The connector's name, for the metrics.

        Returns:
            A future of the results, in order.
        """
        has_room = self._queues[Lane.BULK].has_room
        while not has_room.is_set():
            await has_room.wait()
        return self.submit(messages, source, Lane.BULK)

    def submit(
        self, messages: Sequence[Message], source: str, lane: Lane
    ) -> asyncio.Future[list[Result]]:
        """Queue the messages or raise `OverloadedError`. Their results come back in order."""
        if not self._queues[lane].has_room.is_set():
            self.metrics.rejected.labels(source).inc(len(messages))
            raise OverloadedError
        job = Job(messages, source, lane)
        if lane is Lane.PEOPLE:
            self._latest_person = job.submitted
        if messages:
            self._track(job.future)
            self._queues[lane].put(job)
            self._dispatch()
        else:
            job.future.set_result([])
        return job.future

    def _dispatch(self) -> None:
        is_bulk_only = perf_counter() - self._latest_person > _BULK_ONLY_AFTER_SECONDS
        longest = self._budget * (_BULK_FACTOR if is_bulk_only else 1)
        for queue in self._queues.values():
            even_share = max(math.ceil(queue.weight / len(self._workers)), _MIN_WEIGHT_PER_WORKER)
            while self._idle and (slices := queue.take(min(longest, even_share))):
                self._track(asyncio.create_task(self._run_batch(self._idle.pop(), slices)))
            if self._reserve and queue.weight >= _MIN_WEIGHT_PER_WORKER:
                self._track(asyncio.create_task(self._start_reserve(self._reserve.pop())))

    async def _start_reserve(self, worker: Worker) -> None:
        """It is given no batch until it is ready, since another worker may be free sooner."""
        # Its first batch will try again, and has a caller to tell.
        with suppress(NivaradiError, WorkerLostError, OSError):
            await worker.start()
        self._release(worker)

    def _track(self, future: asyncio.Future[Any]) -> None:
        self._unfinished.add(future)
        future.add_done_callback(self._unfinished.discard)

    async def _run_batch(self, worker: Worker, slices: list[JobSlice]) -> None:
        results = await self._results_or_fail(worker, slices)
        self._release(worker)
        # Let the worker be sent its next batch before this one's callers take over the loop.
        asyncio.get_running_loop().call_soon(self._deliver, slices, results)

    async def _serve_people(self, worker: Worker) -> None:
        """Between the parts of a long message, so that nobody waits for all of it."""
        if slices := self._queues[Lane.PEOPLE].take_short(self._budget):
            self._deliver(slices, await self._results_or_fail(worker, slices))

    async def _results_or_fail(self, worker: Worker, slices: list[JobSlice]) -> list[Result]:
        """If the batch cannot be run at all, its jobs get the error and there are no results."""
        started = perf_counter()
        try:
            results = await self._results(worker, [m for piece in slices for m in piece.messages])
        except Exception as error:
            for piece in slices:
                if not piece.job.future.done():
                    piece.job.future.set_exception(error)
            return []
        self._fit_budget(sum(piece.weight for piece in slices), perf_counter() - started)
        return results

    def _release(self, worker: Worker) -> None:
        self._idle.append(worker)
        self._dispatch()

    async def _results(
        self, worker: Worker, messages: list[Message], retried: bool = False
    ) -> list[Result]:
        """Results for all, even if one of the messages kills its worker or never finishes."""
        on_pause = partial(self._serve_people, worker) if is_long(messages[0]) else _carry_on
        try:
            return await worker.run(messages, on_pause)
        except WorkerLostError as lost:
            self.metrics.workers_lost.labels(lost.cause).inc()
            log.warning("Replacing a worker", extra={"cause": lost.cause, "batch": len(messages)})
            # A worker can be killed from outside, so a lone message is tried twice.
            if len(messages) == 1 and (retried or lost.cause is Cause.DEADLINE):
                return [Result.refused(messages[0], lost.cause, str(lost))]
            return [(await self._results(worker, [m], retried=True))[0] for m in messages]

    def _deliver(self, slices: list[JobSlice], results: list[Result]) -> None:
        cursor = 0
        for piece in slices if results else ():
            job, own = piece.job, results[cursor : cursor + len(piece.messages)]
            cursor += len(own)
            job.deliver(piece.start, own)
            self.metrics.record_results(job.source, own)
            self.metrics.wait_seconds.labels(job.lane).observe(perf_counter() - job.submitted)

    def _fit_budget(self, weight: int, seconds: float) -> None:
        # A small batch that was quick says nothing about how large one could be.
        if weight >= self._budget or seconds > _BATCH_SECONDS:
            fitting = int(weight * _BATCH_SECONDS / seconds)
            gradual = min(max(fitting, self._budget // 2), self._budget * 2)
            self._budget = min(max(gradual, _MIN_BUDGET), _MAX_BUDGET)


async def _carry_on() -> None:
    """A short message can pause too, if an earlier stage has made it long."""
