"""Everything that a plugin can register. The built-ins use these hooks and no others."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

import pluggy

if TYPE_CHECKING:
    from pathlib import Path

    from typer import Typer

    from nivaradi.bot.host import Host
    from nivaradi.bot.resources import Resources
    from nivaradi.bot.settings import Section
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
    def register_settings(self) -> Mapping[str, type[Section]]:
        """Sections of `nivaradi.toml`, by name."""

    @_hookspec
    def register_commands(self, commands: Commands) -> None:
        """Commands of the CLI."""


@dataclass(frozen=True)
class Stage:
    name: str
    summary: str
    build: Callable[[Resources], Processor]
    """Called before the stage's first message. Workers may be forked from the process after it."""
    languages: Collection[Language] = ()
    """If given, routing runs first, and only messages with such a sentence reach the stage."""


@dataclass(frozen=True)
class ModelKind:
    name: str
    """As in `nivaradi train NAME` and in the manifest."""
    role: str
    """What processors ask `Resources.model` for. Kinds that share a role share an interface."""
    load: Callable[[Path], Any]
    """Opens a folder and verifies it."""
    train: Callable[..., None]
    """A Typer command."""
    bundled: Path | None = None
    """The folder that fills the role unless the user names another."""


class Connector(Protocol):
    @property
    def problem(self) -> str | None:
        """Why it is not ready, for `/readyz`, or None while it is."""

    async def run(self) -> None:
        """Serve until `host.stopping` is set, finish the work in hand, and return.

        A `NivaradiError` ends the connector for good. After any other error it is built anew.
        """


@dataclass(frozen=True)
class ConnectorKind:
    name: str
    summary: str
    build: Callable[[Host], Connector | None]
    """Returns None when the settings do not ask for the connector."""


@dataclass(frozen=True)
class Commands:
    root: Typer
    evaluate: Typer
