"""Topics and `nivaradi serve` processes on a broker, for the tests and the benchmarks."""

import asyncio
import json
import logging
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager, suppress
from typing import Any, Self, TypeVar

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, ConsumerRecord, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.errors import KafkaError

from tests.support.server import PATIENCE, Server

T = TypeVar("T")

# It would report each retry while a broker starts or a topic is made.
logging.getLogger("aiokafka").setLevel(logging.CRITICAL)


async def eventually(check: Callable[[], Awaitable[T]], seconds: float = PATIENCE) -> T:
    """The first true answer. A broker or a server that is not up yet gives a false one."""
    async with asyncio.timeout(seconds):
        while True:
            with suppress(KafkaError, ConnectionError):
                if answer := await check():
                    return answer
            await asyncio.sleep(0.05)


def comment(number: int, text: str) -> tuple[bytes, bytes]:
    """The key and the value of an input record."""
    return b"%d" % number, json.dumps({"id": str(number), "text": text}).encode()


class Rig:
    """A group and topics that nothing else uses. Leaving `async with` kills its servers."""

    def __init__(self, address: str, **settings: object) -> None:
        self.address = address
        self.group = uuid.uuid4().hex[:8]
        self.input, self.output, self.failed = (f"{self.group}.{n}" for n in ("in", "out", "bad"))
        self.servers: list[Server] = []
        self.settings = {
            "kafka__bootstrap_servers": address,
            "kafka__group": self.group,
            "kafka__topics": self.input,
            "kafka__output_topic": self.output,
            "kafka__failed_topic": self.failed,
            **settings,
        }

    async def __aenter__(self) -> Self:
        self.admin = AIOKafkaAdminClient(bootstrap_servers=self.address)
        await self.admin.start()
        return self

    async def __aexit__(self, *_: object) -> None:
        for server in self.servers:
            server.kill()
        await self.admin.close()

    def serve(self, **settings: object) -> Server:
        self.servers.append(Server(**self.settings | settings))
        return self.servers[-1]

    async def create(
        self, topic: str, partitions: int = 4, limit: int | None = None, compact: bool = False
    ) -> None:
        configs = {"max.message.bytes": str(limit)} if limit else {}
        configs["cleanup.policy"] = "compact" if compact else "delete"
        await self.admin.create_topics([NewTopic(topic, partitions, 1, topic_configs=configs)])
        await eventually(lambda: self.partitions(topic))

    async def partitions(self, topic: str) -> list[TopicPartition]:
        return sorted(
            TopicPartition(topic, partition["partition"])
            for found in await self.admin.describe_topics()
            for partition in found["partitions"]
            if found["topic"] == topic
        )

    def producer(self, **options: Any) -> AIOKafkaProducer:
        usual = {"enable_idempotence": True, "request_timeout_ms": PATIENCE * 1000}
        return AIOKafkaProducer(bootstrap_servers=self.address, **usual | options)

    async def send(
        self, records: Iterable[tuple[bytes | None, bytes | None]], topic: str = "", **options: Any
    ) -> None:
        """Write keys and values to the input, or to another topic, with a producer's options."""
        async with self.producer(max_batch_size=2**18, **options) as producer:
            receipts = set()
            for key, value in records:
                receipts.add(await producer.send(topic or self.input, value, key))
                if len(receipts) == 20_000:
                    await asyncio.gather(*receipts)
                    receipts.clear()
            await asyncio.gather(*receipts)

    @asynccontextmanager
    async def reader(
        self, topic: str, isolation: str = "read_committed"
    ) -> AsyncIterator[AIOKafkaConsumer]:
        """A consumer of the whole topic, from its start."""
        partitions = await eventually(lambda: self.partitions(topic))
        async with AIOKafkaConsumer(
            bootstrap_servers=self.address,
            auto_offset_reset="earliest",
            isolation_level=isolation,
            fetch_max_wait_ms=50,
        ) as consumer:
            consumer.assign(partitions)
            yield consumer

    async def ends(
        self, topic: str, isolation: str = "read_uncommitted"
    ) -> dict[TopicPartition, int]:
        async with self.reader(topic, isolation) as consumer:
            return await consumer.end_offsets(list(consumer.assignment()))

    async def read(self, topic: str) -> list[ConsumerRecord]:
        """All that the topic holds now, once any open transactions have ended."""
        records, ends = [], await self.ends(topic)
        async with asyncio.timeout(PATIENCE), self.reader(topic) as consumer:
            while any([await consumer.position(at) < end for at, end in ends.items()]):
                for fetched in (await consumer.getmany(timeout_ms=50)).values():
                    records += fetched
        return records

    async def results(self, topic: str = "") -> list[dict[str, Any]]:
        return [json.loads(record.value) for record in await self.read(topic or self.output)]

    async def committed(self) -> int:
        """The sum of the group's offsets."""
        offsets = await self.admin.list_consumer_group_offsets(self.group)
        return sum(max(place.offset, 0) for place in offsets.values())

    async def member_ids(self) -> set[str]:
        """Those of the group's workers, or none while it is rebalancing."""
        (response,) = await self.admin.describe_consumer_groups([self.group])
        ((_, _, state, _, _, members, *_),) = response.groups
        return {member[0] for member in members if state == "Stable"}

    async def drained(self, *topics: str, seconds: float = PATIENCE) -> None:
        """Wait until the group has committed all that is in these topics, or in the input."""
        total = sum([sum((await self.ends(topic)).values()) for topic in topics or [self.input]])

        async def check() -> bool:
            assert any(s.child.poll() is None for s in self.servers), self.servers[-1].log
            return await self.committed() >= total

        await eventually(check, seconds)
