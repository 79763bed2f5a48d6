"""The slash commands and message menus, made from the bot's table of commands."""

from typing import Any

import discord
from discord import AppCommandOptionType as Kind

from nivaradi.bot.chat.commands import COMMANDS, BotCommand
from nivaradi.bot.chat.wording import Wording
from nivaradi.plugins.discord.platform import PERMISSIONS

MESSAGE_MENUS = {
    "Fix": "fix",
    "Translate": "translate",
    "Correct": "correct",
    "Explain": "explain",
    "Report": "report",
}
_ARGUMENTS = {
    "text": (Kind.string, "Singlish or English"),
    "lesson": (Kind.string, "machan = මචං"),
    "topic": (Kind.string, "admin, for the admins' commands"),
    "member": (Kind.user, "The member"),
    "who": (Kind.mentionable, "A member or a role"),
    "channel": (Kind.channel, "A channel"),
    "duration": (Kind.string, "Such as 30m, 2h or 7d"),
    "length": (Kind.string, "Such as 30m or 2h, or off"),
    "message": (Kind.string, "The message's link or id"),
    "count": (Kind.string, "How many of this channel's last messages"),
    "filter": (Kind.string, "open, or a rule such as scam"),
    "reason": (Kind.string, "For the log"),
    "entries": (Kind.string, "With commas between them"),
    "where": (Kind.string, "#channel, here, me or off"),
}
_IN_SERVERS, _IN_PRIVATE = 0, 1


async def publish_menus(client: discord.Client, say: Wording) -> None:
    """Only when they have changed, since Discord caps how many commands are made in a day."""
    assert client.application_id
    wanted: list[Any] = [_slash_command(name, command, say) for name, command in COMMANDS.items()]
    wanted += (
        {"name": title, "type": discord.AppCommandType.message.value} | _reach(COMMANDS[name])
        for title, name in MESSAGE_MENUS.items()
    )
    present = await client.http.get_global_commands(client.application_id)
    by_name = {command["name"]: command for command in present}
    if len(present) != len(wanted) or not all(_has(by_name.get(c["name"]), c) for c in wanted):
        await client.http.bulk_upsert_global_commands(client.application_id, wanted)


def _slash_command(name: str, command: BotCommand, say: Wording) -> dict[str, Any]:
    options = [
        {"name": word, "type": _ARGUMENTS[word][0].value, "description": _ARGUMENTS[word][1]}
        | ({} if argument.endswith("?") else {"required": True})
        for argument in command.arguments.split()
        for word in [argument.rstrip("?")]
    ]
    described = {"name": name, "type": 1, "description": say(f"menu.{name}").plain}
    return described | _reach(command) | ({"options": options} if options else {})


def _reach(command: BotCommand) -> dict[str, Any]:
    """This only tidies members' menus. The bot checks the caller's rights for itself."""
    permission = PERMISSIONS.get(command.right)
    return {
        "contexts": [_IN_SERVERS] if command.for_groups else [_IN_SERVERS, _IN_PRIVATE],
        "default_member_permissions": permission and permission.value,
    }


def _has(present: Any, wanted: Any) -> bool:
    """Whether Discord's copy says all that ours does. It adds fields, and quotes large numbers."""
    if isinstance(wanted, dict):
        return bool(present) and all(_has(present.get(key), part) for key, part in wanted.items())
    if isinstance(wanted, list):
        return len(present or ()) == len(wanted) and all(map(_has, present, wanted))
    return str(present) == str(wanted)
