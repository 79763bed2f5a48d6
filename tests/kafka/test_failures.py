import asyncio
import json
import random

from ops.kafka.rig import comment
from tests.kafka import header
from tests.support import run_cli


async def replay(rig, **settings):
    return (await asyncio.to_thread(run_cli, "replay", **rig.settings | settings)).stdout


async def test_each_bad_record_goes_to_the_failed_topic_and_its_neighbours_go_on(rig):
    bad = {
        "bad_json": b'{"text": "unfinished',
        "bad_utf8": b'{"text": "caf\xe9"}',
        "missing_field": b'{"body": "hello"}',
        "not_unicode": b'{"text": "half \\ud83d"}',
        "too_long": comment(0, "a" * 1_040_000)[1],
        "output_too_large": comment(0, "a " * 24_000)[1],
        "worker_died": comment(0, "!die")[1],
    }
    good = ["", "🎉", "a\0b", "\u200fright", "!raise", "a" * 10_000, "ab " * 5_000]
    async with rig.producer() as producer:
        for (cause, value), text in zip(bad.items(), good, strict=True):
            await producer.send(rig.input, value, cause.encode(), 1, headers=[("trace", b"t")])
            await producer.send(rig.input, comment(0, text)[1], partition=1)
    server = rig.serve()
    await rig.drained()

    failed = await rig.read(rig.failed)
    assert {header(record, "cause"): record.value for record in failed} == bad
    for number, record in enumerate(failed):
        assert record.key.decode() == header(record, "cause")
        assert record.headers[0] == ("trace", b"t")
        assert len(header(record, "reason").split()) > 3
        source = [header(record, name) for name in ("topic", "partition", "offset")]
        assert source == [rig.input, "1", str(2 * number)]
    results = await rig.results()
    assert [result["original"] for result in results] == good
    assert results[4]["errors"][0]["kind"] == "stage_failed"
    for cause in bad:
        assert server.metric("kafka_failed_total", cause=cause) == 1


async def test_an_original_too_large_for_the_failed_topic_blocks_nothing(rig):
    await rig.create(rig.failed, limit=20_000)
    await rig.create(rig.output, limit=2_000)
    repetitive, noise = b"x" * 500_000, random.Random(1).randbytes(30_000)
    small = [(b"k", comment(number, "hello there")[1]) for number in range(100)]
    await rig.send([(b"k", repetitive), (b"k", noise), *small])
    server = rig.serve()
    await rig.drained()

    compressed, pointer = await rig.read(rig.failed)
    assert compressed.value == repetitive
    assert (pointer.value, header(pointer, "omitted"), header(pointer, "offset")) == (
        b"",
        "true",
        "1",
    )
    assert len(await rig.results()) == 100
    assert server.metric("kafka_reconnects_total") == 0
    assert "1 passed over" in await replay(rig)


async def test_replay_takes_up_each_failure_once_with_the_new_settings(rig):
    async with rig.producer() as producer:
        await producer.send(rig.input, b'{"body": "hello"}', b"a", 3, 1_000, [("trace", b"t")])
        await producer.send(rig.input, b"{", b"b", partition=0)
    server = rig.serve()
    await rig.drained()
    await server.terminate()
    mended = {"kafka__text_field": "body", "kafka__exactly_once": True}

    assert await replay(rig, **mended) == (
        f"1 written to {rig.output}\n1 back in {rig.failed}: bad_json\n"
    )
    (record,) = await rig.read(rig.output)
    assert (record.key, json.loads(record.value)["id"]) == (b"a", f"{rig.input}:3:0")
    assert list(record.headers) == [("trace", b"t"), ("nivaradi.timestamp", b"1000")]
    first, again = (record for record in await rig.read(rig.failed) if record.key == b"b")
    assert (again.value, again.headers) == (first.value, first.headers)

    await rig.send([(b"c", b"mended by hand")], rig.failed)
    assert await replay(rig, kafka__format="text") == f"2 written to {rig.output}\n"
    assert await replay(rig) == f"0 written to {rig.output}\n"
    assert len(await rig.results()) == 3
    assert sum((await rig.ends(rig.input)).values()) == 2


def test_replay_asks_for_an_address():
    assert "kafka.bootstrap_servers" in run_cli("replay", check=False).stderr
