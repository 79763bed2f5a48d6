"""Writes parcels, and moves the group's offsets only behind what the broker has acknowledged."""

from collections import defaultdict
from collections.abc import AsyncIterator, Collection, Iterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Protocol

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition
from aiokafka.errors import CommitFailedError, MessageSizeTooLargeError
from aiokafka.producer.message_accumulator import BatchBuilder
from aiokafka.record.default_records import DefaultRecordBatch

from nivaradi.plugins.kafka.cluster import Cluster
from nivaradi.plugins.kafka.conversion import Letter, Parcel
from nivaradi.plugins.kafka.tasks import together
from nivaradi.plugins.kafka.topics import Topics

_BATCH_BYTES = 2**20
# What gzip may add to bytes that it cannot shrink.
_GZIP_FRAMING = 256


class Delivery(Protocol):
    async def write(self, parcels: Sequence[Parcel]) -> None:
        """Return once the broker has acknowledged every letter."""

    async def commit(self) -> None:
        """Bring the group's offsets up to what has been written."""


@asynccontextmanager
async def open_delivery(
    cluster: Cluster,
    topics: Topics,
    consumer: AIOKafkaConsumer,
    group: str,
    partitions: Collection[TopicPartition],
) -> AsyncIterator[Delivery]:
    """Take over these partitions, and put the consumer where their last owner left off."""
    outboxes: dict[TopicPartition | None, _Outbox] = {}
    # aiokafka cannot tell the broker which member of the group a transaction comes from (KIP-447).
    # So each partition has a transactional id, and to start its producer shuts out the last owner.
    identities: dict[TopicPartition | None, str | None] = (
        {source: f"{group}:{source.topic}:{source.partition}" for source in partitions}
        if cluster.settings.exactly_once
        else {None: None}
    )
    exits = {source: AsyncExitStack() for source in identities}

    async def start(source: TopicPartition | None) -> None:
        producer = await exits[source].enter_async_context(cluster.producer(identities[source]))
        outboxes[source] = _Outbox(producer, cluster, topics)

    try:
        async with cluster.deadline("hand over the partitions"):
            await together(map(start, identities))
            # Only now can the last owner commit no more. The consumer's own look came too early.
            await together(map(consumer.seek_to_committed, partitions))
        if cluster.settings.exactly_once:
            yield _ExactlyOnce(outboxes, group)
        else:
            yield _AtLeastOnce(outboxes[None], consumer)
    finally:
        await together(stack.aclose() for stack in exits.values())


class _Outbox:
    """Sends whole batches, which spares aiokafka a future and a hash for each record."""

    def __init__(self, producer: AIOKafkaProducer, cluster: Cluster, topics: Topics) -> None:
        self.producer = producer
        self._cluster = cluster
        self._topics = topics

    async def send(self, parcels: Sequence[Parcel]) -> None:
        letters: defaultdict[tuple[str, int], list[Letter]] = defaultdict(list)
        for parcel in parcels:
            for place, some in parcel.letters.items():
                letters[place] += some
        await together(self._send_to(*place, some) for place, some in letters.items())

    async def _send_to(self, topic: str, partition: int, letters: list[Letter]) -> None:
        for batch in self._pack(topic, letters):
            try:
                await (await self.producer.send_batch(batch, topic, partition=partition))
            except MessageSizeTooLargeError:
                # The next attempt reads the limits again, and guesses lower where it may not.
                self._cluster.assumed_limit = min(batch.size(), self._topics.limits[topic]) // 2
                raise

    def _pack(self, topic: str, letters: list[Letter]) -> Iterator[BatchBuilder]:
        batch = self._new_batch(topic)
        for key, value, headers in letters:
            # An empty batch takes a record of any size.
            while not batch.append(timestamp=None, key=key, value=value, headers=headers):
                yield batch
                batch = self._new_batch(topic)
        yield batch

    def _new_batch(self, topic: str) -> BatchBuilder:
        settings = self._cluster.settings
        compressed = topic == settings.failed_topic
        return BatchBuilder(
            min(self._topics.limits[topic], _BATCH_BYTES) - _GZIP_FRAMING,
            DefaultRecordBatch.CODEC_GZIP if compressed else DefaultRecordBatch.CODEC_NONE,
            is_transactional=settings.exactly_once,
        )


class _AtLeastOnce:
    def __init__(self, outbox: _Outbox, consumer: AIOKafkaConsumer) -> None:
        self._outbox = outbox
        self._consumer = consumer
        self._written: dict[TopicPartition, int] = {}
        self._committed: dict[TopicPartition, int] = {}

    async def write(self, parcels: Sequence[Parcel]) -> None:
        await self._outbox.send(parcels)
        self._written = self._written | {parcel.source: parcel.next_offset for parcel in parcels}

    async def commit(self) -> None:
        if (offsets := self._written) != self._committed:
            # The group has moved on, and the next owner repeats what was not committed.
            with suppress(CommitFailedError):
                await self._consumer.commit(offsets)
                self._committed = offsets


class _ExactlyOnce:
    def __init__(self, outboxes: dict[TopicPartition | None, _Outbox], group: str) -> None:
        self._outboxes = outboxes
        self._group = group

    async def write(self, parcels: Sequence[Parcel]) -> None:
        by_source = defaultdict(list)
        for parcel in parcels:
            by_source[parcel.source].append(parcel)
        await together(self._transact(source, own) for source, own in by_source.items())

    async def commit(self) -> None:
        """Each transaction has carried its own offset."""

    async def _transact(self, source: TopicPartition, parcels: list[Parcel]) -> None:
        """One that fails is left open: starting the partition's next producer aborts it."""
        outbox = self._outboxes[source]
        await outbox.producer.begin_transaction()
        await outbox.send(parcels)
        offsets = {source: parcels[-1].next_offset}
        await outbox.producer.send_offsets_to_transaction(offsets, self._group)
        await outbox.producer.commit_transaction()
