"""The bot's entry point: queues a platform's events for screening and for answering."""

import asyncio
import logging
from collections.abc import Coroutine
from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path
from time import perf_counter
from typing import Self

from cachetools import TTLCache

from nivaradi.bot.chat import dispatch, member_commands
from nivaradi.bot.chat.commands import parse_command
from nivaradi.bot.chat.context import Chat, CommandContext, RecentForward, Services
from nivaradi.bot.chat.metrics import ChatMetrics
from nivaradi.bot.chat.moderation import enforcement
from nivaradi.bot.chat.moderation.policy import REPORT
from nivaradi.bot.chat.moderation.screening import Screener
from nivaradi.bot.chat.platform import (
    BotAdded,
    CallbackQuery,
    Event,
    IncomingMessage,
    InlineQuery,
    MemberJoined,
    Platform,
    User,
)
from nivaradi.bot.chat.preferences import HOUR, MINUTE, EnglishWords, Preferences, RuleAction
from nivaradi.bot.chat.queues import JobQueues
from nivaradi.bot.chat.rate_limits import RateLimits
from nivaradi.bot.chat.recent import RecentMessage
from nivaradi.bot.chat.rewriting import AUTOMATIC
from nivaradi.bot.chat.settings import ChatSettings
from nivaradi.bot.chat.store import Store, expire
from nivaradi.bot.chat.store.database import StorageError, connect
from nivaradi.bot.engine import Engine, OverloadedError

log = logging.getLogger(__name__)

_CATCH_UP_SECONDS, _CATCH_UP_DEPTH = 1, 100


class Bot:
    """Use it with `async with`. Leaving the block drops what is queued: `drain` first.

    A user's events in a chat are handled in order, and other users' concurrently. Screening
    has queues of its own, so that a deletion never waits behind a throttled reply.
    """

    def __init__(
        self, platform: Platform, engine: Engine, settings: ChatSettings, database: Path | None
    ) -> None:
        translation, english = engine.settings.translation, EnglishWords.TRANSLATE
        if translation.keep_english or translation.spell_english:
            english = EnglishWords.KEEP if translation.keep_english else EnglishWords.SPELL
        defaults = Preferences(language=settings.language, english=english)
        self.database = connect(database)
        self.store = Store(self.database, platform.name, defaults)
        self._metrics = ChatMetrics(engine.metrics, platform.name)
        self._queues = [JobQueues(self._metrics.drop) for _ in range(3)]
        self._screening, self._answering, outbox = self._queues
        rate_limits = RateLimits(settings.user_rate, platform.group_rate)
        self._services = Services(
            platform, engine, self.store, settings, self._metrics, rate_limits, outbox
        )
        self._screener = Screener()
        self._seen: TTLCache[tuple[int, int], int] = TTLCache(50_000, HOUR)

    @property
    def problem(self) -> str | None:
        """What is wrong with the database, if anything."""
        return self.database.problem

    async def __aenter__(self) -> Self:
        self.database.check()
        self._housekeeping = asyncio.create_task(self._keep_housekeeping())
        return self

    async def __aexit__(self, *_: object) -> None:
        self._housekeeping.cancel()
        await self._cancel_jobs()
        self.database.close()

    def receive(self, event: Event) -> None:
        """Queue the event and return at once."""
        self._metrics.receive(type(event).__name__.lower())
        place = event.sender.private_chat if isinstance(event, InlineQuery) else event.place
        chat = Chat(self._services, place.chat, place.private)
        match event:
            case IncomingMessage() if self._is_new(event):
                recent = self._remember(chat, event)
                job = partial(self._screen_and_dispatch, chat, event, recent, perf_counter())
                self._screening.submit(chat.id, event.sender.id, job)
            case MemberJoined():
                self._remember_username(chat, event.user)
                job = partial(self._screener.inspect_join, chat, event)
                self._screening.submit(chat.id, event.user.id, job)
            case CallbackQuery():
                job = partial(dispatch.answer_callback_query, chat, event)
                self._answering.submit(chat.id, event.sender.id, job)
            case InlineQuery():
                job = partial(dispatch.answer_inline_query, chat, event)
                self._answering.submit(chat.id, "inline", job)
            case BotAdded() if not chat.is_stale(event.time):
                self._answering.submit(
                    chat.id, "greeting", partial(member_commands.greet, chat, event)
                )

    async def serve(self, listen: Coroutine[None, None, None], stopping: asyncio.Event) -> None:
        """Listen until that fails or the host stops, then finish what is in hand."""
        try:
            await _run_until(listen, stopping)
            await self.drain()
        finally:
            # The connector closes its client next, which no job may outlive.
            await self._cancel_jobs()

    async def _cancel_jobs(self) -> None:
        for queues in self._queues:
            await queues.cancel()

    async def catch_up(self) -> None:
        """Give a backlog a moment to shrink before more of it is fetched."""
        if self._screening.pending >= _CATCH_UP_DEPTH:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._screening.drain(), _CATCH_UP_SECONDS)

    async def drain(self) -> None:
        """Wait until every event so far has been dealt with."""
        while busy := [queues for queues in self._queues if queues.pending]:
            await busy[0].drain()

    def housekeep(self) -> None:
        """Drop old text from memory, retry a failed database, and end the bans that are due."""
        self._services.expire()
        if self.problem:
            self.database.check()
        with suppress(StorageError):
            for case in self.store.cases.expired_bans():
                job = partial(enforcement.end_ban, Chat(self._services, case.chat), case)
                self._screening.submit(case.chat, case.user, job)

    def _is_new(self, message: IncomingMessage) -> bool:
        """False for a second delivery, and for an edit that left the text as it was."""
        key, content = (message.place.chat, message.id), hash(message.content)
        seen = self._seen.get(key)
        if seen is not None and (seen == content or not message.edited):
            return False
        self._seen[key] = content
        return True

    def _remember(self, chat: Chat, message: IncomingMessage) -> RecentMessage | None:
        """Keep what later commands may refer to. Return the entry of a message that a group saw."""
        sender = message.sender
        if chat.private and message.forward:
            for number in (message.id, None):
                self._services.forwards[sender.id, number] = RecentForward(message)
        if chat.private:
            return None
        self._remember_username(chat, sender)
        return None if message.reply_ephemeral else chat.recent.add(message)

    def _remember_username(self, chat: Chat, user: User) -> None:
        if user.mention:
            self._services.usernames[chat.id, user.mention.casefold()] = user

    async def _screen_and_dispatch(
        self, chat: Chat, message: IncomingMessage, recent: RecentMessage | None, arrived: float
    ) -> None:
        sender, action = message.sender, RuleAction.OFF
        ctx = parse_command(chat, message)
        with suppress(StorageError):
            if not chat.private and message.title and message.title != chat.preferences.title:
                chat.change(title=message.title)
        try:
            if recent:
                is_report = ctx is not None and ctx.command == REPORT
                action = await self._screener.inspect(chat, message, recent, is_report)
        except OverloadedError:
            self._metrics.drop("overloaded")
        except StorageError:
            self._metrics.drop("database")
        # The bot repeats nothing that broke a rule, and auto-replies to nothing that was flagged.
        passes = action < (
            RuleAction.RECORD if ctx and ctx.command == AUTOMATIC else RuleAction.WARN
        )
        if message.edited:
            job = partial(dispatch.answer_edit, chat, message, ctx, passes)
            self._answering.submit(chat.id, sender.id, job)
        elif ctx and (passes or ctx.command in ("forget", REPORT)):
            self._answering.submit(chat.id, sender.id, partial(self._answer, ctx, arrived))

    async def _answer(self, ctx: CommandContext, arrived: float) -> None:
        if await dispatch.answer_message(ctx):
            self._metrics.reply_seconds.observe(perf_counter() - arrived)

    async def _keep_housekeeping(self) -> None:
        for minute in count():
            if minute % 60 == 0:
                with suppress(StorageError):
                    expire(self.database, self._services.settings)
            await asyncio.sleep(MINUTE)
            self.housekeep()


async def _run_until(listen: Coroutine[None, None, None], stopping: asyncio.Event) -> None:
    listening, stopped = asyncio.create_task(listen), asyncio.create_task(stopping.wait())
    try:
        await asyncio.wait([listening, stopped], return_when=asyncio.FIRST_COMPLETED)
    finally:
        stopped.cancel()
        listening.cancel()
        with suppress(asyncio.CancelledError):
            await listening
