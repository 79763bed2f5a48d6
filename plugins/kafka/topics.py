"""Checks and creates the topics, reads their limits, and partitions the output."""

import asyncio
import logging
from collections.abc import Collection
from dataclasses import dataclass
from difflib import get_close_matches

from aiokafka import ConsumerRecord
from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType
from aiokafka.errors import NoError, TopicAlreadyExistsError, for_code
from aiokafka.partitioner import murmur2

from nivaradi.plugins.kafka.cluster import Cluster
from nivaradi.plugins.kafka.errors import UnavailableError
from nivaradi.plugins.kafka.settings import KafkaSettings

log = logging.getLogger(__name__)

_LIMIT, _CLEANUP = "max.message.bytes", "cleanup.policy"
_BROKER_DEFAULT = -1
# A failed record is the original with a few more headers, and must fit where the original did.
_ROOM_FOR_CAUSE = 4096


@dataclass(frozen=True)
class Topics:
    partitions: dict[str, int]
    limits: dict[str, int]
    """The bytes that a batch of records may take up."""
    compacted: set[str]

    def partition_for(self, record: ConsumerRecord, destination: str) -> int:
        """The partition of `destination` for what is made of this record."""
        count = self.partitions[destination]
        # With equal counts, whatever partitioner wrote the input holds for the output as well.
        if record.key is None or count == self.partitions.get(record.topic):
            return int(record.partition % count)
        return int(murmur2(record.key) & 0x7FFFFFFF) % count


async def prepare_topics(cluster: Cluster) -> Topics:
    """Create the missing outputs and, on a first run, the default input."""
    settings = cluster.settings
    async with cluster.deadline("describe the topics"), cluster.admin() as admin:
        partitions = await _count_partitions(admin)
        _check_inputs(cluster, partitions)
        for name in [*settings.topics, *settings.destinations]:
            if name not in partitions:
                await _create(admin, name, settings, partitions)
            while name not in partitions:
                # The brokers hear of a new topic a moment after the controller has made it.
                await asyncio.sleep(0.05)
                partitions = await _count_partitions(admin)
        limits = await _read_limits(admin, settings.destinations)
        policies = await _read_config(admin, settings.destinations, _CLEANUP)
    cluster.seen_inputs.update(settings.topics)
    assumed = dict.fromkeys(settings.destinations, cluster.assumed_limit)
    compacted = {name for name, policy in policies.items() if "compact" in policy}
    return Topics(partitions, assumed | limits, compacted)


def _check_inputs(cluster: Cluster, existing: Collection[str]) -> None:
    """A missing input may be a typo, or was deleted. Creating it would hide either."""
    settings = cluster.settings
    is_first_run = not {settings.output_topic, settings.failed_topic} <= set(existing)
    for name in settings.topics:
        if name in existing:
            continue
        if name in cluster.seen_inputs:
            raise UnavailableError(
                f"The topic {name} (kafka.topics) was deleted, or this user may no longer see it."
            )
        if not (is_first_run and name in KafkaSettings().topics):
            others = set(existing) - set(settings.destinations)
            guess = "".join(f" Did you mean {near}?" for near in get_close_matches(name, others, 1))
            raise UnavailableError(
                f"The topic {name} (kafka.topics) does not exist, or this user may not see it."
                + guess
            )


async def _count_partitions(admin: AIOKafkaAdminClient) -> dict[str, int]:
    # To ask for topics by name would make most brokers create them.
    return {topic["topic"]: len(topic["partitions"]) for topic in await admin.describe_topics()}


async def _read_limits(admin: AIOKafkaAdminClient, names: list[str]) -> dict[str, int]:
    return {name: int(limit) for name, limit in (await _read_config(admin, names, _LIMIT)).items()}


async def _read_config(admin: AIOKafkaAdminClient, names: list[str], key: str) -> dict[str, str]:
    """The value for each topic whose configuration this user is allowed to read."""
    wanted = [ConfigResource(ConfigResourceType.TOPIC, name, {key: None}) for name in names]
    return {
        name: value
        for response in await admin.describe_configs(wanted)
        for *_, name, entries in response.resources
        for _, value, *_ in entries
    }


async def _create(
    admin: AIOKafkaAdminClient, name: str, settings: KafkaSettings, partitions: dict[str, int]
) -> None:
    """A destination is made after the pattern of the inputs."""
    inputs = [topic for topic in settings.topics if topic in partitions]
    count = max((partitions[topic] for topic in inputs), default=_BROKER_DEFAULT)
    configs = {}
    if name == settings.failed_topic and (limits := await _read_limits(admin, inputs)):
        configs[_LIMIT] = str(min(max(limits.values()) + _ROOM_FOR_CAUSE, 2**31 - 1))
    response = await admin.create_topics([NewTopic(name, count, _BROKER_DEFAULT, {}, configs)])
    ((_, code, words),) = response.topic_errors
    if for_code(code) is NoError:
        log.info("Created the topic %s, which did not exist", name)
    elif for_code(code) is not TopicAlreadyExistsError:
        raise UnavailableError(f"The topic {name} does not exist and cannot be created: {words}")
