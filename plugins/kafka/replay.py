"""`nivaradi replay`: the failed topic's records go through the pipeline once more.

They are not put back into the input topic, where every other reader would see them twice.
"""

from collections import Counter

from aiokafka import AIOKafkaConsumer, ConsumerRecord, TopicPartition

from nivaradi.bot.engine import Engine
from nivaradi.bot.errors import NivaradiError
from nivaradi.bot.settings import Settings
from nivaradi.plugins.kafka.cluster import Cluster
from nivaradi.plugins.kafka.delivery import Delivery, open_delivery
from nivaradi.plugins.kafka.errors import TRANSIENT_ERRORS
from nivaradi.plugins.kafka.metrics import DELETED, PROCESSED, SKIPPED
from nivaradi.plugins.kafka.records import OutputBatch, RecordProcessor, restore
from nivaradi.plugins.kafka.serialization import Deserializer, Serializer
from nivaradi.plugins.kafka.settings import KafkaSettings
from nivaradi.plugins.kafka.stream import POLL_RECORDS
from nivaradi.plugins.kafka.topics import prepare_topics

_NOT_HELD = "not_held"


async def replay(settings: Settings) -> str:
    """Take up what has failed since the last replay, and say what became of it."""
    kafka = settings.section(KafkaSettings)
    if not kafka.bootstrap_servers:
        raise NivaradiError("Set kafka.bootstrap_servers, or NIVARADI_KAFKA__BOOTSTRAP_SERVERS.")
    cluster, group = Cluster(settings), f"{kafka.group}.replay"
    try:
        topics, serializer = await prepare_topics(cluster), Serializer(kafka)
        await serializer.prepare()
        async with (
            Engine(settings) as engine,
            cluster.consumer(group, (kafka.failed_topic,)) as consumer,
            open_delivery(cluster, topics, consumer, group, consumer.assignment()) as delivery,
        ):
            processor = RecordProcessor(engine, topics, Deserializer(kafka), serializer)
            outcomes = await _retry(cluster, consumer, processor, delivery)
    except TRANSIENT_ERRORS as fault:
        raise NivaradiError(await cluster.explain(fault)) from None
    return _summarize(outcomes, kafka)


async def _retry(
    cluster: Cluster, consumer: AIOKafkaConsumer, processor: RecordProcessor, delivery: Delivery
) -> Counter[str]:
    outcomes: Counter[str] = Counter()
    # What fails again is written past these ends, and waits for the next replay.
    ends = await consumer.end_offsets(list(consumer.assignment()))
    for source, end in ends.items():
        consumer.pause(*ends)
        consumer.resume(source)
        while await consumer.position(source) < end:
            async with cluster.deadline("deliver the failed records"):
                fetched = await _fetch(consumer, source)
            restored = [restore(record) for record in fetched if record.offset < end]
            batch = OutputBatch(source, min(await consumer.position(source), end))
            await processor.fill(batch, [record for record in restored if record])
            async with cluster.deadline("acknowledge the output"):
                await delivery.write([batch])
                await delivery.commit()
            outcomes += batch.outcomes + Counter({_NOT_HELD: restored.count(None)})
    return outcomes


async def _fetch(consumer: AIOKafkaConsumer, source: TopicPartition) -> list[ConsumerRecord]:
    """Wait for the position to move. Past a transaction's marker it does so without a record."""
    start = await consumer.position(source)
    fetched = {}
    while await consumer.position(source) == start:
        fetched = await consumer.getmany(source, timeout_ms=100, max_records=POLL_RECORDS)
    return list(fetched.get(source, []))


def _summarize(outcomes: Counter[str], kafka: KafkaSettings) -> str:
    processed, not_held = outcomes.pop(PROCESSED, 0), outcomes.pop(_NOT_HELD, 0)
    processed += outcomes.pop(DELETED, 0)
    outcomes.pop(SKIPPED, 0)
    lines = [f"{processed:,} written to {kafka.output_topic}"]
    lines += [
        f"{count:,} back in {kafka.failed_topic}: {cause}"
        for cause, count in outcomes.most_common()
    ]
    if not_held:
        lines.append(f"{not_held:,} passed over: too large for {kafka.failed_topic} to hold")
    return "\n".join(lines)
