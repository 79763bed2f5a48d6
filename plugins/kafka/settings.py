"""The `kafka` section of the settings."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, FilePath, SecretStr, model_validator

from nivaradi.bot.settings import Command, Section, Strings

_ADDRESS = re.compile(r"(\[[0-9A-Fa-f:.]+\]|[\w.-]+)(:(?P<port>\d{1,5}))?")
_TOPIC_NAME = re.compile(r"[A-Za-z0-9._-]{1,249}")
_HIGHEST_PORT = 65_535

_Capitals = BeforeValidator(lambda value: str(value).upper())
_Name = Annotated[str, Field(min_length=1)]


def _check_addresses(addresses: tuple[str, ...]) -> tuple[str, ...]:
    for address in addresses:
        match = _ADDRESS.fullmatch(address)
        if not match or int(match["port"] or 0) > _HIGHEST_PORT:
            raise ValueError("each must be HOST:PORT, such as localhost:9092")
    return addresses


class KafkaSettings(Section):
    bootstrap_servers: Annotated[Strings, AfterValidator(_check_addresses)] = ()
    group: _Name = "nivaradi"
    topics: Annotated[Strings, Field(min_length=1)] = ("comments",)
    output_topic: str = "comments.corrected"
    failed_topic: str = "comments.failed"
    flagged_topic: str | None = None

    format: Literal["json", "text"] = "json"
    text_field: _Name = "text"
    id_field: _Name = "id"
    command: Command = Command.FIX

    exactly_once: bool = False
    session_timeout: Annotated[float, Field(ge=1, le=3600)] = 10
    timeout: Annotated[float, Field(ge=1, le=3600)] = 30

    security_protocol: Annotated[
        Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"], _Capitals
    ] = "PLAINTEXT"
    ca_file: FilePath | None = None
    cert_file: FilePath | None = None
    key_file: FilePath | None = None
    sasl_mechanism: Annotated[Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"], _Capitals] = (
        "PLAIN"
    )
    username: str | None = None
    password: SecretStr | None = None

    @property
    def destinations(self) -> list[str]:
        flagged = [self.flagged_topic] if self.flagged_topic else []
        return [self.output_topic, self.failed_topic, *flagged]

    @property
    def uses_tls(self) -> bool:
        return self.security_protocol.endswith("SSL")

    @model_validator(mode="after")
    def _check_topics(self) -> Self:
        names = [*self.topics, *self.destinations]
        for name in names:
            if not _TOPIC_NAME.fullmatch(name):
                raise ValueError(f"a topic's name has only outputs, digits and . _ -, not {name!r}")
            # Reading what it writes, Nivaradi would go round for ever.
            if names.count(name) > 1:
                raise ValueError(f"the topic {name} is named twice")
        return self

    @model_validator(mode="after")
    def _check_security(self) -> Self:
        """Whoever gives a certificate or a password expects it to be used."""
        uses_sasl = self.security_protocol.startswith("SASL")
        if uses_sasl and not (self.username and self.password):
            raise ValueError(f"{self.security_protocol} needs a username and a password")
        if (self.username or self.password) and not uses_sasl:
            raise ValueError("a username needs security_protocol SASL_SSL or SASL_PLAINTEXT")
        if (self.ca_file or self.cert_file) and not self.uses_tls:
            raise ValueError("a certificate needs security_protocol SSL or SASL_SSL")
        if self.key_file and not self.cert_file:
            raise ValueError("key_file needs cert_file")
        return self
