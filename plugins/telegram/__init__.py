"""The chat bot on Telegram."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from nivaradi.bot.hooks import Connector, ConnectorKind, hookimpl

if TYPE_CHECKING:
    from nivaradi.bot.host import Host
    from nivaradi.bot.settings import Section


@hookimpl
def register_settings() -> dict[str, type[Section]]:
    from nivaradi.plugins.telegram.settings import TelegramSettings

    return {"telegram": TelegramSettings}


@hookimpl
def register_connectors() -> Iterator[ConnectorKind]:
    yield ConnectorKind("telegram", "The chat bot on Telegram.", _build)


def _build(host: Host) -> Connector | None:
    from nivaradi.plugins.telegram.settings import TelegramSettings

    settings = host.settings.section(TelegramSettings)
    if not settings.token:
        return None
    from nivaradi.plugins.telegram.connector import TelegramConnector

    return TelegramConnector(host, settings)
