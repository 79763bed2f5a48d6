"""At-least-once and exactly-once delivery: offsets are committed only for acknowledged output."""

from collections import defaultdict
from collections.abc import AsyncIterator, Collection, Iterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Protocol

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition
from aiokafka.errors import CommitFailedError, MessageSizeTooLargeError
from aiokafka.producer.message_accumulator import BatchBuilder
from aiokafka.record.default_records import DefaultRecordBatch

from nivaradi.plugins.kafka.cluster import Cluster
from nivaradi.plugins.kafka.concurrency import run_all
from nivaradi.plugins.kafka.records import OutputBatch, OutputRecord
from nivaradi.plugins.kafka.topics import Topics

_BATCH_BYTES = 2**20
# What gzip may add to bytes that it cannot shrink.
_GZIP_FRAMING = 256


class Delivery(Protocol):
    async def write(self, batches: Sequence[OutputBatch]) -> None:
        """Return once the broker has acknowledged every record."""

    async def commit(self) -> None:
        """Commit the group's offsets as far as has been written."""


@asynccontextmanager
async def open_delivery(
    cluster: Cluster,
    topics: Topics,
    consumer: AIOKafkaConsumer,
    group: str,
    partitions: Collection[TopicPartition],
) -> AsyncIterator[Delivery]:
    """Take over these partitions, and put the consumer where their last owner left off."""
    senders: dict[TopicPartition | None, _Sender] = {}
    # aiokafka cannot tell the broker which member of the group a transaction comes from (KIP-447).
    # So each partition has a transactional id, and to start its producer fences the last owner.
    transactional_ids: dict[TopicPartition | None, str | None] = (
        {source: f"{group}:{source.topic}:{source.partition}" for source in partitions}
        if cluster.settings.exactly_once
        else {None: None}
    )
    exits = {source: AsyncExitStack() for source in transactional_ids}

    async def start(source: TopicPartition | None) -> None:
        producer = await exits[source].enter_async_context(
            cluster.producer(transactional_ids[source])
        )
        senders[source] = _Sender(producer, cluster, topics)

    try:
        async with cluster.deadline("hand over the partitions"):
            await run_all(map(start, transactional_ids))
            # The last owner is fenced only now, so the offsets fetched earlier may be stale.
            await run_all(map(consumer.seek_to_committed, partitions))
        if cluster.settings.exactly_once:
            yield _ExactlyOnce(senders, group)
        else:
            yield _AtLeastOnce(senders[None], consumer)
    finally:
        await run_all(stack.aclose() for stack in exits.values())


class _Sender:
    """Sends whole batches, which spares aiokafka a future and a hash for each record."""

    def __init__(self, producer: AIOKafkaProducer, cluster: Cluster, topics: Topics) -> None:
        self.producer = producer
        self._cluster = cluster
        self._topics = topics

    async def send(self, batches: Sequence[OutputBatch]) -> None:
        outputs: defaultdict[tuple[str, int], list[OutputRecord]] = defaultdict(list)
        for batch in batches:
            for place, some in batch.outputs.items():
                outputs[place] += some
        await run_all(self._send_to(*place, some) for place, some in outputs.items())

    async def _send_to(self, topic: str, partition: int, outputs: list[OutputRecord]) -> None:
        for builder in self._pack(topic, outputs):
            try:
                await (await self.producer.send_batch(builder, topic, partition=partition))
            except MessageSizeTooLargeError:
                # The next attempt reads the limits again, and guesses lower where it may not.
                self._cluster.assumed_limit = min(builder.size(), self._topics.limits[topic]) // 2
                raise

    def _pack(self, topic: str, outputs: list[OutputRecord]) -> Iterator[BatchBuilder]:
        builder = self._new_builder(topic)
        for key, value, headers in outputs:
            # An empty batch takes a record of any size.
            while not builder.append(timestamp=None, key=key, value=value, headers=headers):
                yield builder
                builder = self._new_builder(topic)
        yield builder

    def _new_builder(self, topic: str) -> BatchBuilder:
        settings = self._cluster.settings
        compressed = topic == settings.failed_topic
        return BatchBuilder(
            min(self._topics.limits[topic], _BATCH_BYTES) - _GZIP_FRAMING,
            DefaultRecordBatch.CODEC_GZIP if compressed else DefaultRecordBatch.CODEC_NONE,
            is_transactional=settings.exactly_once,
        )


class _AtLeastOnce:
    def __init__(self, sender: _Sender, consumer: AIOKafkaConsumer) -> None:
        self._sender = sender
        self._consumer = consumer
        self._written: dict[TopicPartition, int] = {}
        self._committed: dict[TopicPartition, int] = {}

    async def write(self, batches: Sequence[OutputBatch]) -> None:
        await self._sender.send(batches)
        self._written = self._written | {batch.source: batch.next_offset for batch in batches}

    async def commit(self) -> None:
        if (offsets := self._written) != self._committed:
            # The group has moved on, and the next owner repeats what was not committed.
            with suppress(CommitFailedError):
                await self._consumer.commit(offsets)
                self._committed = offsets


class _ExactlyOnce:
    def __init__(self, senders: dict[TopicPartition | None, _Sender], group: str) -> None:
        self._senders = senders
        self._group = group

    async def write(self, batches: Sequence[OutputBatch]) -> None:
        by_source = defaultdict(list)
        for batch in batches:
            by_source[batch.source].append(batch)
        await run_all(self._transact(source, own) for source, own in by_source.items())

    async def commit(self) -> None:
        """Each transaction has carried its own offset."""

    async def _transact(self, source: TopicPartition, batches: list[OutputBatch]) -> None:
        """One that fails is left open: starting the partition's next producer aborts it."""
        sender = self._senders[source]
        await sender.producer.begin_transaction()
        await sender.send(batches)
        offsets = {source: batches[-1].next_offset}
        await sender.producer.send_offsets_to_transaction(offsets, self._group)
        await sender.producer.commit_transaction()
