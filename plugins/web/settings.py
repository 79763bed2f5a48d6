"""The `web` section of the settings."""

import re
from typing import Annotated, Self

from pydantic import Field, PositiveFloat, PositiveInt, SecretStr, field_validator, model_validator

from nivaradi.bot.settings import Section, Strings


class WebSettings(Section):
    host: Annotated[str, Field(min_length=1)] = "127.0.0.1"
    port: Annotated[int, Field(ge=0, le=65_535)] = 8000
    token: SecretStr | None = None
    editor_key: SecretStr | None = None
    origins: Strings = ()
    timeout: PositiveFloat = 25
    max_connections: PositiveInt = 1_000

    @field_validator("token")
    @classmethod
    def _check_token(cls, token: SecretStr | None) -> SecretStr | None:
        if token is not None and not re.fullmatch(r"[!-~]+", token.get_secret_value()):
            raise ValueError("a token is printable ASCII, with no space or line break")
        return token

    @model_validator(mode="after")
    def _check_editor_key(self) -> Self:
        key = self.editor_key
        if key is not None and not re.fullmatch(r"[A-Za-z0-9_-]{20,}", key.get_secret_value()):
            raise ValueError("editor_key has at least 20 letters, digits, - and _")
        if key is not None and key == self.token:
            raise ValueError("editor_key goes into URLs, so it must not be the token")
        return self

    @field_validator("origins")
    @classmethod
    def _normalize_origins(cls, origins: tuple[str, ...]) -> tuple[str, ...]:
        tidied = tuple(origin.lower().removesuffix("/") for origin in origins)
        if not all(re.fullmatch(r"[a-z][a-z+.-]*://[^/*\s]+", origin) for origin in tidied):
            raise ValueError("an origin is a scheme and a host, such as https://example.com")
        return tidied
