"""The chat bot on Discord."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from nivaradi.bot.hooks import Connector, ConnectorKind, hookimpl

if TYPE_CHECKING:
    from nivaradi.bot.host import Host
    from nivaradi.bot.settings import Section


@hookimpl
def register_settings() -> dict[str, type[Section]]:
    from nivaradi.plugins.discord.settings import DiscordSettings

    return {"discord": DiscordSettings}


@hookimpl
def register_connectors() -> Iterator[ConnectorKind]:
    yield ConnectorKind("discord", "The chat bot on Discord.", _build)


def _build(host: Host) -> Connector | None:
    from nivaradi.plugins.discord.settings import DiscordSettings

    settings = host.settings.section(DiscordSettings)
    if not settings.token:
        return None
    from nivaradi.plugins.discord.connector import DiscordConnector

    return DiscordConnector(host, settings)
