"""The `nivaradi serve` command: runs the configured connectors, metrics and health checks."""

from nivaradi.bot.cli.common import ConfigOption, ModelsOption, read_settings


def serve(config: ConfigOption = None, models: ModelsOption = None) -> None:
    """Run every configured connector, with /metrics, /healthz and /readyz."""
    import asyncio

    from nivaradi.bot import host

    asyncio.run(host.serve(read_settings(config, models)))
