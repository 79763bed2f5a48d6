"""The web server: health, metrics, the API, LanguageTool's endpoints and the playground."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from nivaradi.bot.hooks import Connector, ConnectorKind, hookimpl

if TYPE_CHECKING:
    from nivaradi.bot.host import Host
    from nivaradi.bot.settings import Section


@hookimpl
def register_settings() -> dict[str, type[Section]]:
    from nivaradi.plugins.web.settings import WebSettings

    return {"web": WebSettings}


@hookimpl
def register_connectors() -> Iterator[ConnectorKind]:
    yield ConnectorKind("web", "The HTTP API, the playground, health and metrics.", _build)


def _build(host: Host) -> Connector:
    from nivaradi.plugins.web.server import WebServer

    return WebServer(host)
