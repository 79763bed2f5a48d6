import asyncio
import json
import time
from contextlib import suppress
from itertools import product

from aiokafka.partitioner import DefaultPartitioner

from ops.kafka.rig import comment, eventually
from tests.kafka import readiness_problem
from tests.support import wait_until
from tests.support.server import Server

OPENINGS = ["mama heta gedara yanawa", "She go to the libary", "සුබ උදෑසනක්", "naan varen", "🎉"]


async def test_2000_comments_make_the_round_trip_with_only_an_address_set(rig, pipeline):
    texts = [f"{opening} {number}" for number, opening in product(range(400), OPENINGS)]
    rig.servers.append(Server(kafka__bootstrap_servers=rig.address))
    await rig.servers[0].ready()
    await rig.send((comment(number, text) for number, text in enumerate(texts, 1)), "comments")
    rig.group = "nivaradi"
    await rig.drained("comments")

    written = {record.key: record.value for record in await rig.read("comments.corrected")}
    assert written == {
        result.id.encode(): result.to_json() for result in pipeline.process_many(texts)
    }
    assert await rig.read("comments.failed") == []


async def test_a_result_carries_its_records_key_headers_fields_and_time(rig):
    a_year_ago = int(time.time() - 365 * 86_400) * 1000
    value = b'{"text": "hi there", "language": "si", "author": {"id": 4}}'
    headers = [("trace", b"\x00\xff"), ("empty", None), ("trace", b"2")]
    async with rig.producer() as producer:
        await producer.send_and_wait(rig.input, None, b"a tombstone", partition=2)
        await producer.send_and_wait(rig.input, value, b"\xffkey", 2, a_year_ago, headers)
    server = rig.serve()
    await rig.drained()

    (record,) = await rig.read(rig.output)
    assert (record.key, record.partition) == (b"\xffkey", 2)
    assert list(record.headers) == [*headers, ("nivaradi.timestamp", b"%d" % a_year_ago)]
    assert time.time() - record.timestamp / 1000 < 3600
    result = json.loads(record.value)
    assert (result["id"], result["text"]) == (f"{rig.input}:2:1", "HI THERE")
    assert (result["language"], result["input"]) == (
        "other",
        {"language": "si", "author": {"id": 4}},
    )
    assert await rig.read(rig.failed) == []
    for outcome, count in {"processed": 1, "skipped": 1, "failed": 0}.items():
        assert server.metric("kafka_records_total", outcome=outcome) == count
    assert "hi there" not in server.log.lower()


async def test_plain_text_from_several_topics_in_every_compression(rig):
    second, flagged = f"{rig.input}2", f"{rig.output}.flagged"
    await rig.create(second, partitions=1)
    codecs = ["gzip", "snappy", "lz4", "zstd"]
    for codec in codecs:
        await rig.send([(None, f"{codec} ".encode() * 100)], compression_type=codec)
    await rig.send([(b"a", b'{"text": 1}'), (b"b", b"!flag this"), (b"c", b"")], second)
    rig.serve(
        kafka__topics=f"{rig.input},{second}", kafka__format="text", kafka__flagged_topic=flagged
    )
    await rig.drained(rig.input, second)

    originals = {result["original"] for result in await rig.results()}
    assert originals == {f"{codec} " * 100 for codec in codecs} | {'{"text": 1}', "!flag this", ""}
    (copy,) = await rig.results(flagged)
    assert copy["flags"][0]["kind"] == "abuse"
    assert copy in await rig.results()


async def test_order_holds_when_workers_finish_out_of_turn_and_partition_counts_differ(rig):
    await rig.create(rig.output, partitions=3)
    texts = ["!sleep 0.3" if number % 1000 == 0 else "hello" for number in range(3000)]
    await rig.send((b"%d" % (n % 20), comment(n, text)[1]) for n, text in enumerate(texts))
    rig.serve(engine__workers=2)
    await rig.drained()

    records = await rig.read(rig.output)
    for user in range(20):
        own = [record for record in records if record.key == b"%d" % user]
        assert [int(json.loads(r.value)["id"]) for r in own] == list(range(user, 3000, 20))
        assert {r.partition for r in own} == {DefaultPartitioner()(own[0].key, [0, 1, 2], [])}


async def test_aborted_input_is_not_read_and_leaves_no_lag(rig):
    async with rig.producer(transactional_id=rig.group) as producer:
        async with producer.transaction():
            await producer.send_and_wait(rig.input, b'{"text": "kept"}', partition=0)
        with suppress(KeyError):
            async with producer.transaction():
                await producer.send_and_wait(rig.input, b'{"text": "undone"}', partition=0)
                raise KeyError
    rig.serve(kafka__exactly_once=True)
    await rig.drained()
    assert [result["text"] for result in await rig.results()] == ["KEPT"]


async def test_a_stuck_batch_costs_readiness_but_not_membership_or_memory(rig, tmp_path):
    gate, backlog = tmp_path / "gate", 30_000
    await rig.create(one := f"{rig.input}1", partitions=1)
    hasty = {"kafka__session_timeout": 4, "kafka__timeout": 5}
    server = rig.serve(kafka__topics=one, engine__workers=2, engine__deadline=300, **hasty)
    await server.ready()
    await rig.send((comment(n, "i" * 80 if n else f"!wait {gate}") for n in range(backlog)), one)
    before = await rig.member_ids()

    await readiness_problem(server, "none has been finished")
    wait_until(lambda: server.metric("kafka_lag", topic=one, partition="0") == backlog)
    # The second worker is free, but its results would only pile up behind the stuck one.
    assert server.metric("messages_total") < 18_000
    assert await rig.committed() == 0
    assert await rig.member_ids() == before

    gate.touch()
    await rig.drained(one)
    await server.ready()
    assert sum((await rig.ends(rig.output)).values()) == backlog


async def test_a_stuck_batch_holds_up_no_other_partition_rebalance_or_shutdown(rig, tmp_path):
    gate = tmp_path / "gate"
    first = await rig.serve(engine__workers=2, engine__deadline=300).ready()
    async with rig.producer() as producer:
        await producer.send_and_wait(rig.input, comment(1, f"!wait {gate}")[1], partition=0)
        await eventually(lambda: asyncio.to_thread(first.metric, "kafka_lag"))
        await producer.send_and_wait(rig.input, comment(2, "hello")[1], partition=1)
    assert [result["id"] for result in await eventually(rig.results)] == ["2"]

    await rig.serve(pipeline__stages="shout").ready()
    assert len(await eventually(rig.member_ids)) == 2
    assert await first.terminate() == 0
    await rig.drained()
    assert len(await rig.results()) == 2


async def test_with_masking_a_detail_is_left_only_in_the_key_and_the_failed_topic(rig):
    text, lookalike = "!flag call 077 123 4567", 4111111111111111
    event = {
        "id": "amal@example.com",
        "text": text,
        "before": {"text": text, "by": ["amal@example.com", 'say "hi"']},
        "phone": 94771234567,
        "order": lookalike,
        "price": 1.5,
    }
    good, bad = json.dumps(event).replace("@", "\\u0040").encode(), text.encode()
    headers = [("from", b"+94771234567"), ("trace", b"\x00\xff"), ("empty", None)]
    async with rig.producer() as producer:
        for value in (good, bad):
            await producer.send_and_wait(rig.input, value, b"0771234567", headers=headers)
    rig.serve(pipeline__mask=True, kafka__flagged_topic=f"{rig.output}.flagged")
    await rig.drained()

    for topic in (rig.output, f"{rig.output}.flagged"):
        (record,) = await rig.read(topic)
        result = json.loads(record.value)
        assert (result["id"], result["original"]) == ("[EMAIL]", "!flag call [PHONE]")
        assert result["input"] == {
            "before": {"text": "!flag call [PHONE]", "by": ["[EMAIL]", 'say "hi"']},
            "phone": "[PHONE]",
            "order": lookalike,
            "price": 1.5,
        }
        assert b"4567" not in record.value
        assert list(record.headers[:3]) == [("from", b"[PHONE]"), *headers[1:]]
        assert record.key == b"0771234567"
    assert [record.value for record in await rig.read(rig.failed)] == [bad]
