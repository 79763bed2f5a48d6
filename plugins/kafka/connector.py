"""The Kafka connector: joins the consumer group, and streams the partitions assigned to it.

Every error is handled as a crash is: drop the work in flight, and start again from the committed
offsets. So there is only one recovery path to get right.
"""

import asyncio
import logging
from collections.abc import Collection
from time import monotonic

from aiokafka import AIOKafkaConsumer, ConsumerRebalanceListener, TopicPartition

from nivaradi.bot.backoff import Backoff
from nivaradi.bot.errors import NivaradiError
from nivaradi.bot.host import Host
from nivaradi.plugins.kafka.cluster import Cluster
from nivaradi.plugins.kafka.concurrency import race
from nivaradi.plugins.kafka.delivery import open_delivery
from nivaradi.plugins.kafka.errors import TRANSIENT_ERRORS
from nivaradi.plugins.kafka.metrics import KafkaMetrics
from nivaradi.plugins.kafka.records import RecordProcessor
from nivaradi.plugins.kafka.serialization import Deserializer, Serializer
from nivaradi.plugins.kafka.settings import KafkaSettings
from nivaradi.plugins.kafka.stream import Stream
from nivaradi.plugins.kafka.topics import prepare_topics

log = logging.getLogger(__name__)

_FIRST_RETRY_SECONDS, _LONGEST_RETRY_SECONDS = 0.25, 5
# A fault that comes after this long is a new one, and not the last one over again.
_RECOVERED_SECONDS = 60


class KafkaConnector:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._settings = host.settings.section(KafkaSettings)
        self._cluster = Cluster(host.settings)
        self._deserializer = Deserializer(self._settings)
        self._serializer = Serializer(self._settings)
        self._metrics = KafkaMetrics(host.metrics)
        self._stream: Stream | None = None
        self._waiting_for = "Connecting."
        self._has_connected = False

    @property
    def problem(self) -> str | None:
        return self._stream.problem if self._stream else self._waiting_for

    async def run(self) -> None:
        await race(self._keep_connected(), self._host.stopping.wait())

    async def _keep_connected(self) -> None:
        backoff, logged = Backoff(_FIRST_RETRY_SECONDS, _LONGEST_RETRY_SECONDS), None
        while True:
            started = monotonic()
            try:
                await self._join_group()
            except TRANSIENT_ERRORS as fault:
                self._waiting_for = await self._explain(fault)
            if monotonic() - started > _RECOVERED_SECONDS:
                backoff.reset()
                logged = None
            if self._waiting_for != logged:
                logged = self._waiting_for
                log.error("%s Trying again until it works.", logged)
            await asyncio.sleep(backoff.next_delay())
            self._metrics.reconnects.inc()

    async def _explain(self, fault: Exception) -> str:
        try:
            return await self._cluster.explain(fault)
        except NivaradiError as refusal:
            # Credentials that have worked may be refused only while the broker's are being changed.
            if not self._has_connected:
                raise
            return str(refusal)

    async def _join_group(self) -> None:
        settings, listener = self._settings, _RebalanceListener()
        await prepare_topics(self._cluster)
        self._has_connected = True
        # Joining the group while the registry is down would only rebalance it at every retry.
        await self._deserializer.prepare()
        await self._serializer.prepare()
        async with self._cluster.consumer(settings.group, settings.topics, listener) as consumer:
            while True:
                async with asyncio.timeout(settings.timeout + settings.session_timeout):
                    await listener.assigned.wait()
                async with listener.working:
                    await race(self._stream_assignment(consumer), listener.revoked.wait())

    async def _stream_assignment(self, consumer: AIOKafkaConsumer) -> None:
        cluster, partitions = self._cluster, consumer.assignment()
        self._metrics.rebalances.inc()
        # Partitions that were added to a topic are one of the reasons for a rebalance.
        topics = await prepare_topics(cluster)
        processor = RecordProcessor(self._host.engine, topics, self._deserializer, self._serializer)
        async with open_delivery(
            cluster, topics, consumer, self._settings.group, partitions
        ) as delivery:
            self._stream = Stream(cluster, consumer, processor, delivery, self._metrics)
            self._waiting_for = "Rejoining the group."
            names = ", ".join(f"{topic}:{number}" for topic, number in sorted(partitions))
            log.info("Reading %s", names or "nothing: the group has more workers than partitions")
            try:
                await self._stream.run()
            finally:
                self._stream = None


class _RebalanceListener(ConsumerRebalanceListener):  # type: ignore[misc]
    """aiokafka sends no heartbeat while it waits for a listener, so this one only signals."""

    def __init__(self) -> None:
        self.assigned, self.revoked = asyncio.Event(), asyncio.Event()
        self.working = asyncio.Lock()

    def on_partitions_assigned(self, assigned: Collection[TopicPartition]) -> None:
        self.revoked.clear()
        self.assigned.set()

    async def on_partitions_revoked(self, revoked: Collection[TopicPartition]) -> None:
        self.assigned.clear()
        self.revoked.set()
        async with self.working:
            pass
