"""Turns input records into results, tombstones, or records for the dead-letter (failed) topic."""

import gzip
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from aiokafka import ConsumerRecord, TopicPartition

from nivaradi.bot.engine import Engine
from nivaradi.plugins.kafka.errors import DeserializationError
from nivaradi.plugins.kafka.masking import mask_fields, mask_header, mask_id
from nivaradi.plugins.kafka.metrics import DELETED, PROCESSED, SKIPPED
from nivaradi.plugins.kafka.schema_registry import SCHEMA_HEADER
from nivaradi.plugins.kafka.serialization import Deserializer, Serializer
from nivaradi.plugins.kafka.settings import KafkaSettings
from nivaradi.plugins.kafka.topics import Topics
from nivaradi.plugins.kafka.values import InputValue, is_marked_deleted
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
    def __init__(
        self, engine: Engine, topics: Topics, deserializer: Deserializer, serializer: Serializer
    ) -> None:
        self._engine = engine
        self._topics = topics
        self._deserializer = deserializer
        self._serializer = serializer
        self._settings = settings = engine.settings.section(KafkaSettings)
        self._options = engine.settings.options(settings.command)
        self._result_topics = self._tombstone_topics = settings.result_topics
        if settings.pass_deletes is False:
            self._tombstone_topics = []
        elif not settings.pass_deletes and settings.output_topic not in topics.compacted:
            self._tombstone_topics = [t for t in settings.result_topics if t in topics.compacted]

    async def fill(self, batch: OutputBatch, records: Sequence[ConsumerRecord]) -> OutputBatch:
        await self._deserializer.fetch_schemas(records)
        values = [self._read(record) for record in records]
        messages = [
            Message(value.text, value.id or _position(record), self._options)
            for record, value in zip(records, values, strict=True)
            if isinstance(value, InputValue)
        ]
        results = iter(await (await self._engine.submit_bulk(messages, "kafka")))
        outcomes = []
        for record, value in zip(records, values, strict=True):
            if value is None:
                outcomes.append(self._add_tombstone(batch, record))
            elif isinstance(value, DeserializationError):
                outcomes.append(self._add_failure(batch, record, value.cause, str(value)))
            else:
                outcomes.append(self._add_result(batch, record, next(results), value))
        batch.outcomes.update(outcomes)
        return batch

    def _read(self, record: ConsumerRecord) -> InputValue | DeserializationError | None:
        """None for a deletion."""
        try:
            value = self._deserializer.read(record)
        except DeserializationError as error:
            return error.with_traceback(None)
        if value and self._tombstone_topics and record.key and is_marked_deleted(value.fields):
            return None
        if value and self._options.mask:
            # The pipeline masks the text.
            given_id = value.id and mask_id(value.id, value.text)
            return InputValue(value.text, given_id, mask_fields(value))
        return value

    def _add_result(
        self, batch: OutputBatch, record: ConsumerRecord, result: Result, value: InputValue
    ) -> str:
        if result.errors and (refusal := result.refusal):
            return self._add_failure(batch, record, refusal.kind, refusal.reason)
        headers, outputs = self._headers(record, value.text), {}
        for topic in self._result_topics if result.flags else self._result_topics[:1]:
            output = (record.key, self._serializer.write(result, value.fields, topic), headers)
            if (size := _size(output)) > (limit := self._topics.limits[topic]):
                reason = f"the result has {size:,} bytes, and the topic {topic} takes {limit:,}"
                return self._add_failure(batch, record, "output_too_large", reason)
            if record.key is None and topic in self._topics.compacted:
                reason = f"the topic {topic} is compacted, and takes no record without a key"
                return self._add_failure(batch, record, "missing_key", reason)
            outputs[topic] = output
        for topic, output in outputs.items():
            self._add(batch, record, topic, output)
        return PROCESSED

    def _add_tombstone(self, batch: OutputBatch, record: ConsumerRecord) -> str:
        if record.key is None or not self._tombstone_topics:
            return SKIPPED
        for topic in self._tombstone_topics:
            output: OutputRecord = (record.key, None, self._headers(record))
            if _size(output) > self._topics.limits[topic]:
                output = (record.key, None, [])
            # A key too large for the topic has no result there to delete.
            if _size(output) <= self._topics.limits[topic]:
                self._add(batch, record, topic, output)
        return DELETED

    def _add_failure(
        self, batch: OutputBatch, record: ConsumerRecord, cause: str, reason: str
    ) -> str:
        details = (record.timestamp, record.topic, record.partition, record.offset, cause, reason)
        headers: Headers = [
            (name, str(detail).encode())
            for name, detail in zip(_FAILURE_HEADERS, details, strict=True)
        ]
        topic, key = self._settings.failed_topic, record.key
        if key is None and topic in self._topics.compacted:
            key = _position(record).encode()
        output: OutputRecord = (key, record.value, [*record.headers, *headers])
        if not _fits_compressed(output, self._topics.limits[topic]):
            # The headers still say where the original lies. A compacted topic needs some key.
            output = (key and key[:256], b"", [*headers, (_OMITTED, b"true")])
        self._add(batch, record, topic, output)
        return cause

    def _add(
        self, batch: OutputBatch, record: ConsumerRecord, topic: str, output: OutputRecord
    ) -> None:
        batch.outputs[topic, self._topics.partition_for(record, topic)].append(output)

    def _headers(self, record: ConsumerRecord, text: str = "") -> Headers:
        # The input's schema does not describe the output.
        headers = [header for header in record.headers if header[0] != SCHEMA_HEADER]
        if self._options.mask:
            headers = [(name, content and mask_header(content, text)) for name, content in headers]
        # As the record's own timestamp, an old one would have retention delete the result at once.
        return [*headers, (_TIMESTAMP, b"%d" % record.timestamp)]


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


def _position(record: ConsumerRecord) -> str:
    return f"{record.topic}:{record.partition}:{record.offset}"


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
