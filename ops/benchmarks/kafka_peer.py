"""FastStream and Quix Streams doing what Nivaradi does when it has no stages.

Each reads JSON, writes a result under the same key with acks=all and idempotence, and commits
afterwards. `ops.benchmarks.kafka` runs this file with a Python that has both installed.
"""

import asyncio
import sys

NAME, ADDRESS, GROUP, INPUT, OUTPUT = sys.argv[1:]


def result(comment: dict) -> dict:
    text = comment["text"]
    return {
        "id": comment["id"],
        "original": text,
        "text": text,
        "language": "other",
        "edits": [],
        "flags": [],
        "errors": [],
    }


def faststream(batched: bool) -> None:
    from faststream import AckPolicy, FastStream
    from faststream.kafka import KafkaBroker, KafkaMessage, KafkaPublishMessage

    broker = KafkaBroker(ADDRESS, logger=None, enable_idempotence=True, max_batch_size=1_000_000)
    reading = {"group_id": GROUP, "auto_offset_reset": "earliest", "ack_policy": AckPolicy.ACK}

    async def one(comment: dict, message: KafkaMessage) -> None:
        await broker.publish(result(comment), OUTPUT, key=message.raw_message.key)

    async def many(comments: list, message: KafkaMessage) -> None:
        # A batch goes to one partition, so each key's order holds only if they are kept apart.
        by_partition: dict[int, list] = {}
        for comment, record in zip(comments, message.raw_message, strict=True):
            answer = KafkaPublishMessage(result(comment), key=record.key)
            by_partition.setdefault(record.partition, []).append(answer)
        await asyncio.gather(
            *(
                broker.publish_batch(*answers, topic=OUTPUT, partition=partition)
                for partition, answers in by_partition.items()
            )
        )

    if batched:
        # About as many as fit in one batch, past which `publish_batch` fails.
        broker.subscriber(INPUT, batch=True, max_records=2_000, **reading)(many)
    else:
        broker.subscriber(INPUT, **reading)(one)
    asyncio.run(FastStream(broker, logger=None).run())


def quix(guarantee: str) -> None:
    from quixstreams import Application

    app = Application(
        ADDRESS,
        consumer_group=GROUP,
        auto_offset_reset="earliest",
        processing_guarantee=guarantee,
        commit_interval=1,
        loglevel="ERROR",
    )
    app.dataframe(app.topic(INPUT)).apply(result).to_topic(app.topic(OUTPUT))
    app.run()


match NAME.split():
    case ["faststream", way]:
        faststream(batched=way == "batched")
    case ["quix", guarantee]:
        quix(guarantee)
