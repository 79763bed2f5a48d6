import pytest

from nivaradi.bot.config import load_settings
from nivaradi.models.errors import NivaradiError
from nivaradi.plugins.kafka.settings import KafkaSettings


def load(monkeypatch, **variables):
    for name, value in variables.items():
        monkeypatch.setenv(f"NIVARADI_KAFKA__{name.upper()}", value)
    return load_settings().section(KafkaSettings)


def test_lists_may_be_given_with_commas(monkeypatch):
    settings = load(monkeypatch, bootstrap_servers="a:9092, [::1]:9093,b", topics="one,two")
    assert settings.bootstrap_servers == ("a:9092", "[::1]:9093", "b")
    assert settings.topics == ("one", "two")


@pytest.mark.parametrize(
    ("variables", "words"),
    [
        ({"bootstrap_servers": "kafka://a:9092"}, "HOST:PORT"),
        ({"bootstrap_servers": "a:90920"}, "HOST:PORT"),
        ({"topics": "my comments"}, "only letters"),
        ({"topics": "[]"}, "kafka.topics"),
        ({"output_topic": "comments"}, "named twice"),
        ({"security_protocol": "sasl_ssl", "username": "amal"}, "needs a username and a password"),
        ({"username": "amal", "password": "hush"}, "needs security_protocol SASL_SSL"),
        ({"ca_file": __file__}, "needs security_protocol SSL"),
        ({"security_protocol": "SSL", "ca_file": "absent.pem"}, "kafka.ca_file"),
        ({"security_protocol": "SSL", "key_file": __file__}, "needs cert_file"),
        ({"format": "avro"}, "need registry_url"),
        ({"output_format": "json_schema"}, "need registry_url"),
        ({"registry_url": "https://amal:hush@registry.example"}, "no password in it"),
        ({"registry_url": "registry.example:8081"}, "kafka.registry_url"),
        ({"registry_password": "hush"}, "go together"),
        ({"oauth_client_secret": "hush"}, "needs sasl_mechanism OAUTHBEARER"),
        ({"sasl_mechanism": "oauthbearer"}, "needs security_protocol SASL_SSL"),
        ({"sasl_mechanism": "oauthbearer", "security_protocol": "sasl_ssl"}, "needs oauth_url"),
    ],
)
def test_refuses_settings_that_cannot_work(monkeypatch, variables, words):
    with pytest.raises(NivaradiError, match=words) as raised:
        load(monkeypatch, **variables)
    assert "hush" not in str(raised.value)
