import json

import pytest

from nivaradi.plugins.kafka.errors import DeserializationError
from nivaradi.plugins.kafka.settings import KafkaSettings
from nivaradi.plugins.kafka.values import read_json
from tests.kafka import header

CREATE = {"op": "c", "before": None, "after": {"text": "hello"}}
DELETE = {"op": "d", "before": {"text": "hello"}, "after": None}
EVENTS = [
    (b"kept", CREATE),
    (b"debezium", DELETE),
    (b"flattened", CREATE | {"__deleted": "true"}),
    (b"tombstone", None),
    (None, DELETE),
    (None, CREATE),
]
RECORDS = [(key, event and json.dumps(event).encode()) for key, event in EVENTS]


def read(event):
    return read_json(json.dumps(event).encode(), KafkaSettings(text_field="after.text"))


@pytest.mark.parametrize(
    "event", [DELETE, {"op": "d"}, {"schema": {}, "payload": DELETE}, {"__deleted": True}]
)
def test_a_delete_is_recognized(event):
    assert read(event) is None


@pytest.mark.parametrize(
    "event", [DELETE | {"op": "t"}, DELETE | {"after": {}}, {"__deleted": "false"}, {}]
)
def test_another_record_without_text_is_no_delete(event):
    with pytest.raises(DeserializationError):
        read(event)


async def test_a_compacted_output_gets_tombstones_by_default(rig):
    flagged = f"{rig.output}.flagged"
    await rig.create(rig.output, partitions=3, compact=True)
    await rig.create(rig.failed, compact=True)
    await rig.send([*RECORDS, (b"kept", None)])
    server = rig.serve(
        kafka__text_field="after.text", kafka__flagged_topic=flagged, kafka__exactly_once=True
    )
    await rig.drained()

    records = await rig.read(rig.output)
    deleted = {b"kept", b"debezium", b"flattened", b"tombstone"}
    assert {record.key for record in records if record.value is None} == deleted
    assert {record.key for record in await rig.read(flagged)} == deleted
    result, tombstone = (record for record in records if record.key == b"kept")
    assert json.loads(result.value)["text"] == "HELLO"
    assert (tombstone.partition, tombstone.value) == (result.partition, None)
    assert [header(record, "cause") for record in await rig.read(rig.failed)] == ["missing_key"]
    for outcome, count in {"processed": 1, "deleted": 4, "skipped": 1, "failed": 1}.items():
        assert server.metric("kafka_records_total", outcome=outcome) == count


@pytest.mark.parametrize(
    ("compact", "setting", "tombstones"), [(False, None, 0), (False, True, 3), (True, False, 0)]
)
async def test_the_setting_overrides_the_topics_policy(rig, connect, compact, setting, tombstones):
    await rig.create(rig.output, compact=compact)
    await rig.create(rig.failed, partitions=1)
    await rig.send(RECORDS[:4], rig.failed)
    summary = await connect("PLAINTEXT", {"text_field": "after.text", "pass_deletes": setting})
    assert "back in" not in summary
    assert [record.value for record in await rig.read(rig.output)].count(None) == tombstones
