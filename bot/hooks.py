"""Everything that a plugin can register. The built-ins use these hooks and no others."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

import pluggy

from nivaradi.processors import Output

if TYPE_CHECKING:
    from pathlib import Path

    from typer import Typer

    from nivaradi.bot.host import Host
    from nivaradi.bot.resources import Resources
    from nivaradi.bot.settings import Section, Settings
    from nivaradi.processors import Language, Processor

hookimpl = pluggy.HookimplMarker("nivaradi")
_hookspec = pluggy.HookspecMarker("nivaradi")


class Hooks(Protocol):
    @_hookspec
    def register_processors(self) -> Iterable[Stage]:
        """Stages that `pipeline.stages` can name."""

    @_hookspec
    def register_models(self) -> Iterable[ModelKind]:
        """Kinds of model that `nivaradi train` builds and `--model` serves."""

    @_hookspec
    def register_connectors(self) -> Iterable[ConnectorKind]:
        """Sources of messages that `nivaradi serve` runs."""

    @_hookspec
    def register_token_providers(self) -> Iterable[TokenProvider]:
        """Sources of OAuth bearer tokens that `kafka.token_provider` can name."""

    @_hookspec
    def register_settings(self) -> Mapping[str, type[Section]]:
        """Sections of `nivaradi.toml`, by name."""

    @_hookspec
    def register_commands(self, commands: Commands) -> None:
        """Commands of the CLI."""


@dataclass(frozen=True)
class Stage:
    """A step of the pipeline.

    Attributes:
        name: As in `pipeline.stages`.
        summary: One line for `nivaradi plugins`.
        build: Called before the stage's first message. Workers may be forked after it.
        languages: If given, routing runs first, and the stage gets only messages that have a
            sentence in one of these.
        produces: What its findings hold. A chat screens every message with the stages that
            produce flags, so one that only rewrites should say so. One that produces
            neither flags nor sentences gets a long message in parts.
        may_edit: The kinds of protected span that its edits may touch, or `ANY_SPAN`.
    """

    name: str
    summary: str
    build: Callable[[Resources], Processor]
    languages: Collection[Language] = ()
    produces: Collection[Output] = (Output.EDITS, Output.FLAGS)
    may_edit: Collection[str] = ()


@dataclass(frozen=True)
class ModelKind:
    """A kind of model folder.

    Attributes:
        name: As in `nivaradi train NAME` and in the manifest.
        role: What stages ask `Resources` for. Any kind of a role can stand in for another.
        load: Opens a folder and verifies it.
        train: A Typer command.
        bundled: The folder that fills the role unless the user names another.
        build_processor: For `Resources.processor`: makes a processor of what `load` returned.
            By default that is the processor itself.
    """

    name: str
    role: str
    load: Callable[[Path], Any]
    train: Callable[..., None]
    bundled: Path | None = None
    build_processor: Callable[[Any, Resources], Processor] = field(
        default=lambda model, resources: model
    )


class Connector(Protocol):
    @property
    def problem(self) -> str | None:
        """Why it is not ready, for `/readyz`, or None while it is."""

    async def run(self) -> None:
        """Serve until `host.stopping` is set, finish the work in hand, and return.

        A `ConnectorError` ends the connector for good. After any other error it is built anew.
        """


@dataclass(frozen=True)
class ConnectorKind:
    """A source of messages.

    Attributes:
        name: As in `/readyz` and the metrics.
        summary: One line for `nivaradi plugins`.
        build: Makes the connector, or returns None when the settings do not ask for it.
    """

    name: str
    summary: str
    build: Callable[[Host], Connector | None]


@dataclass(frozen=True)
class AccessToken:
    """A bearer token, and for how many seconds from now it is valid."""

    value: str = field(repr=False)
    lifetime: float


@dataclass(frozen=True)
class TokenProvider:
    """A source of tokens for SASL/OAUTHBEARER, such as a cloud's signer.

    Attributes:
        name: As in `kafka.token_provider`.
        summary: One line for `nivaradi plugins`.
        fetch: Gets a new token. The caller keeps it until it is about to expire. A
            `ConnectorError` means that the credentials are wrong; any other error is retried.
    """

    name: str
    summary: str
    fetch: Callable[[Settings], Awaitable[AccessToken]]


@dataclass(frozen=True)
class Commands:
    """The Typer groups that a plugin can add to: `nivaradi` and `nivaradi evaluate`."""

    root: Typer
    evaluate: Typer
