"""The bot's requests to Discord. Permissions are checked first, since many 403s ban an address."""

import secrets
from collections.abc import Awaitable, Callable, Sequence
from datetime import timedelta
from functools import partial
from math import inf
from typing import TypeVar

import aiohttp
import discord
import regex
from cachetools import TTLCache

from nivaradi.bot.chat.platform import (
    MemberPermissions,
    Place,
    Refusal,
    RefusedError,
    Reply,
    Right,
    User,
)
from nivaradi.bot.chat.preferences import DAY, MINUTE
from nivaradi.bot.chat.retries import TransientError, with_retries
from nivaradi.bot.chat.text import Text
from nivaradi.plugins.discord import formatting

T = TypeVar("T")

PERMISSIONS = {
    Right.CONFIGURE: discord.Permissions(manage_guild=True),
    Right.DELETE: discord.Permissions(manage_messages=True),
    Right.MUTE: discord.Permissions(moderate_members=True),
    Right.KICK: discord.Permissions(kick_members=True),
    Right.BAN: discord.Permissions(ban_members=True),
}
_CHANNEL = regex.compile(r"<\#([0-9]{1,19})>|([0-9]{1,19})")
_BULK_DELETE_LIMIT = 100
_TWO_FACTOR_REQUIRED = 60003
_AUDIT_REASON = "Nivaradi: see /reports"


class DiscordPlatform:
    name = "discord"
    # A timeout past 28 days is refused. The margin allows for a wrong clock.
    mute_seconds = MINUTE, 28 * DAY - 5 * MINUTE
    ban_seconds = MINUTE, 365 * DAY
    group_rate = 60

    client: discord.Client

    def __init__(self) -> None:
        self._needing_2fa: TTLCache[int, bool] = TTLCache(10_000, 10 * MINUTE)

    @property
    def me(self) -> User:
        assert self.client.user
        return User(self.client.user.id, self.client.user.name, self.client.user.mention)

    def fits(self, text: Text) -> bool:
        return formatting.fits(text)

    async def send(self, place: Place, reply: Reply, reply_to: int | None = None) -> int:
        channel, allowed = await self._channel(place)
        if not may_write(allowed, bool(place.thread)):
            raise RefusedError(Refusal.NO_RIGHT)
        arguments = formatting.content(reply, place.private)
        if reply_to and allowed.read_message_history and not place.private:
            arguments["reference"] = discord.MessageReference(
                message_id=reply_to, channel_id=channel.id, fail_if_not_exists=False
            )
        # With the same nonce, a second try cannot post twice.
        arguments |= {"nonce": secrets.token_hex(8), "suppress_embeds": not place.private}
        return (await call_api(lambda: channel.send(**arguments))).id

    async def edit(self, place: Place, message: int, reply: Reply) -> None:
        channel, _ = await self._channel(place)
        arguments = formatting.content(reply, place.private)
        await call_api(lambda: channel.get_partial_message(message).edit(**arguments))

    async def delete(self, place: Place, message: int, own: bool = False) -> None:
        channel, allowed = await self._channel(place)
        if not own and not allowed.manage_messages:
            raise RefusedError(Refusal.NO_RIGHT)
        request = channel.get_partial_message(message).delete
        await (call_api(request) if own else self._moderate(place.chat, request))

    async def delete_many(self, place: Place, messages: Sequence[int]) -> None:
        channel, allowed = await self._channel(place)
        if not allowed.manage_messages:
            raise RefusedError(Refusal.NO_RIGHT)
        for batch in discord.utils.as_chunks(messages, _BULK_DELETE_LIMIT):
            # The bulk request takes no fewer than two.
            if len(batch) == 1:
                await _unless_gone(self.delete(place, batch[0]))
            else:
                request = partial(self.client.http.delete_messages, channel.id, [*map(str, batch)])
                await self._moderate(place.chat, request)

    async def permissions_of(self, chat: int, user: int) -> MemberPermissions:
        if not (member := await self._member(chat, user)):
            return MemberPermissions(is_member=False)
        rights = Right.NONE
        for right, permission in PERMISSIONS.items():
            if member.guild_permissions >= permission:
                rights |= right | Right.STAFF
        return MemberPermissions(
            rights, frozenset(role.id for role in member.roles), _rank(member), is_member=True
        )

    async def mute(self, chat: int, user: int, seconds: int) -> None:
        await self._time_out(chat, user, timedelta(seconds=seconds))

    async def unmute(self, chat: int, user: int) -> None:
        await self._time_out(chat, user, None)

    async def kick(self, chat: int, user: int) -> None:
        guild = self._guild(chat, Right.KICK)
        if not (member := await self._member(chat, user)):
            raise RefusedError(Refusal.GONE)
        if _rank(member) >= _rank(guild.me):
            raise RefusedError(Refusal.OUTRANKED)
        await self._moderate(chat, lambda: member.kick(reason=_AUDIT_REASON))

    async def ban(self, chat: int, user: int, seconds: int | None) -> None:
        """Discord's bans have no end, so `end_timed_ban` has to lift one."""
        guild = self._guild(chat, Right.BAN)
        if (member := await self._member(chat, user)) and _rank(member) >= _rank(guild.me):
            raise RefusedError(Refusal.OUTRANKED)
        # By default the library would also wipe the member's last day of messages.
        target = discord.Object(user)
        await self._moderate(
            chat, lambda: guild.ban(target, reason=_AUDIT_REASON, delete_message_seconds=0)
        )

    async def unban(self, chat: int, user: int) -> None:
        guild, target = self._guild(chat, Right.BAN), discord.Object(user)
        await _unless_gone(self._moderate(chat, lambda: guild.unban(target, reason=_AUDIT_REASON)))

    async def end_timed_ban(self, chat: int, user: int) -> None:
        await self.unban(chat, user)

    def keeps_bans(self, chat: int) -> bool:
        return True

    async def can_read_all_messages(self, chat: int) -> bool:
        return self.client.intents.message_content

    def locate(self, chat: int, words: str) -> Place | None:
        guild, match = self.client.get_guild(chat), _CHANNEL.fullmatch(words)
        channel = (
            guild.get_channel_or_thread(int(match[1] or match[2])) if guild and match else None
        )
        return place_of(channel) if channel else None

    async def _time_out(self, chat: int, user: int, length: timedelta | None) -> None:
        guild = self._guild(chat, Right.MUTE)
        if not (member := await self._member(chat, user)):
            raise RefusedError(Refusal.GONE)
        if member.guild_permissions.administrator or _rank(member) >= _rank(guild.me):
            raise RefusedError(Refusal.OUTRANKED)
        await self._moderate(chat, lambda: member.timeout(length, reason=_AUDIT_REASON))

    async def _moderate(self, chat: int, request: Callable[[], Awaitable[object]]) -> None:
        """Only a refusal shows that a server wants 2FA of the bot's owner, so it is remembered."""
        if chat in self._needing_2fa:
            raise RefusedError(Refusal.NEEDS_2FA)
        try:
            await call_api(request)
        except RefusedError as error:
            if error.reason is Refusal.NEEDS_2FA:
                self._needing_2fa[chat] = True
            raise

    def _guild(self, chat: int, needed: Right | None = None) -> discord.Guild:
        if not (guild := self.client.get_guild(chat)) or guild.unavailable:
            raise RefusedError(Refusal.GONE)
        if needed and not guild.me.guild_permissions >= PERMISSIONS[needed]:
            raise RefusedError(Refusal.NO_RIGHT)
        return guild

    async def _member(self, chat: int, user: int) -> discord.Member | None:
        guild = self._guild(chat)
        return await _unless_gone(call_api(lambda: guild.fetch_member(user)))

    async def _channel(
        self, place: Place
    ) -> tuple[discord.PartialMessageable, discord.Permissions]:
        """Where to write, and what the bot may do there."""
        number, allowed = place.thread or place.channel, discord.Permissions.all()
        if not place.private:
            guild = self._guild(place.chat)
            # A thread has its channel's permissions, and may not be in the cache itself.
            if not (channel := guild.get_channel(place.channel)):
                raise RefusedError(Refusal.GONE)
            allowed = channel.permissions_for(guild.me)
        elif not number:
            number = (await call_api(lambda: self.client.create_dm(discord.Object(place.chat)))).id
        return self.client.get_partial_messageable(number), allowed


def place_of(channel: discord.abc.GuildChannel | discord.Thread) -> Place:
    if isinstance(channel, discord.Thread):
        return Place(channel.guild.id, channel.parent_id, channel.id)
    return Place(channel.guild.id, channel.id)


def notice_place(guild: discord.Guild) -> Place | None:
    """Where to address the whole server, or someone who has just joined it."""
    channels = filter(None, [guild.system_channel, *guild.text_channels])
    writable = (channel for channel in channels if channel.permissions_for(guild.me).send_messages)
    return next(map(place_of, writable), None)


def may_write(allowed: discord.Permissions, in_thread: bool) -> bool:
    return allowed.send_messages_in_threads if in_thread else allowed.send_messages


async def call_api(request: Callable[[], Awaitable[T]]) -> T:
    """The library waits out a 429 and retries most 5xx, but not a 503 or a lost connection."""

    async def attempt() -> T:
        try:
            return await request()
        except discord.RateLimited:
            raise RefusedError(Refusal.BUSY) from None
        except discord.HTTPException as error:
            if error.status == 503:
                raise TransientError from None
            if error.code == _TWO_FACTOR_REQUIRED:
                raise RefusedError(Refusal.NEEDS_2FA) from None
            known = {403: Refusal.NO_RIGHT, 404: Refusal.GONE, 429: Refusal.BUSY}
            other = Refusal.NO_ANSWER if error.status >= 500 else Refusal.OTHER
            raise RefusedError(known.get(error.status, other)) from None
        except (aiohttp.ClientError, OSError):
            raise TransientError from None

    return await with_retries(attempt)


async def _unless_gone(request: Awaitable[T]) -> T | None:
    try:
        return await request
    except RefusedError as error:
        if error.reason is not Refusal.GONE:
            raise
        return None


def _rank(member: discord.Member) -> float:
    """Roles can share a position, so go by the library's order, which then compares their ids."""
    guild = member.guild
    return inf if member.id == guild.owner_id else guild.roles.index(member.top_role)
