"""Turns Discord's messages and interactions into the bot's events."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

import discord
from discord import AppCommandOptionType as Kind
from discord.utils import utcnow

from nivaradi.bot.chat.commands import COMMANDS
from nivaradi.bot.chat.platform import (
    CallbackQuery,
    ChatMessage,
    ForwardOrigin,
    IncomingMessage,
    MemberJoined,
    Place,
    RefusedError,
    Reply,
    User,
)
from nivaradi.bot.chat.text import Text, join, link
from nivaradi.plugins.discord import formatting
from nivaradi.plugins.discord.menus import MESSAGE_MENUS
from nivaradi.plugins.discord.platform import call_api, may_write, notice_place, place_of

_WRITTEN = discord.MessageType.default, discord.MessageType.reply


def read_message(
    message: discord.Message, me: User, edited: bool = False
) -> IncomingMessage | MemberJoined | None:
    place, author = _place(message.channel, message.author), message.author
    if not place or author.bot:
        return None
    if message.type is discord.MessageType.new_member:
        return MemberJoined(place, _user(author), message.created_at.timestamp())
    if message.type not in _WRITTEN:
        return None
    words = _words(message).replace(f"<@!{me.id}>", f"<@{me.id}>")
    # The bot has a role of its own name, which the list of suggestions offers beside it.
    if message.guild and (role := message.guild.self_role):
        words = words.replace(role.mention, f"<@{me.id}>")
    replied_to = message.reference.resolved if message.reference else None
    users = {f"<@{bang}{u.id}>": _user(u) for u in message.mentions for bang in ("", "!")}
    joined = author.joined_at if isinstance(author, discord.Member) else None
    return IncomingMessage(
        message.id,
        _user(author),
        Text(words),
        _attached(message),
        place=place,
        time=(message.edited_at or message.created_at).timestamp(),
        title=message.guild.name if message.guild else "",
        edited=edited,
        forward=_origin(message),
        joined=joined.timestamp() if joined else None,
        replied_to=_chat_message(replied_to) if isinstance(replied_to, discord.Message) else None,
        mentions=users | {role.mention: User(role.id, role.name) for role in message.role_mentions},
    )


def read_join(member: discord.Member) -> MemberJoined | None:
    if member.bot or not (place := notice_place(member.guild)):
        return None
    return MemberJoined(place, _user(member), (member.joined_at or utcnow()).timestamp())


def read_interaction(interaction: discord.Interaction) -> IncomingMessage | CallbackQuery | None:
    data: Any = interaction.data
    place, sender = _place(interaction.channel, interaction.user), _user(interaction.user)
    kinds = discord.InteractionType.component, discord.InteractionType.application_command
    if not place or interaction.type not in kinds:
        return None
    responder = _Responder(interaction, place)
    if interaction.type is discord.InteractionType.component:
        return CallbackQuery(
            place=place,
            sender=sender,
            data=data["custom_id"],
            notify=responder.reply_ephemeral,
            replace=responder.replace,
            reply_ephemeral=responder.reply_ephemeral,
            publish=responder.publish
            if may_write(interaction.permissions, bool(place.thread))
            else None,
        )
    resolved = data.get("resolved", {})
    name = MESSAGE_MENUS.get(data["name"], data["name"])
    users = {f"<@{number}>": _raw_user(u) for number, u in resolved.get("users", {}).items()}
    roles = {f"<@&{n}>": User(int(n), r["name"]) for n, r in resolved.get("roles", {}).items()}
    target = resolved.get("messages", {}).get(data.get("target_id"))
    return IncomingMessage(
        interaction.id,
        sender,
        Text(" ".join([f"/{name}", *_arguments(name, data)])),
        place=place,
        time=interaction.created_at.timestamp(),
        title=interaction.guild.name if interaction.guild else "",
        replied_to=_raw_message(interaction, target) if target else None,
        mentions=users | roles,
        reply_ephemeral=responder.reply_ephemeral,
    )


class _Responder:
    """Discord wants a first response within 3 s, so that goes out while the answer is made."""

    def __init__(self, interaction: discord.Interaction, place: Place) -> None:
        self._interaction = interaction
        self._private = place.private
        self._is_thinking = interaction.type is discord.InteractionType.application_command
        self._deferred = asyncio.create_task(self._defer())

    async def reply_ephemeral(self, reply: Reply) -> None:
        # A command's deferral shows "thinking", which the first answer must take the place of.
        if self._is_thinking:
            self._is_thinking = False
            await self.replace(reply)
            return
        content = formatting.content(reply, self._private)
        send = self._interaction.followup.send
        await self._after_deferring(lambda: send(**content, ephemeral=not self._private))

    async def publish(self, reply: Reply) -> None:
        content, send = formatting.content(reply), self._interaction.followup.send
        await self._after_deferring(lambda: send(**content, suppress_embeds=True))

    async def replace(self, reply: Reply) -> None:
        content = formatting.content(reply, self._private)
        edit = self._interaction.edit_original_response
        await self._after_deferring(lambda: edit(**content))

    async def _defer(self) -> None:
        # If this fails, so does the answer, and that is where it is counted.
        with suppress(RefusedError):
            await call_api(lambda: self._interaction.response.defer(ephemeral=not self._private))

    async def _after_deferring(self, request: Callable[[], Awaitable[object]]) -> None:
        await self._deferred
        await call_api(request)


def _arguments(name: str, data: Any) -> list[str]:
    """The options as they would have been typed, in the command's order and not the member's."""
    order = COMMANDS[name].arguments.replace("?", "").split() if name in COMMANDS else []
    given = {option["name"]: option for option in data.get("options", ())}
    roles = data.get("resolved", {}).get("roles", {})
    forms = {Kind.string.value: "{}", Kind.channel.value: "<#{}>"}
    return [
        forms.get(option["type"], "<@&{}>" if option["value"] in roles else "<@{}>").format(
            option["value"]
        )
        for option in map(given.get, order)
        if option
    ]


def _place(channel: object, user: discord.abc.User) -> Place | None:
    if isinstance(channel, discord.DMChannel):
        return Place(user.id, channel.id, private=True)
    is_known = isinstance(channel, discord.abc.GuildChannel | discord.Thread)
    return place_of(channel) if is_known else None  # type: ignore[arg-type]


def _chat_message(message: discord.Message) -> ChatMessage:
    return ChatMessage(message.id, _user(message.author), Text(_words(message)), _attached(message))


def _words(message: discord.Message) -> str:
    parts = [message.content, *(snapshot.content for snapshot in message.message_snapshots)]
    return "\n".join(filter(None, parts))


def _attached(message: discord.Message) -> Text:
    """A poll, and the embeds and buttons that a forward of a bot's message brings along."""
    parts: list[Text | str] = []
    if poll := message.poll:
        parts += [poll.question, *(answer.text for answer in poll.answers)]
    for snapshot in message.message_snapshots:
        # Other embeds are previews, whose words the member did not choose.
        for embed in (embed for embed in snapshot.embeds if embed.type == "rich"):
            parts += [link(embed.title or "", embed.url), embed.description or ""]
            parts += (f"{field.name} {field.value}" for field in embed.fields)
        rows = (row for row in snapshot.components if isinstance(row, discord.ActionRow))
        buttons = (b for row in rows for b in row.children if isinstance(b, discord.Button))
        parts += (link(button.label or "🔗", button.url) for button in buttons)
    return join(filter(None, parts), "\n")


def _origin(message: discord.Message) -> ForwardOrigin | None:
    if not message.message_snapshots:
        return None
    if not (source := message.reference):
        return ForwardOrigin()
    return ForwardOrigin(chat=source.guild_id, message=source.message_id)


def _user(user: discord.abc.User) -> User:
    return User(user.id, user.display_name)


def _raw_user(user: Any) -> User:
    return User(int(user["id"]), user.get("global_name") or user["username"])


def _raw_message(interaction: discord.Interaction, data: Any) -> ChatMessage:
    """The target of a message's menu, parsed as the library's own command tree would."""
    channel: Any = interaction.channel
    return _chat_message(discord.Message(state=interaction._state, channel=channel, data=data))
