"""Turns input records into results, or into records for the dead-letter (failed) topic."""

import gzip
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from aiokafka import ConsumerRecord, TopicPartition

from nivaradi.bot.engine import Engine
from nivaradi.plugins.kafka.metrics import PROCESSED, SKIPPED
from nivaradi.plugins.kafka.settings import KafkaSettings
from nivaradi.plugins.kafka.topics import Topics
from nivaradi.plugins.kafka.values import DeserializationError, Fields, read_value, write_value
from nivaradi.processors import Message, Result

Headers = list[tuple[str, bytes | None]]
OutputRecord = tuple[bytes | None, bytes | None, Headers]
"""A record to be sent: its key, value and headers."""

_TIMESTAMP = "nivaradi.timestamp"
_TOPIC, _PARTITION, _OFFSET = "nivaradi.topic", "nivaradi.partition", "nivaradi.offset"
_CAUSE, _REASON, _OMITTED = "nivaradi.cause", "nivaradi.reason", "nivaradi.omitted"
_FAILURE_HEADERS = (_TIMESTAMP, _TOPIC, _PARTITION, _OFFSET, _CAUSE, _REASON)
# No less than what Kafka's framing adds to a batch of one record, and to each header.
_RECORD_FRAMING, _HEADER_FRAMING = 128, 10


@dataclass
class OutputBatch:
    """All that must be written before the offset of `source` may move to `next_offset`."""

    source: TopicPartition
    next_offset: int
    outputs: defaultdict[tuple[str, int], list[OutputRecord]] = field(
        default_factory=lambda: defaultdict(list)
    )
    """By topic and partition."""
    outcomes: Counter[str] = field(default_factory=Counter)


class RecordProcessor:
    def __init__(self, engine: Engine, topics: Topics) -> None:
        self._engine = engine
        self._topics = topics
        self._settings = engine.settings.section(KafkaSettings)
        self._options = engine.settings.options(self._settings.command)

    async def fill(self, batch: OutputBatch, records: Sequence[ConsumerRecord]) -> OutputBatch:
        messages: list[Message] = []
        readings: list[Fields | DeserializationError | None] = []
        for record in records:
            if record.value is None:
                readings.append(None)
                continue
            try:
                text, given_id, fields = read_value(record.value, self._settings)
            except DeserializationError as error:
                readings.append(error.with_traceback(None))
                continue
            message_id = given_id or f"{record.topic}:{record.partition}:{record.offset}"
            messages.append(Message(text, message_id, self._options))
            readings.append(fields)

        results = iter(await (await self._engine.submit_bulk(messages, "kafka")))
        outcomes = []
        for record, reading in zip(records, readings, strict=True):
            if reading is None:
                outcomes.append(SKIPPED)
            elif isinstance(reading, DeserializationError):
                outcomes.append(self._add_failure(batch, record, reading.cause, str(reading)))
            else:
                outcomes.append(self._add_result(batch, record, next(results), reading))
        batch.outcomes.update(outcomes)
        return batch

    def _add_result(
        self, batch: OutputBatch, record: ConsumerRecord, result: Result, fields: Fields
    ) -> str:
        if result.errors and (refusal := result.refusal):
            return self._add_failure(batch, record, refusal.kind, refusal.reason)
        # As the record's own timestamp, an old one would have retention delete the result at once.
        headers = [*record.headers, (_TIMESTAMP, b"%d" % record.timestamp)]
        output = (record.key, write_value(result, fields), headers)
        destinations = [self._settings.output_topic]
        if result.flags and self._settings.flagged_topic:
            destinations.append(self._settings.flagged_topic)
        size = _size(output)
        for topic in destinations:
            if size > (limit := self._topics.limits[topic]):
                reason = f"the result has {size:,} bytes, and the topic {topic} takes {limit:,}"
                return self._add_failure(batch, record, "output_too_large", reason)
        for topic in destinations:
            batch.outputs[topic, self._topics.partition_for(record, topic)].append(output)
        return PROCESSED

    def _add_failure(
        self, batch: OutputBatch, record: ConsumerRecord, cause: str, reason: str
    ) -> str:
        details = (record.timestamp, record.topic, record.partition, record.offset, cause, reason)
        headers: Headers = [
            (name, str(detail).encode())
            for name, detail in zip(_FAILURE_HEADERS, details, strict=True)
        ]
        topic = self._settings.failed_topic
        output: OutputRecord = (record.key, record.value, [*record.headers, *headers])
        if not _fits_compressed(output, self._topics.limits[topic]):
            # The headers still say where the original lies. A compacted topic needs some key.
            output = (record.key and record.key[:256], b"", [*headers, (_OMITTED, b"true")])
        batch.outputs[topic, self._topics.partition_for(record, topic)].append(output)
        return cause


def restore(failed: ConsumerRecord) -> ConsumerRecord | None:
    """The record as it was before it failed, or None if the failed topic does not hold it."""
    details = dict(failed.headers)
    if _OMITTED in details:
        return None
    try:
        return replace(
            failed,
            topic=details[_TOPIC].decode(),
            partition=int(details[_PARTITION]),
            offset=int(details[_OFFSET]),
            timestamp=int(details[_TIMESTAMP]),
            headers=[header for header in failed.headers if header[0] not in _FAILURE_HEADERS],
        )
    except (KeyError, ValueError):
        # Someone has put a mended record here by hand.
        return failed


def _size(output: OutputRecord) -> int:
    key, value, headers = output
    size = _RECORD_FRAMING + len(key or b"") + len(value or b"")
    for name, content in headers:
        size += _HEADER_FRAMING + len(name.encode()) + len(content or b"")
    return size


def _fits_compressed(output: OutputRecord, limit: int) -> bool:
    """The failed topic is written with gzip, since the original may have fitted only that way."""
    key, value, headers = output
    # The spare hundredth covers the difference between this trial and the real batch.
    room = limit * 0.99
    return _size(output) <= limit or _size((key, gzip.compress(value or b""), headers)) <= room
