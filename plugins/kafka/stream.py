"""Streams one assignment of partitions: prefetches, writes in order, and tracks lag."""

import asyncio
import logging
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from time import monotonic
from typing import NamedTuple

from aiokafka import AIOKafkaConsumer, ConsumerRecord, TopicPartition

from nivaradi.plugins.kafka.cluster import Cluster
from nivaradi.plugins.kafka.concurrency import race
from nivaradi.plugins.kafka.delivery import Delivery
from nivaradi.plugins.kafka.errors import TRANSIENT_ERRORS, UnavailableError
from nivaradi.plugins.kafka.metrics import SUCCESSES, KafkaMetrics
from nivaradi.plugins.kafka.records import OutputBatch, RecordProcessor

log = logging.getLogger(__name__)

POLL_RECORDS = 1_000
# For estimating the memory that a record takes, with its text, edits and output.
_RECORD_OVERHEAD, _EXPANSION = 1_000, 10
# Some 16,000 comments may be read but not yet written, in batches of 500.
_WINDOW_BYTES, _BATCH_BYTES = 32_000_000, 1_000_000
_WATCH_SECONDS = 1
_FINISHING_SECONDS = 5


class _Pending(NamedTuple):
    task: asyncio.Task[OutputBatch]
    size: int


class Stream:
    def __init__(
        self,
        cluster: Cluster,
        consumer: AIOKafkaConsumer,
        processor: RecordProcessor,
        delivery: Delivery,
        metrics: KafkaMetrics,
    ) -> None:
        self._cluster = cluster
        self._consumer = consumer
        self._processor = processor
        self._delivery = delivery
        self._metrics = metrics
        self._written: dict[TopicPartition, int] = {}
        self._window: defaultdict[TopicPartition, deque[_Pending]] = defaultdict(deque)
        self._bytes_held = 0
        self._has_work, self._has_room = asyncio.Event(), asyncio.Event()
        self._writing: asyncio.Task[None] | None = None
        self._logged_causes: set[str] = set()
        self._answered_at = self._progressed_at = monotonic()

    @property
    def problem(self) -> str | None:
        timeout = self._cluster.settings.timeout
        if not self._written and self._consumer.assignment():
            return "Finding where the partitions were left."
        if (silence := monotonic() - self._answered_at) > _WATCH_SECONDS + timeout / 6:
            return f"Kafka has not answered for {silence:.0f} s."
        if (standstill := self._answered_at - self._progressed_at) > timeout:
            return f"Records are waiting, and none has been finished for {standstill:.0f} s."
        return None

    async def run(self) -> None:
        """Stream until cancelled. What is still in the engine then is left for the next owner."""
        async with self._cluster.deadline("give the offsets"):
            partitions = self._consumer.assignment()
            self._written = {source: await self._consumer.position(source) for source in partitions}
        try:
            await race(self._read(), self._write(), self._watch())
        finally:
            for task, _ in chain(*self._window.values()):
                task.cancel()
            self._metrics.lag.clear()
            await self._finish()

    async def _read(self) -> None:
        read = dict(self._written)
        while True:
            fetched = await self._consumer.getmany(timeout_ms=1000, max_records=POLL_RECORDS)
            for source, before in read.items():
                # The position also moves past the markers that transactions leave in a partition.
                position = await self._consumer.position(source)
                if source in fetched or position != before:
                    read[source] = position
                    for records, size, next_offset in _split(fetched.get(source, []), position):
                        self._admit(OutputBatch(source, next_offset), records, size)
            while self._bytes_held >= _WINDOW_BYTES:
                self._has_room.clear()
                await self._has_room.wait()
            # Behind a backlog `getmany` never has to wait, and would keep the loop to itself.
            await asyncio.sleep(0)

    def _admit(self, batch: OutputBatch, records: Sequence[ConsumerRecord], size: int) -> None:
        task = asyncio.create_task(self._processor.fill(batch, records))
        task.add_done_callback(lambda _: self._has_work.set())
        self._window[batch.source].append(_Pending(task, size))
        self._bytes_held += size

    async def _write(self) -> None:
        """Each write takes all that became ready during the last, so batches grow with the load."""
        while True:
            while not (ready := list(self._take_ready())):
                self._has_work.clear()
                await self._has_work.wait()
            batches = await asyncio.gather(*(task for task, _ in ready))
            self._writing = asyncio.create_task(self._deliver(batches))
            await asyncio.shield(self._writing)
            self._bytes_held -= sum(size for _, size in ready)
            self._has_room.set()

    def _take_ready(self) -> Iterator[_Pending]:
        """A slow message holds up only those behind it in its own partition."""
        for queue in self._window.values():
            while queue and queue[0].task.done():
                yield queue.popleft()

    async def _deliver(self, batches: Sequence[OutputBatch]) -> None:
        with self._metrics.write_seconds.time():
            async with self._cluster.deadline("acknowledge the output"):
                await self._delivery.write(batches)
        self._progressed_at = monotonic()
        for batch in batches:
            self._written[batch.source] = batch.next_offset
            self._metrics.count_outcomes(batch.outcomes)
            for cause in batch.outcomes.keys() - SUCCESSES:
                self._log_failure(cause)

    def _log_failure(self, cause: str) -> None:
        """Once for each cause: a topic of the wrong format would otherwise flood the log."""
        if cause not in self._logged_causes:
            self._logged_causes.add(cause)
            topic = self._cluster.settings.failed_topic
            log.warning("A record went to %s. Its headers say why", topic, extra={"cause": cause})

    async def _watch(self) -> None:
        # A worker that was given no partition must still find out if the broker goes away.
        watched = list(self._written) or [TopicPartition(self._cluster.settings.topics[0], 0)]
        while True:
            async with self._cluster.deadline("answer"):
                await self._delivery.commit()
                ends = await self._consumer.end_offsets(watched)
            self._answered_at = monotonic()
            lags = {source: max(ends[source] - at, 0) for source, at in self._written.items()}
            for source, lag in lags.items():
                self._metrics.lag.labels(*source).set(lag)
            if not any(lags.values()):
                self._progressed_at = self._answered_at
            elif not self._bytes_held and (problem := self.problem):
                # With nothing in flight, it is the consumer that is stuck and not the engine.
                raise UnavailableError(problem)
            await asyncio.sleep(_WATCH_SECONDS)

    async def _finish(self) -> None:
        """Commit what was sent, so that a rebalance or a shutdown repeats nothing."""
        with suppress(*TRANSIENT_ERRORS):
            async with asyncio.timeout(_FINISHING_SECONDS):
                if self._writing:
                    await self._writing
                await self._delivery.commit()


def _split(
    records: Sequence[ConsumerRecord], position: int
) -> Iterator[tuple[Sequence[ConsumerRecord], int, int]]:
    """The records of each batch, with their size and the offset that follows them."""
    start = size = 0
    for index, record in enumerate(records):
        if size >= _BATCH_BYTES:
            yield records[start:index], size, record.offset
            start, size = index, 0
        size += _RECORD_OVERHEAD + _EXPANSION * len(record.value or b"") + len(record.key or b"")
        for _, content in record.headers:
            size += len(content or b"")
    yield records[start:], size, position
