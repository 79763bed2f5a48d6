"""The bot's requests to Telegram, with its rate limits and its errors."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from functools import reduce
from operator import and_
from time import monotonic, time
from typing import Any, TypeVar

import regex
import telegram
from cachetools import LRUCache, TTLCache
from telegram import ChatMember, ChatPermissions, LinkPreviewOptions, ReplyParameters
from telegram.constants import BulkRequestLimit, FloodLimit
from telegram.error import (
    BadRequest,
    ChatMigrated,
    Forbidden,
    NetworkError,
    RetryAfter,
    TelegramError,
    TimedOut,
)

from nivaradi.bot.chat.platform import (
    MemberPermissions,
    Place,
    Refusal,
    RefusedError,
    Reply,
    Right,
    User,
)
from nivaradi.bot.chat.preferences import DAY, HOUR, MINUTE
from nivaradi.bot.chat.rate_limits import RateLimiter
from nivaradi.bot.chat.retries import TransientError, with_retries
from nivaradi.bot.chat.text import Text
from nivaradi.plugins.telegram import formatting

T = TypeVar("T")

_LONGEST_WAIT = 2 * MINUTE
_PRIVATE_BURST = 10
# The ids of supergroups and channels lie below this, and those of basic groups above it.
_SUPERGROUP_IDS = -(10**12)
_CHAT_ID = regex.compile(r"-[0-9]{1,16}")
_REFUSALS = {
    "can't be deleted": Refusal.UNDELETABLE,
    "not found": Refusal.GONE,
    "id_invalid": Refusal.GONE,
    "supergroup": Refusal.NEEDS_SUPERGROUP,
    "rights": Refusal.NO_RIGHT,
    "admin_required": Refusal.NO_RIGHT,
    "administrator": Refusal.OUTRANKED,
    "owner": Refusal.OUTRANKED,
}


class TelegramPlatform:
    """The library's own limiter is not used: it halts every chat for one chat's 429, and counts
    deletions among a group's 20 messages a minute.
    """

    name = "telegram"
    # Under 30 s or over 366 days means for ever. The margins allow for delay and a wrong clock.
    mute_seconds = ban_seconds = MINUTE, 365 * DAY
    group_rate = int(FloodLimit.MESSAGES_PER_MINUTE_PER_GROUP)

    def __init__(self, api: telegram.Bot, messages_per_second: int) -> None:
        self.api = api
        self.on_migrate: Callable[[int, int], None] = lambda old, new: None
        self.channel_posts: LRUCache[tuple[int, int], bool] = LRUCache(50_000)
        """The posts of linked channels, by chat and id. Their threads are comments."""
        self._overall = RateLimiter(messages_per_second, 1)
        self._per_group = RateLimiter(self.group_rate)
        self._per_private_chat = RateLimiter(_PRIVATE_BURST, _PRIVATE_BURST)
        self._retry_at: TTLCache[tuple[int, str], float] = TTLCache(50_000, HOUR)

    @property
    def me(self) -> User:
        return User(self.api.id, self.api.first_name, self.api.name)

    def fits(self, text: Text) -> bool:
        return formatting.fits(text)

    async def send(self, place: Place, reply: Reply, reply_to: int | None = None) -> int:
        # A comment stays under its channel's post only as a reply to the post or to a comment.
        if reply_to and place.thread:
            try:
                return await self._send(place, reply, ReplyParameters(reply_to))
            except RefusedError as error:
                if error.reason is not Refusal.GONE:
                    raise
        target = place.thread or reply_to
        lenient = ReplyParameters(target, allow_sending_without_reply=True) if target else None
        return await self._send(place, reply, lenient)

    async def edit(self, place: Place, message: int, reply: Reply) -> None:
        async def request(_: int) -> None:
            await self._wait_for_rate_limit(place.chat, "edit")
            try:
                await self.api.edit_message_text(
                    chat_id=place.chat, message_id=message, **_content(place, reply)
                )
            except BadRequest as error:
                if "not modified" not in error.message:
                    raise

        await self._call(place.chat, request, "post")

    async def delete(self, place: Place, message: int, own: bool = False) -> None:
        await self._call(place.chat, lambda _: self.api.delete_message(place.chat, message))

    async def delete_many(self, place: Place, messages: Sequence[int]) -> None:
        for start in range(0, len(messages), BulkRequestLimit.MAX_LIMIT):
            batch = messages[start : start + BulkRequestLimit.MAX_LIMIT]
            await self._delete_batch(place.chat, batch)

    async def permissions_of(self, chat: int, user: int) -> MemberPermissions:
        if user == chat:
            return MemberPermissions(await self._anonymous_rights(chat), rank=1, is_member=True)
        if not chat < 0 < user:
            return MemberPermissions()
        try:
            member = await self._member(chat, user)
        except RefusedError as error:
            # A group that hides its members shows a bot that is no admin only who the admins are.
            if error.reason is not Refusal.NO_RIGHT:
                raise
            admins = await self._call(chat, self.api.get_chat_administrators)
            if not (member := next((admin for admin in admins if admin.user.id == user), None)):
                return MemberPermissions()
        rights = _rights(member) if member else Right.NONE
        return MemberPermissions(rights, is_member=bool(member and is_present(member)))

    async def mute(self, chat: int, user: int, seconds: int) -> None:
        await self._restrict(chat, user, ChatPermissions.no_permissions(), seconds)

    async def unmute(self, chat: int, user: int) -> None:
        await self._restrict(chat, user, ChatPermissions.all_permissions(), None)

    async def kick(self, chat: int, user: int) -> None:
        # Unbanning after the ban would also lift a ban that was there before.
        if not (await self.permissions_of(chat, user)).is_member:
            raise RefusedError(Refusal.GONE)
        # If the second request fails, the ban still ends within a minute.
        await self.ban(chat, user, MINUTE)
        await self.unban(chat, user)

    async def ban(self, chat: int, user: int, seconds: int | None) -> None:
        if user < 0:
            await self._call(chat, lambda chat: self.api.ban_chat_sender_chat(chat, user))
        else:
            await self._call(
                chat, lambda chat: self.api.ban_chat_member(chat, user, _end_of(seconds))
            )

    async def unban(self, chat: int, user: int) -> None:
        if user < 0:
            await self._call(chat, lambda chat: self.api.unban_chat_sender_chat(chat, user))
        elif self.keeps_bans(chat):
            # Without `only_if_banned`, this call throws out a member who is present.
            await self._call(
                chat, lambda c: self.api.unban_chat_member(c, user, only_if_banned=True)
            )

    async def end_timed_ban(self, chat: int, user: int) -> None:
        # Telegram takes an end for a user's ban, but none for a channel's.
        if user < 0:
            await self.unban(chat, user)

    def keeps_bans(self, chat: int) -> bool:
        return chat < _SUPERGROUP_IDS

    async def can_read_all_messages(self, chat: int) -> bool:
        if self.api.can_read_all_group_messages:
            return True
        return bool((await self.permissions_of(chat, self.api.id)).rights)

    def locate(self, chat: int, words: str) -> Place | None:
        return Place(int(words)) if _CHAT_ID.fullmatch(words) else None

    async def answer(self, request: Callable[[], Awaitable[object]]) -> None:
        """Answer a query, which is worth only one try, since it soon expires."""
        try:
            await request()
        except TelegramError:
            raise RefusedError(Refusal.NO_ANSWER) from None

    async def _send(self, place: Place, reply: Reply, reply_to: ReplyParameters | None) -> int:
        async def request(chat: int) -> telegram.Message:
            await self._wait_for_rate_limit(chat, "send")
            try:
                return await self.api.send_message(
                    chat,
                    message_thread_id=place.channel or None,
                    disable_notification=not place.private,
                    # A group that has become a supergroup numbers its messages afresh.
                    reply_parameters=reply_to if chat == place.chat else None,
                    **_content(place, reply),
                )
            except TimedOut:
                # It may well have arrived, and a second try would post it twice.
                raise RefusedError(Refusal.NO_ANSWER) from None

        return (await self._call(place.chat, request, "post")).message_id

    async def _delete_batch(self, chat: int, messages: Sequence[int]) -> None:
        await self._call(chat, lambda _: self.api.delete_messages(chat, messages))

    async def _restrict(
        self, chat: int, user: int, permissions: ChatPermissions, seconds: int | None
    ) -> None:
        if user < 0:
            raise RefusedError(Refusal.OTHER)
        # A restriction takes the place of a ban, so it would let a banned member back in.
        member = await self._member(chat, user)
        if not member or member.status == ChatMember.BANNED:
            raise RefusedError(Refusal.GONE)
        await self._call(
            chat,
            lambda chat: self.api.restrict_chat_member(chat, user, permissions, _end_of(seconds)),
        )

    async def _member(self, chat: int, user: int) -> ChatMember | None:
        try:
            return await self._call(chat, lambda chat: self.api.get_chat_member(chat, user))
        except RefusedError as error:
            if error.reason is not Refusal.GONE:
                raise
            return None

    async def _anonymous_rights(self, chat: int) -> Right:
        """Any of the anonymous admins may be the one, so only the rights that all share count."""
        admins = await self._call(chat, self.api.get_chat_administrators)
        hidden = [_rights(admin) for admin in admins if getattr(admin, "is_anonymous", False)]
        return reduce(and_, hidden) if hidden else Right.STAFF

    async def _wait_for_rate_limit(self, chat: int, kind: str) -> None:
        try:
            async with asyncio.timeout(_LONGEST_WAIT):
                await (self._per_group if chat < 0 else self._per_private_chat).wait((chat, kind))
                await self._overall.wait()
        except TimeoutError:
            raise RefusedError(Refusal.BUSY) from None

    async def _call(
        self, chat: int, request: Callable[[int], Awaitable[T]], kind: str = "manage"
    ) -> T:
        """A 429 holds back requests of the same kind to the same chat, and no others."""

        async def attempt() -> T:
            nonlocal chat
            if (wait := (self._retry_at.get((chat, kind)) or 0) - monotonic()) > _LONGEST_WAIT:
                raise RefusedError(Refusal.BUSY)
            if wait > 0:
                await asyncio.sleep(wait)
            try:
                return await request(chat)
            except ChatMigrated as error:
                self.on_migrate(chat, error.new_chat_id)
                chat = error.new_chat_id
                raise TransientError(Refusal.GONE) from None
            except RetryAfter as error:
                self._retry_at[chat, kind] = monotonic() + seconds_to_wait(error)
                raise TransientError(Refusal.BUSY) from None
            except TelegramError as error:
                raise _refusal(error) from None

        return await with_retries(attempt)


def is_present(member: ChatMember) -> bool:
    """A restriction outlasts membership, so a restricted user may be outside the chat."""
    if isinstance(member, telegram.ChatMemberRestricted):
        return member.is_member
    return member.status not in (ChatMember.LEFT, ChatMember.BANNED)


def _end_of(seconds: int | None) -> int | None:
    """Call it anew for each try, so that no wait brings the end within 30 s."""
    return round(time() + seconds) if seconds else None


def seconds_to_wait(error: RetryAfter) -> float:
    # The public attribute warns on each use that its type is about to change.
    return error._retry_after.total_seconds()


def _refusal(error: TelegramError) -> RefusedError:
    # `BadRequest` is a `NetworkError` too, so it must be told apart first.
    if isinstance(error, BadRequest):
        reasons = (reason for words, reason in _REFUSALS.items() if words in error.message.lower())
        return RefusedError(next(reasons, Refusal.OTHER))
    if isinstance(error, NetworkError):
        return TransientError()
    return RefusedError(Refusal.NO_RIGHT if isinstance(error, Forbidden) else Refusal.OTHER)


def _content(place: Place, reply: Reply) -> dict[str, Any]:
    return {
        "text": reply.text.plain,
        "entities": formatting.write_entities(reply.text) or None,
        "link_preview_options": LinkPreviewOptions(is_disabled=True),
        "reply_markup": formatting.write_keyboard(reply, place.private),
    }


def _rights(member: ChatMember) -> Right:
    if not isinstance(member, telegram.ChatMemberAdministrator):
        return Right.ALL if member.status == ChatMember.OWNER else Right.NONE
    rights = Right.STAFF
    if member.can_change_info:
        rights |= Right.CONFIGURE
    if member.can_delete_messages:
        rights |= Right.CONFIGURE | Right.DELETE
    if member.can_restrict_members:
        rights |= Right.CONFIGURE | Right.MUTE | Right.KICK | Right.BAN
    return rights
