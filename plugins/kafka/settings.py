"""The `kafka` section of the settings."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, FilePath, SecretStr, model_validator

from nivaradi.bot.settings import Command, Section, Strings

_ADDRESS = re.compile(r"(\[[0-9A-Fa-f:.]+\]|[\w.-]+)(:(?P<port>\d{1,5}))?")
_TOPIC_NAME = re.compile(r"[A-Za-z0-9._-]{1,249}")
_URL = re.compile(r"https?://[^/@\s]+(/\S*)?")
_HIGHEST_PORT = 65_535
_CLIENT_CREDENTIALS = "client_credentials"

_Capitals = BeforeValidator(lambda value: str(value).upper())
_Name = Annotated[str, Field(min_length=1)]


def _check_addresses(addresses: tuple[str, ...]) -> tuple[str, ...]:
    for address in addresses:
        match = _ADDRESS.fullmatch(address)
        if not match or int(match["port"] or 0) > _HIGHEST_PORT:
            raise ValueError("each must be HOST:PORT, such as localhost:9092")
    return addresses


def _check_url(url: str) -> str:
    # A password in a URL would not be redacted from the log.
    if not _URL.fullmatch(url):
        raise ValueError("it must be an http:// or https:// address, with no password in it")
    return url


_Url = Annotated[str, AfterValidator(_check_url)]


class KafkaSettings(Section):
    bootstrap_servers: Annotated[Strings, AfterValidator(_check_addresses)] = ()
    group: _Name = "nivaradi"
    topics: Annotated[Strings, Field(min_length=1)] = ("comments",)
    output_topic: str = "comments.corrected"
    failed_topic: str = "comments.failed"
    flagged_topic: str | None = None

    format: Literal["json", "text", "avro", "json_schema"] = "json"
    output_format: Literal["json", "avro", "json_schema"] | None = None
    text_field: _Name = "text"
    id_field: _Name = "id"
    command: Command = Command.FIX
    pass_deletes: bool | None = None

    registry_url: Annotated[_Url, AfterValidator(lambda url: url.rstrip("/"))] | None = None
    registry_username: str | None = None
    registry_password: SecretStr | None = None

    exactly_once: bool = False
    session_timeout: Annotated[float, Field(ge=1, le=3600)] = 10
    timeout: Annotated[float, Field(ge=1, le=3600)] = 30

    security_protocol: Annotated[
        Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"], _Capitals
    ] = "PLAINTEXT"
    ca_file: FilePath | None = None
    cert_file: FilePath | None = None
    key_file: FilePath | None = None
    sasl_mechanism: Annotated[
        Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER"], _Capitals
    ] = "PLAIN"
    username: str | None = None
    password: SecretStr | None = None

    token_provider: _Name = _CLIENT_CREDENTIALS
    oauth_url: _Url | None = None
    oauth_client_id: str | None = None
    oauth_client_secret: SecretStr | None = None
    oauth_scope: str | None = None
    oauth_extensions: dict[str, str] = Field(default_factory=dict)

    @property
    def result_topics(self) -> list[str]:
        return [self.output_topic, *([self.flagged_topic] if self.flagged_topic else [])]

    @property
    def destinations(self) -> list[str]:
        return [*self.result_topics, self.failed_topic]

    @property
    def result_format(self) -> str:
        return self.output_format or ("json" if self.format == "text" else self.format)

    @property
    def uses_oauth(self) -> bool:
        return self.sasl_mechanism == "OAUTHBEARER"

    @property
    def uses_tls(self) -> bool:
        return self.security_protocol.endswith("SSL")

    @model_validator(mode="after")
    def _check_topics(self) -> Self:
        names = [*self.topics, *self.destinations]
        for name in names:
            if not _TOPIC_NAME.fullmatch(name):
                raise ValueError(f"a topic's name has only letters, digits and . _ -, not {name!r}")
            # Reading what it writes, Nivaradi would go round for ever.
            if names.count(name) > 1:
                raise ValueError(f"the topic {name} is named twice")
        return self

    @model_validator(mode="after")
    def _check_security(self) -> Self:
        """Whoever gives a certificate or a password expects it to be used."""
        uses_sasl = self.security_protocol.startswith("SASL")
        if uses_sasl and not self.uses_oauth and not (self.username and self.password):
            raise ValueError(f"{self.security_protocol} needs a username and a password")
        if (self.username or self.password) and not uses_sasl:
            raise ValueError("a username needs security_protocol SASL_SSL or SASL_PLAINTEXT")
        uses_https = any(
            str(url).startswith("https") for url in (self.registry_url, self.oauth_url)
        )
        if (self.cert_file or (self.ca_file and not uses_https)) and not self.uses_tls:
            raise ValueError("a certificate needs security_protocol SSL or SASL_SSL")
        if self.key_file and not self.cert_file:
            raise ValueError("key_file needs cert_file")
        return self

    @model_validator(mode="after")
    def _check_oauth(self) -> Self:
        client = (self.oauth_url, self.oauth_client_id, self.oauth_client_secret)
        is_built_in = self.token_provider == _CLIENT_CREDENTIALS
        if not self.uses_oauth:
            if any(client) or not is_built_in:
                raise ValueError("a token needs sasl_mechanism OAUTHBEARER")
        elif not self.security_protocol.startswith("SASL"):
            raise ValueError("OAUTHBEARER needs security_protocol SASL_SSL or SASL_PLAINTEXT")
        elif self.username or self.password:
            raise ValueError("OAUTHBEARER takes no username or password")
        elif is_built_in and not all(client):
            raise ValueError(
                "OAUTHBEARER needs oauth_url, oauth_client_id and oauth_client_secret, "
                "or a plugin's token_provider"
            )
        return self

    @model_validator(mode="after")
    def _check_registry(self) -> Self:
        if (self.format == "avro" or self.result_format != "json") and not self.registry_url:
            raise ValueError("the formats avro and json_schema need registry_url")
        if bool(self.registry_username) != bool(self.registry_password):
            raise ValueError("registry_username and registry_password go together")
        return self
