import pytest
from aiokafka.protocol.admin import CreateAclsRequest

from nivaradi.models.errors import NivaradiError
from ops.kafka.rig import comment, eventually
from tests.kafka import PASSWORD, header, readiness_problem

AMAL = {"username": "amal", "password": PASSWORD}
TLS = {"security_protocol": "SSL", "ca_file": "own.crt"}
SASL = {"security_protocol": "SASL_PLAINTEXT", **AMAL}
SASL_TLS = {"security_protocol": "SASL_SSL", "ca_file": "own.crt", **AMAL}


@pytest.mark.parametrize(
    ("listener", "settings"),
    [
        ("TLS", TLS | {"cert_file": "own.crt", "key_file": "own.key"}),
        ("SASL", SASL),
        ("SASL_TLS", SASL_TLS),
        ("SASL_TLS", SASL_TLS | {"sasl_mechanism": "SCRAM-SHA-256"}),
        ("SASL_TLS", SASL_TLS | {"sasl_mechanism": "scram-sha-512"}),
    ],
)
async def test_reads_and_writes_with_each_kind_of_security(rig, connect, listener, settings):
    await rig.create(rig.failed, partitions=1)
    await rig.send([comment(1, "hello")], rig.failed)
    assert await connect(listener, settings) == f"1 written to {rig.output}"


@pytest.mark.parametrize(
    ("listener", "settings", "words"),
    [
        ("SASL", SASL | {"password": "wrong"}, "refused the username or the password"),
        (
            "SASL_TLS",
            SASL_TLS | {"sasl_mechanism": "SCRAM-SHA-512", "password": "wrong"},
            "refused the username or the password",
        ),
        ("SASL", SASL | {"sasl_mechanism": "SCRAM-SHA-256"}, "does not offer SCRAM-SHA-256"),
        ("SASL", SASL | {"username": "guest"}, "this user may not see it"),
        ("SASL", {}, "may not speak PLAINTEXT"),
        ("PLAINTEXT", SASL, "takes no password"),
        ("PLAINTEXT", TLS, "may not speak SSL"),
        ("TLS", {}, "may not speak PLAINTEXT"),
        ("TLS", TLS, "kafka.cert_file"),
        ("TLS", TLS | {"ca_file": "stranger.crt"}, "certificate that is not trusted"),
        ("TLS", TLS | {"ca_file": "own.key"}, "Cannot use kafka.ca_file"),
        ("TLS", TLS | {"cert_file": "own.crt", "key_file": "stranger.key"}, "kafka.key_file"),
        ("ASTRAY", {}, "advertised.listeners"),
    ],
)
async def test_says_which_setting_is_wrong(connect, listener, settings, words):
    with pytest.raises(NivaradiError, match=words):
        await connect(listener, settings)


async def test_names_a_wrong_address(connect, closed_address):
    with pytest.raises(NivaradiError, match=f"Cannot reach Kafka .* {closed_address} is closed"):
        await connect(closed_address, {})


async def test_a_wrong_password_is_said_once_and_not_tried_again(rig, broker):
    login = {f"kafka__{name}": value for name, value in SASL.items()}
    login |= {"kafka__bootstrap_servers": broker.addresses["SASL"], "kafka__password": "pol-roti"}
    server = rig.serve(**login)
    problem = await readiness_problem(server, "password")
    assert server.log.count(problem) == 1
    assert "pol-roti" not in server.log
    assert server.metric("kafka_reconnects_total") == 0


async def test_waits_for_a_misspelt_topic_and_does_not_create_it(rig):
    misspelt = f"{rig.input}n"
    server = rig.serve(kafka__topics=misspelt)
    problem = await readiness_problem(server, f"The topic {misspelt} (kafka.topics) does not exist")
    assert f"Did you mean {rig.input}?" in problem
    assert not await rig.partitions(misspelt)

    await rig.create(misspelt, partitions=2)
    await server.ready()
    assert server.log.count("does not exist, or") == 1
    assert len(await rig.partitions(rig.output)) == len(await rig.partitions(rig.failed)) == 2


async def test_works_with_the_least_rights_and_finds_a_limit_that_it_may_not_read(rig, broker):
    await rig.create(rig.output, limit=20_000)
    await rig.create(rig.failed)
    topic, group, literal, read, write, allow = 2, 3, 3, 3, 4, 3
    for kind, name, operation in [
        (topic, rig.input, read),
        (topic, rig.output, write),
        (topic, rig.failed, write),
        (group, rig.group, read),
    ]:
        grant = CreateAclsRequest(kind, name, literal, "User:guest", "*", operation, allow)
        await rig.admin._send_request(grant)
    await rig.send([comment(1, "a" * 10_000), comment(2, "hello")])
    login = {f"kafka__{name}": value for name, value in (SASL | {"username": "guest"}).items()}
    rig.serve(**login, kafka__bootstrap_servers=broker.addresses["SASL"])
    await rig.drained()

    assert {result["id"] for result in await rig.results()} == {"2"}
    assert {header(r, "cause") for r in await rig.read(rig.failed)} == {"output_too_large"}


async def test_a_deleted_input_is_reported_and_never_created_again(rig):
    server = await rig.serve(kafka__timeout=5).ready()
    await rig.admin.delete_topics([rig.input])
    problem = await readiness_problem(server, f"The topic {rig.input} (kafka.topics) was deleted")
    assert problem in server.log
    assert not await rig.partitions(rig.input)

    await rig.create(rig.input, partitions=2)
    await rig.send([comment(1, "hello")])
    assert [result["text"] for result in await eventually(rig.results)] == ["HELLO"]
    assert len(await rig.partitions(rig.input)) == 2


async def test_the_default_input_is_created_on_a_first_run_alone(rig, connect):
    await rig.admin.delete_topics(["comments"])
    await rig.create(rig.output)
    await rig.create(rig.failed)
    with pytest.raises(NivaradiError, match=r"comments .* does not exist"):
        await connect("PLAINTEXT", {"topics": "comments"})
