"""Reads and writes values in each format: text, JSON, and Avro or JSON framed for a registry."""

import json
from collections.abc import Sequence
from contextlib import suppress
from io import BytesIO
from typing import Any

import fastavro
import msgspec
from aiokafka import ConsumerRecord

from nivaradi.plugins.kafka.concurrency import run_all
from nivaradi.plugins.kafka.errors import DeserializationError, UnavailableError
from nivaradi.plugins.kafka.result_schemas import avro_schema, json_schema
from nivaradi.plugins.kafka.schema_registry import (
    RegisteredSchema,
    SchemaId,
    SchemaRegistry,
    make_frame,
    split_frame,
)
from nivaradi.plugins.kafka.settings import KafkaSettings
from nivaradi.plugins.kafka.values import (
    Fields,
    InputValue,
    decode_utf8,
    encode_fields,
    read_json,
    write_json,
)
from nivaradi.processors import Result

_CONCURRENT_LOOKUPS = 16
_encode_json = msgspec.json.Encoder(decimal_format="number").encode


class Deserializer:
    def __init__(self, settings: KafkaSettings) -> None:
        self._settings = settings
        self._registry = SchemaRegistry(settings)
        self._schemas: dict[SchemaId, Any] = {}
        """Each is parsed, or is the `DeserializationError` that says why it cannot be."""
        self._unanswered: SchemaId | None = None

    async def prepare(self) -> None:
        """Repeat the lookup that paused the stream, so that it stays paused until one works."""
        if self._unanswered is not None:
            await self._look_up(self._unanswered)
            self._unanswered = None

    async def fetch_schemas(self, records: Sequence[ConsumerRecord]) -> None:
        """Call this before `read`."""
        if self._settings.format != "avro":
            return
        wanted = set()
        for record in records:
            if record.value is not None:
                with suppress(DeserializationError):
                    wanted.add(split_frame(record)[0])
        missing = list(wanted - self._schemas.keys())
        for start in range(0, len(missing), _CONCURRENT_LOOKUPS):
            await run_all(map(self._look_up, missing[start : start + _CONCURRENT_LOOKUPS]))

    def read(self, record: ConsumerRecord) -> InputValue | None:
        """None for a tombstone, or for an event that reports a deletion and has no text."""
        if record.value is None:
            return None
        match self._settings.format:
            case "json":
                return read_json(record.value, self._settings)
            case "text":
                return InputValue(decode_utf8(record.value), None, {})
            case "json_schema":
                return read_json(split_frame(record)[1], self._settings)
            case "avro":
                return self._read_avro(*split_frame(record))

    async def _look_up(self, schema_id: SchemaId) -> None:
        try:
            registered = await self._registry.fetch(schema_id)
        except UnavailableError:
            self._unanswered = schema_id
            raise
        if registered:
            self._schemas[schema_id] = _parse_schema(schema_id, registered)

    def _read_avro(self, schema_id: SchemaId, payload: bytes) -> InputValue | None:
        if (schema := self._schemas.get(schema_id)) is None:
            raise DeserializationError("unknown_schema", f"the registry has no schema {schema_id}")
        if isinstance(schema, DeserializationError):
            raise schema.with_traceback(None)
        stream = BytesIO(payload)
        try:
            datum = fastavro.schemaless_reader(stream, schema)
            # As JSON, its fields are found and passed on as those of any other format are.
            as_json = _encode_json(datum)
        # fastavro raises whatever its decoding happens to run into.
        except Exception:
            as_json = None
        if as_json is None or stream.read(1):
            reason = f"the value does not follow the schema {schema_id}"
            raise DeserializationError("bad_avro", reason)
        if isinstance(datum, str):
            return InputValue(datum, None, {})
        return read_json(as_json, self._settings)


class Serializer:
    def __init__(self, settings: KafkaSettings) -> None:
        self._settings = settings
        self._format = settings.result_format
        self._avro_schema = fastavro.parse_schema(avro_schema())
        self._frames: dict[str, bytes] = {}

    async def prepare(self) -> None:
        """Register the schema of results, once for each topic. Call this before `write`."""
        if self._format == "json":
            return
        schema = ("AVRO", avro_schema()) if self._format == "avro" else ("JSON", json_schema())
        for topic in self._settings.result_topics:
            if topic not in self._frames:
                schema_id = await SchemaRegistry(self._settings).register(topic, *schema)
                self._frames[topic] = make_frame(schema_id)

    def write(self, result: Result, fields: Fields, topic: str) -> bytes:
        if self._format != "avro":
            return self._frames.get(topic, b"") + write_json(result, fields)
        datum = result.to_dict() | {"input": encode_fields(fields).decode() if fields else None}
        stream = BytesIO()
        fastavro.schemaless_writer(stream, self._avro_schema, datum)
        return self._frames[topic] + stream.getvalue()


def _parse_schema(schema_id: SchemaId, registered: RegisteredSchema) -> Any:
    if registered.type != "AVRO":
        reason = f"the schema {schema_id} is for {registered.type}, not Avro (kafka.format)"
        return DeserializationError("bad_avro", reason)
    named: dict[str, Any] = {}
    try:
        *_, own = [
            # Java's clients, and so the registry, take defaults that fastavro would refuse.
            fastavro.parse_schema(json.loads(text), named, _ignore_default_error=True)
            for text in registered.texts
        ]
    except Exception as error:
        reason = f"the schema {schema_id} cannot be read: {type(error).__name__}"
        return DeserializationError("bad_avro", reason)
    return own
