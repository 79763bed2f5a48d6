"""The context that a command or a button handler receives: its chat, and ways to answer."""

from asyncio import Lock
from collections.abc import Callable, Hashable, Iterable, MutableMapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from time import time
from typing import Any, NamedTuple, TypeVar
from weakref import WeakValueDictionary

from cachetools import TTLCache

from nivaradi.bot.chat.metrics import ChatMetrics
from nivaradi.bot.chat.platform import (
    Button,
    CallbackQuery,
    ChatMessage,
    IncomingMessage,
    MemberPermissions,
    Place,
    Platform,
    RefusedError,
    Reply,
    Right,
    User,
)
from nivaradi.bot.chat.preferences import DAY, HOUR, MINUTE, Preferences
from nivaradi.bot.chat.queues import JobQueues
from nivaradi.bot.chat.rate_limits import RateLimits
from nivaradi.bot.chat.recent import RecentMessages
from nivaradi.bot.chat.settings import ChatSettings
from nivaradi.bot.chat.store import Store
from nivaradi.bot.chat.store.database import StorageError
from nivaradi.bot.chat.text import Text, join, literal, public_name
from nivaradi.bot.chat.wording import Wording
from nivaradi.bot.engine import Engine, OverloadedError
from nivaradi.bot.settings import Command
from nivaradi.bot.stages import producing
from nivaradi.processors import Edit, Output, Result

T = TypeVar("T")


class CommandError(Exception):
    """Ends a command or a button handler, and tells the user why."""

    def __init__(self, reason: Text) -> None:
        self.reason = reason


@dataclass(frozen=True, slots=True)
class RecentRewrite:
    """A text that was answered a moment ago, for `/explain`, `/teach` and the answer's buttons."""

    request: int
    asker: int
    source: ChatMessage
    edits: tuple[Edit, ...] = ()
    can_post: bool = False
    """The answer is ephemeral, and has a button that posts it."""
    choices: dict[int, int] = field(default_factory=dict)
    """The reading that has been chosen for an edit, by the edit's index."""


@dataclass(frozen=True, slots=True)
class RecentForward:
    """A message that was forwarded to the bot in private, and may yet be reported."""

    message: IncomingMessage
    reason: str = ""


class JoinPrompt(NamedTuple):
    place: Place
    message: int
    time: float


@dataclass
class Services:
    """What the chats of one platform share."""

    platform: Platform
    engine: Engine
    store: Store
    settings: ChatSettings
    metrics: ChatMetrics
    rate_limits: RateLimits
    outbox: JobQueues
    """For messages that may be throttled, and that nothing else should wait for."""

    def __post_init__(self) -> None:
        self.recent = RecentMessages()
        self.rewrites: TTLCache[Hashable, RecentRewrite] = TTLCache(10_000, 15 * MINUTE)
        # By user and message, and under None for the user's latest.
        self.forwards: TTLCache[tuple[int, int | None], RecentForward] = TTLCache(5_000, HOUR)
        # Telegram tells a bot nothing about an `@name`, so it must have seen the member.
        self.usernames: TTLCache[tuple[int, str], User] = TTLCache(50_000, DAY)
        # Long enough that a flood costs one look-up, and too short to miss a promotion.
        self.permissions: TTLCache[tuple[int, int], MemberPermissions] = TTLCache(50_000, 5)
        # The message in a log chat that shows each report, and the reports that are yet to be sent.
        self.logged: TTLCache[tuple[Place, int], int] = TTLCache(50_000, HOUR)
        self.waiting_for_log: TTLCache[tuple[int, int], bool] = TTLCache(50_000, MINUTE)
        self.join_prompts: TTLCache[int, JoinPrompt] = TTLCache(50_000, 2 * DAY)
        self.raid_locks: WeakValueDictionary[int, Lock] = WeakValueDictionary()

    def expire(self) -> None:
        """Drop old text. By itself, a cache does that only when it is used."""
        for cache in (self.recent, self.rewrites, self.forwards, self.usernames):
            cache.expire()

    def forget(self, user: int) -> None:
        """Erase a user's text and name, in memory and on disk."""
        self.recent.forget(user)
        _discard(self.rewrites, lambda rewrite: user in (rewrite.asker, rewrite.source.sender.id))
        _discard(self.forwards, lambda forward: forward.message.sender.id == user)
        _discard(self.usernames, lambda known: known.id == user)
        self.store.forget(user)


class Chat:
    """One chat. Whatever is read or changed through it belongs to that chat."""

    def __init__(self, services: Services, chat: int, private: bool = False) -> None:
        self.services = services
        self.platform = services.platform
        self.store = services.store
        self.recent = services.recent
        self.id = chat
        self.private = private

    @property
    def preferences(self) -> Preferences:
        return self.store.chats.preferences(self.id)

    @property
    def say(self) -> Wording:
        try:
            return Wording(self.preferences.language)
        except StorageError:
            # The user must still be told that the database has failed.
            return Wording(self.services.settings.language)

    @property
    def stages(self) -> list[str]:
        """Those that an admin can switch off: the ones that edit or flag."""
        names = self.services.engine.settings.options().stages
        visible = {*producing(Output.EDITS, names), *producing(Output.FLAGS, names)}
        return [name for name in names if name in visible]

    @property
    def enabled_stages(self) -> list[str]:
        return [name for name in self.stages if name not in self.preferences.stages_off]

    def stages_for(self, command: Command | str) -> set[str]:
        """The stages that a command runs on top of normalization."""
        options = self.services.engine.settings.options
        return {*options(command).stages} - {*options(Command.NORMALIZE).stages}

    def change(self, **changes: Any) -> None:
        self.store.chats.change(self.id, **changes)

    def set_membership(self, name: str, member: int | str, present: bool) -> None:
        """Put something into one of the sets among the preferences, or take it out."""
        members = getattr(self.preferences, name)
        self.change(**{name: members | {member} if present else members - {member}})

    def button(self, label: Text | str, handler: str, *arguments: object) -> Button:
        words = label if isinstance(label, str) else label.plain
        return Button(words, ":".join(map(str, (handler, self.id, *arguments))))

    def titled(self, text: Text) -> Text:
        """Say which group a page is about, since it may be read in another chat."""
        title = self.preferences.title
        return join([literal(title), text], " · ") if title else text

    def error(self, key: str, /, **values: Text | str | int) -> CommandError:
        return CommandError(self.say(key, **values))

    def explain(self, error: CommandError | OverloadedError | RefusedError | StorageError) -> Text:
        if isinstance(error, StorageError):
            return self.say("storage.failed")
        if isinstance(error, RefusedError):
            return self.say("refusal.any", reason=self.say(f"refusal.{error.reason}"))
        return error.reason if isinstance(error, CommandError) else self.say("rewrite.busy")

    def is_stale(self, sent: float) -> bool:
        return time() - sent > self.services.settings.stale_seconds

    async def permissions_of(self, user: int) -> MemberPermissions:
        if self.private:
            return MemberPermissions(Right.ALL)
        try:
            return await self.platform.permissions_of(self.id, user)
        except RefusedError:
            raise self.error("rights.unknown") from None

    async def require(self, user: User, right: Right) -> MemberPermissions:
        """Raise unless the user has the right. For `Right.NONE` the platform is not asked."""
        permissions = await self.permissions_of(user.id) if right else MemberPermissions()
        if right not in permissions.rights:
            raise self.error(f"rights.{str(right.name).lower()}")
        return permissions

    async def with_privacy_advice(self, lines: Iterable[Text]) -> Text:
        """The lines, and what to do if the platform hides this group's messages from the bot."""
        if not self.private and not await self.platform.can_read_all_messages(self.id):
            lines = [*lines, self.say(f"privacy.{self.platform.name}")]
        return join(lines, "\n\n")

    async def process(self, text: Text, command: Command | str, **changes: Any) -> Result:
        """Never masked: the chat has seen the text already, and detectors need its links."""
        engine = self.services.engine
        options = engine.settings.options(command, mask=False, **changes)
        return await engine.process(text.to_message(options), self.platform.name)

    def fitted(self, reply: Reply) -> Reply:
        """As much of the reply as one message holds."""
        return replace(reply, text=self.split_reply(reply)[0].text)

    def split_reply(self, reply: Reply) -> list[Reply]:
        """The reply as messages that fit, with its buttons under the last."""
        *first, last = list(reply.text.split(self.platform.fits)) or [reply.text]
        return [
            *(Reply(text, (), reply.for_copying) for text in first),
            Reply(last, reply.buttons, reply.for_copying),
        ]

    async def send(self, place: Place, reply: Reply, reply_to: int | None = None) -> None:
        for piece in self.split_reply(reply):
            await self.platform.send(place, piece, reply_to)

    async def send_privately(self, event: IncomingMessage | CallbackQuery, reply: Reply) -> bool:
        """Show the sender alone. False if the platform will not let the bot write to them."""
        if event.reply_ephemeral:
            for piece in self.split_reply(reply):
                await event.reply_ephemeral(piece)
            return True
        # An anonymous admin writes as the group itself, and has no private chat.
        if event.sender.id == self.id and not self.private:
            return False
        try:
            await self.send(event.sender.private_chat, reply)
        except RefusedError:
            return False
        return True


@dataclass(frozen=True)
class CommandContext:
    """A command, as one user gave it."""

    chat: Chat
    message: IncomingMessage
    command: str
    argument: Text

    @property
    def words(self) -> str:
        return self.argument.plain

    async def answer(self, text: Text, buttons: Sequence[Sequence[Button]] = ()) -> None:
        chat, message, reply = self.chat, self.message, Reply(text, buttons)
        if message.reply_ephemeral:
            await chat.send_privately(message, reply)
        elif chat.private:
            await chat.send(message.place, reply)
        else:
            # In a raid the group's share may be spent, and an admin's next command cannot wait.
            job = partial(chat.send, message.place, reply, message.id)
            chat.services.outbox.submit(chat.id, message.sender.id, job)

    async def send_privately(self, reply: Reply, retry: Button) -> None:
        """Answer with what the group should not see. `retry` is a button that shows the same."""
        chat, message = self.chat, self.message
        if not await chat.send_privately(message, reply):
            await self.answer(chat.say("private.start", bot=_me(chat)), [[retry]])
        elif not (message.reply_ephemeral or chat.private):
            await self.answer(chat.say("private.sent"))

    def name_of(self, user: User) -> Text:
        """What to call a member in the answer, which the whole group may see."""
        if user.name and (self.message.reply_ephemeral or self.chat.private):
            return literal(user.name)
        return public_name(user.id, user.name)

    def usage_error(self) -> CommandError:
        return self.chat.error(f"usage.{self.command}")


@dataclass(frozen=True)
class ButtonContext:
    """A button press. `chat` is the chat that the button is about, wherever it was pressed."""

    chat: Chat
    query: CallbackQuery

    async def show(self, reply: Reply) -> None:
        """Put a page in place of the one that held the button."""
        await self.query.replace(self.chat.fitted(reply))

    async def show_privately(self, reply: Reply) -> None:
        chat, query = self.chat, self.query
        if query.reply_ephemeral or query.place.private or query.place.chat != chat.id:
            await self.show(reply)
        elif await chat.send_privately(query, reply):
            await query.notify(Reply(chat.say("private.sent")))
        else:
            raise chat.error("private.start", bot=_me(chat))


def _me(chat: Chat) -> str:
    return chat.platform.me.mention or chat.platform.me.name


def _discard(cache: MutableMapping[Any, T], is_unwanted: Callable[[T], bool]) -> None:
    for key in list(cache):
        if (value := cache.get(key)) and is_unwanted(value):
            cache.pop(key, None)
