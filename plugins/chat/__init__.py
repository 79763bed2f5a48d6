"""The chat bot's settings, the bot in a terminal, and the operator's commands for its database."""

from __future__ import annotations

from typing import TYPE_CHECKING

from nivaradi.bot.hooks import Commands, hookimpl
from nivaradi.plugins.chat import commands as cli

if TYPE_CHECKING:
    from nivaradi.bot.settings import Section


@hookimpl
def register_settings() -> dict[str, type[Section]]:
    from nivaradi.bot.chat.settings import ChatSettings

    return {"chat": ChatSettings}


@hookimpl
def register_commands(commands: Commands) -> None:
    commands.root.command()(cli.chat)
    commands.root.add_typer(cli.pairs, name="pairs")
    commands.root.add_typer(cli.marks, name="marks")
