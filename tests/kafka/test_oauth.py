import ssl

import pytest

from nivaradi.bot.errors import NivaradiError
from nivaradi.bot.hooks import AccessToken, TokenProvider, hookimpl
from nivaradi.bot.registry import Registry
from ops.kafka.rig import comment, eventually
from tests.kafka import readiness_problem
from tests.kafka.standins import CLIENT_SECRET, TokenEndpoint, sign_token

OAUTH = {"security_protocol": "SASL_PLAINTEXT", "sasl_mechanism": "OAUTHBEARER"}


@pytest.fixture
def endpoint():
    with TokenEndpoint() as running:
        yield running


def client_of(endpoint):
    login = {"oauth_client_id": "nivaradi", "oauth_client_secret": CLIENT_SECRET}
    return OAUTH | login | {"oauth_url": f"{endpoint.url}/token"}


async def test_one_token_over_https_serves_every_connection(rig, connect, certificates):
    await rig.create(rig.failed, partitions=1)
    await rig.send([comment(1, "hello")], rig.failed)
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(certificates / "own.pem")
    with TokenEndpoint(tls) as endpoint:
        settings = client_of(endpoint) | {"oauth_extensions": {"logicalCluster": "one"}}
        with pytest.raises(NivaradiError, match=r"token endpoint .* not trusted"):
            await connect("OAUTH", settings)
        assert "1 written" in await connect("OAUTH", settings | {"ca_file": "own.crt"})
        assert endpoint.requests == 1


@pytest.mark.parametrize(
    ("listener", "changes", "words"),
    [
        ("OAUTH", {"oauth_client_secret": "wrong"}, "refused the client with invalid_client"),
        ("OAUTH", {"oauth_scope": "elsewhere"}, "refused the token"),
        ("OAUTH", {"token_provider": "msk"}, "The providers are: client_credentials"),
        ("SASL", {}, "does not offer OAUTHBEARER"),
    ],
)
async def test_says_which_setting_is_wrong(connect, endpoint, listener, changes, words):
    with pytest.raises(NivaradiError, match=words):
        await connect(listener, client_of(endpoint) | changes)


async def test_the_stream_waits_for_the_endpoint_and_outlives_its_tokens(rig, broker, endpoint):
    endpoint.lifetime, endpoint.outage = 2, (503, {})
    login = {f"kafka__{name}": value for name, value in client_of(endpoint).items()}
    server = rig.serve(**login, kafka__bootstrap_servers=broker.addresses["OAUTH"])
    await readiness_problem(server, "(kafka.oauth_url) gave no token, with status 503")
    endpoint.outage = None
    await server.ready()
    before, sent = endpoint.requests, []

    async def has_renewed():
        sent.append(str(len(sent)))
        await rig.send([comment(len(sent) - 1, "hello")])
        return endpoint.requests > before

    await eventually(has_renewed)
    await rig.send([comment(1000, "hello")])
    await rig.drained()
    assert {result["id"] for result in await rig.results()} == {*sent, "1000"}
    assert server.metric("kafka_rebalances_total") == 1
    assert CLIENT_SECRET not in server.log
    assert "eyJ" not in server.log
    assert "Traceback" not in server.log


class Signer:
    @hookimpl
    def register_token_providers(self):
        yield TokenProvider("signer", "Signs its own tokens.", self.sign)
        yield TokenProvider("faulty", "Fails.", self.fail)

    async def sign(self, settings):
        return AccessToken(sign_token(600), 600)

    async def fail(self, settings):
        raise KeyError("a secret")


async def test_a_plugin_can_supply_the_tokens(connect, monkeypatch):
    plugins = Registry()
    plugins._manager.register(Signer())
    monkeypatch.setattr("nivaradi.plugins.kafka.oauth.registry", lambda: plugins)
    assert "0 written" in await connect("OAUTH", OAUTH | {"token_provider": "signer"})
    with pytest.raises(NivaradiError, match=r"^The token provider faulty failed with KeyError\.$"):
        await connect("OAUTH", OAUTH | {"token_provider": "faulty"})
