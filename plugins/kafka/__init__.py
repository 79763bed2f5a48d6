"""Streams records from Kafka topics through the engine and back into Kafka."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from nivaradi.bot.cli.common import ConfigOption, ModelsOption, read_settings
from nivaradi.bot.hooks import (
    AccessToken,
    Commands,
    Connector,
    ConnectorKind,
    TokenProvider,
    hookimpl,
)

if TYPE_CHECKING:
    from nivaradi.bot.host import Host
    from nivaradi.bot.settings import Section, Settings


@hookimpl
def register_settings() -> dict[str, type[Section]]:
    from nivaradi.plugins.kafka.settings import KafkaSettings

    return {"kafka": KafkaSettings}


@hookimpl
def register_connectors() -> Iterator[ConnectorKind]:
    yield ConnectorKind("kafka", "Reads comments from topics, and writes results to one.", _build)


@hookimpl
def register_token_providers() -> Iterator[TokenProvider]:
    yield TokenProvider("client_credentials", "Asks an OAuth 2.0 token endpoint.", _fetch_token)


@hookimpl
def register_commands(commands: Commands) -> None:
    commands.root.command("replay")(_replay)


def _build(host: Host) -> Connector | None:
    from nivaradi.plugins.kafka.settings import KafkaSettings

    if not host.settings.section(KafkaSettings).bootstrap_servers:
        return None
    from nivaradi.plugins.kafka.connector import KafkaConnector

    return KafkaConnector(host)


async def _fetch_token(settings: Settings) -> AccessToken:
    from nivaradi.plugins.kafka.oauth import fetch_with_client_credentials

    return await fetch_with_client_credentials(settings)


def _replay(config: ConfigOption = None, models: ModelsOption = None) -> None:
    """Give the records in Kafka's failed topic another try, with the present settings."""
    import asyncio

    from nivaradi.plugins.kafka.replay import replay

    print(asyncio.run(replay(read_settings(config, models))))
