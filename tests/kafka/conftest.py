"""One real broker for all of these tests, with a listener for each kind of security."""

import socket
import subprocess

import pytest

from nivaradi.bot.settings import PipelineSettings, Settings
from nivaradi.plugins.kafka.replay import replay
from nivaradi.plugins.kafka.settings import KafkaSettings
from ops.kafka.broker import LIGHT_JVM, Broker
from ops.kafka.rig import Rig
from tests.kafka import PASSWORD
from tests.kafka.standins import AUDIENCE, PUBLIC_KEYS
from tests.support.tools import require_tool

LISTENERS = {
    "TLS": "SSL",
    "SASL": "SASL_PLAINTEXT",
    "SASL_TLS": "SASL_SSL",
    "OAUTH": "SASL_PLAINTEXT",
    "ASTRAY": "PLAINTEXT",
}
LOGIN = "org.apache.kafka.common.security.{}LoginModule required {};"
OAUTH = "listener.name.oauth.oauthbearer"
OAUTH_PACKAGE = "org.apache.kafka.common.security.oauthbearer"
VALIDATOR = f"{OAUTH_PACKAGE}.OAuthBearerValidatorCallbackHandler"


@pytest.fixture(scope="session")
def certificates(tmp_path_factory):
    """Two self-signed ones: the broker trusts `own` and presents it, and knows no `stranger`."""
    require_tool("openssl")
    folder = tmp_path_factory.mktemp("certificates")
    for name in ("own", "stranger"):
        command = (
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
            f" -subj /CN={name} -addext subjectAltName=IP:127.0.0.1"
            f" -keyout {name}.key -out {name}.crt"
        )
        subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    (folder / "own.pem").write_text(
        (folder / "own.key").read_text() + (folder / "own.crt").read_text()
    )
    return folder


@pytest.fixture(scope="session")
def closed_address():
    """Held for the whole run, so that nothing else can come to listen there."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture(scope="package")
def broker(tmp_path_factory, certificates, closed_address):
    require_tool("java")
    require_tool("mvn")
    folder = tmp_path_factory.mktemp("broker")
    keys = folder / "keys.json"
    keys.write_text(PUBLIC_KEYS)
    jvm = [*LIGHT_JVM, f"-Dorg.apache.kafka.sasl.oauthbearer.allowed.urls={keys.as_uri()}"]
    broker = Broker(folder, jvm=jvm, listeners=LISTENERS)
    advertised = broker.addresses | {"ASTRAY": closed_address}
    users = f'user_amal="{PASSWORD}" user_guest="{PASSWORD}"'
    logins = {
        "plain": LOGIN.format("plain.Plain", users),
        "scram-sha-256": LOGIN.format("scram.Scram", ""),
        "scram-sha-512": LOGIN.format("scram.Scram", ""),
    }
    properties = {
        "advertised.listeners": ",".join(f"{name}://{at}" for name, at in advertised.items()),
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": certificates / "own.pem",
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": certificates / "own.crt",
        "listener.name.tls.ssl.client.auth": "required",
        "listener.name.sasl.sasl.enabled.mechanisms": "PLAIN",
        "listener.name.sasl.plain.sasl.jaas.config": logins["plain"],
        "listener.name.sasl_tls.sasl.enabled.mechanisms": ",".join(logins).upper(),
        **{f"listener.name.sasl_tls.{way}.sasl.jaas.config": jaas for way, jaas in logins.items()},
        "listener.name.oauth.sasl.enabled.mechanisms": "OAUTHBEARER",
        f"{OAUTH}.sasl.jaas.config": LOGIN.format("oauthbearer.OAuthBearer", ""),
        f"{OAUTH}.sasl.server.callback.handler.class": VALIDATOR,
        # The broker then drops a connection when its token expires.
        f"{OAUTH}.connections.max.reauth.ms": 3_600_000,
        "sasl.oauthbearer.jwks.endpoint.url": keys.as_uri(),
        "sasl.oauthbearer.expected.audience": AUDIENCE,
        # This version's default validator checks neither signature nor audience.
        "sasl.oauthbearer.jwt.validator.class": f"{OAUTH_PACKAGE}.BrokerJwtValidator",
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "super.users": "User:ANONYMOUS;User:amal;User:CN=own",
    }
    scram = [f"--add-scram=SCRAM-SHA-{bits}=[name=amal,password={PASSWORD}]" for bits in (256, 512)]
    broker.format(properties, scram)
    try:
        broker.start()
        yield broker
    finally:
        broker.kill()


@pytest.fixture
async def rig(broker):
    """With an input topic of four partitions, and one worker that runs the test plugin."""
    async with Rig(broker.address, pipeline__stages="trouble,shout", engine__workers=1) as rig:
        await rig.create(rig.input)
        yield rig
        # pytest shows this only if the test has failed.
        print(*(server.log for server in rig.servers), sep="\n")


@pytest.fixture
def connect(rig, broker, certificates, monkeypatch):
    """A replay uses each kind of client that `serve` does, and needs no process of its own."""
    monkeypatch.chdir(certificates)

    def connect(listener, changes):
        usual = {"topics": rig.input, "output_topic": rig.output, "failed_topic": rig.failed}
        address = broker.addresses.get(listener, listener)
        kafka = KafkaSettings(bootstrap_servers=address, group=rig.group, **usual | changes)
        return replay(Settings(pipeline=PipelineSettings(stages=()), plugin_sections=(kafka,)))

    return connect
