"""confluent-kafka's own serializers write the input, and its deserializers read the output."""

import json
from datetime import UTC, datetime
from decimal import Decimal

import pytest
from aiokafka import ConsumerRecord
from confluent_kafka.schema_registry import (
    Schema,
    SchemaReference,
    SchemaRegistryClient,
    header_schema_id_serializer,
)
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.schema_registry.json_schema import JSONDeserializer, JSONSerializer
from confluent_kafka.serialization import MessageField, SerializationContext
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from nivaradi.plugins.kafka.errors import DeserializationError, UnavailableError
from nivaradi.plugins.kafka.serialization import Deserializer, Serializer
from nivaradi.plugins.kafka.settings import KafkaSettings
from nivaradi.processors import Cause, Edit, Failure, Flag, Language, Result
from tests.kafka import PASSWORD, header, readiness_problem
from tests.kafka.standins import Registry
from tests.support import wait_until

# The default asks the registry for associations, which only Confluent's newest servers have.
BY_TOPIC = {"subject.name.strategy.type": "TOPIC"}
MONEY = {"type": "bytes", "logicalType": "decimal", "precision": 30, "scale": 2}
TIME = {"type": "long", "logicalType": "timestamp-millis"}


def avro_record(record_name, **fields):
    listed = [{"name": name, "type": kind} for name, kind in fields.items()]
    return {"type": "record", "name": record_name, "fields": listed}


COMMENT = avro_record("Comment", id="long", text=["null", "string"])


@pytest.fixture
def registry():
    with Registry() as running:
        running.login = {
            "registry_url": f"{running.url}/",
            "registry_username": "amal",
            "registry_password": PASSWORD,
        }
        conf = {"url": running.url, "basic.auth.user.info": f"amal:{PASSWORD}"}
        running.client = SchemaRegistryClient(conf)
        yield running


def context(topic="comments", headers=None):
    return SerializationContext(topic, MessageField.VALUE, headers)


def as_avro(registry, schema, datum, headers=None, **conf):
    schema = schema if isinstance(schema, Schema) else json.dumps(schema)
    serialize = AvroSerializer(registry.client, schema, conf=BY_TOPIC | conf)
    return serialize(datum, context(headers=headers))


def as_json(registry, datum):
    schema = json.dumps({"title": "Comment", "type": "object"})
    return JSONSerializer(schema, registry.client, conf=BY_TOPIC)(datum, context("json"))


def read_back(registry, output_format, value):
    if output_format == "avro":
        return AvroDeserializer(registry.client, conf=BY_TOPIC)(value, context())
    reader = JSONDeserializer(None, schema_registry_client=registry.client, conf=BY_TOPIC)
    return reader(value, context())


def record_of(value, headers=()):
    return ConsumerRecord("comments", 0, 0, 0, 0, None, value, None, 0, 0, headers)


async def read(registry, value, headers=(), **changes):
    deserializer = Deserializer(KafkaSettings(**registry.login | {"format": "avro"} | changes))
    await deserializer.fetch_schemas([record_of(value, headers)])
    found = deserializer.read(record_of(value, headers))
    return found.text, found.id, {name: bytes(raw).decode() for name, raw in found.fields.items()}


def serve(rig, registry, **changes):
    return rig.serve(**{f"kafka__{k}": v for k, v in (registry.login | changes).items()})


async def test_logical_types_keep_their_meaning(registry):
    schema = avro_record("Sale", text="string", price=MONEY, at=TIME, photo="bytes")
    price, at = Decimal("12345678901234567890.10"), datetime(2026, 4, 14, tzinfo=UTC)
    value = as_avro(registry, schema, {"text": "අලුත්", "price": price, "at": at, "photo": b"\xff"})
    fields = {"price": str(price), "at": '"2026-04-14T00:00:00Z"', "photo": '"/w=="'}
    assert await read(registry, value) == ("අලුත්", None, fields)


async def test_a_schema_may_refer_to_others(registry):
    registry.client.register_schema("shared/comment", Schema(json.dumps(COMMENT), "AVRO"))
    event = json.dumps(avro_record("Event", before=["null", "Comment"], after=["null", "Comment"]))
    schema = Schema(event, "AVRO", [SchemaReference("Comment", "shared/comment", 1)])
    value = as_avro(registry, schema, {"before": None, "after": {"id": 7, "text": "hi"}})
    found = await read(registry, value, text_field="after.text", id_field="after.id")
    assert found == ("hi", "7", {"before": "null", "after": '{"id":7}'})


async def test_an_avro_string_is_the_message_itself(registry):
    assert await read(registry, as_avro(registry, "string", "hi")) == ("hi", None, {})


async def test_each_bad_value_is_told_its_cause(registry):
    good = as_avro(registry, COMMENT, {"id": 1, "text": "secret"})
    for value, cause in [
        (b"", "not_framed"),
        (b'{"text": "secret"}', "not_framed"),
        (good[:-1], "bad_avro"),
        (good + b"x", "bad_avro"),
        (good[:-1] + b"\xff", "bad_avro"),
        (as_json(registry, {"text": "secret"}), "bad_avro"),
        (b"\0\0\0\1\0" + good[5:], "unknown_schema"),
        (as_avro(registry, COMMENT, {"id": 1, "text": None}), "missing_field"),
    ]:
        with pytest.raises(DeserializationError) as raised:
            await read(registry, value)
        assert raised.value.cause == cause
        assert "secret" not in str(raised.value)


async def test_no_bytes_can_raise_any_other_error(registry):
    tags = {"type": "map", "values": {"type": "array", "items": MONEY}}
    schema = avro_record("Thread", text="string", at=TIME, tags=tags, parent=["null", "Thread"])
    good = as_avro(registry, schema, {"text": "", "at": 0, "tags": {}, "parent": None})
    deserializer = Deserializer(KafkaSettings(format="avro", **registry.login))
    await deserializer.fetch_schemas([record_of(good)])

    @settings(suppress_health_check=list(HealthCheck))
    @given(st.integers(5, len(good)), st.binary(max_size=20) | st.just(b"\2\0\0\0" * 100_000))
    def check(cut, rest):
        try:
            outcome = deserializer.read(record_of(good[:cut] + rest)).text
        except DeserializationError as error:
            outcome = error.cause
        assert isinstance(outcome, str)

    check()


@pytest.mark.parametrize(
    "outage", [(500, {"error_code": 50001}), (404, "<h1>No page</h1>"), (401, {}), (200, {})]
)
async def test_no_trouble_with_the_registry_is_blamed_on_a_record(registry, outage):
    value = as_avro(registry, COMMENT, {"id": 1, "text": "hi"})
    registry.outage = outage
    with pytest.raises(UnavailableError, match=r"kafka\.registry_url"):
        await read(registry, value)


@pytest.mark.parametrize("output_format", ["avro", "json_schema"])
async def test_every_field_of_a_result_is_written(registry, output_format):
    edit = Edit(0, 1, "ඒ", "translation", "A reason.", ("එ",), 0.5)
    flag, error = Flag("abuse", 1, 0, 1, "Why."), Failure(Cause.STAGE_FAILED, "Why.", "correct")
    result = Result("7", "e", "ඒ", Language.SINGLISH, (edit,), (flag,), (error,), (edit,), 0.25)
    chosen = registry.login | {"output_format": output_format}
    # The second user may only look the schema up.
    for user in ("amal", "reader"):
        serializer = Serializer(KafkaSettings(**chosen | {"registry_username": user}))
        await serializer.prepare()
    written = read_back(registry, output_format, serializer.write(result, {}, "comments.corrected"))
    assert written.pop("input", None) is None
    assert written == json.loads(result.to_json())


async def test_a_subject_with_another_schema_is_named(registry):
    registry.client.register_schema("comments.corrected-value", Schema("{}", "JSON"))
    with pytest.raises(UnavailableError, match=r"under comments\.corrected-value"):
        await Serializer(KafkaSettings(format="avro", **registry.login)).prepare()


async def test_framed_json_makes_the_round_trip(rig, registry):
    await rig.send([(b"k", as_json(registry, {"id": "a", "text": "!flag it", "likes": 3}))])
    serve(rig, registry, format="json_schema", flagged_topic=f"{rig.output}.flagged")
    await rig.drained()
    for topic in (rig.output, f"{rig.output}.flagged"):
        (record,) = await rig.read(topic)
        result = read_back(registry, "json_schema", record.value)
        assert (result["id"], result["text"], result["input"]) == ("a", "!FLAG IT", {"likes": 3})
        assert f"{topic}-value" in registry.subjects


async def test_avro_makes_the_round_trip_and_pauses_while_the_registry_is_down(rig, registry):
    newer = avro_record("Comment", id="long", text="string", likes="int")
    headers, in_header = [], {"schema.id.serializer": header_schema_id_serializer}
    first = as_avro(registry, COMMENT, {"id": 1, "text": "one"})
    second = as_avro(registry, newer, {"id": 2, "text": "two", "likes": 3}, headers, **in_header)
    server = serve(rig, registry, format="avro")
    async with rig.producer() as producer:
        for value in (first, b"junk"):
            await producer.send_and_wait(rig.input, value, partition=0)
        await rig.drained()
        registry.outage = "hang up"
        await producer.send_and_wait(rig.input, second, partition=0, headers=headers)
    problem = await readiness_problem(server, "(kafka.registry_url) cannot be reached")
    wait_until(lambda: server.metric("kafka_reconnects_total") >= 3)
    assert server.metric("kafka_rebalances_total") == 1
    assert await rig.committed() == 2
    registry.outage = None
    await rig.drained()

    records = await rig.read(rig.output)
    results = [read_back(registry, "avro", record.value) for record in records]
    assert [(r["id"], r["text"], json.loads(r["input"])) for r in results] == [
        ("1", "ONE", {"id": 1}),
        ("2", "TWO", {"id": 2, "likes": 3}),
    ]
    assert [name for name, _ in records[1].headers] == ["nivaradi.timestamp"]
    assert [header(record, "cause") for record in await rig.read(rig.failed)] == ["not_framed"]
    assert server.log.count(problem) == 1
    assert "Traceback" not in server.log
