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
from nivaradi.bot.chat.context import Chat, CommandContext, Services
from nivaradi.bot.chat.metrics import ChatMetrics
from nivaradi.bot.chat.moderation.screening import Screener
from nivaradi.bot.chat.platform import (
    BotAdded,
    CallbackQuery,
    Event,
    IncomingMessage,
    InlineQuery,
    Platform,
)
from nivaradi.bot.chat.preferences import HOUR, MINUTE, Preferences, RuleAction
from nivaradi.bot.chat.queues import JobQueues
from nivaradi.bot.chat.rate_limits import RateLimits
from nivaradi.bot.chat.rewriting import AUTOMATIC
from nivaradi.bot.chat.settings import ChatSettings
from nivaradi.bot.chat.store import Store, expire
from nivaradi.bot.chat.store.database import StorageError, connect
from nivaradi.bot.engine import Engine, OverloadedError

log = logging.getLogger(__name__)

_CATCH_UP_SECONDS, _CATCH_UP_DEPTH = 1, 100


class Bot:
    """Use it with `async with`. Leaving the block drops what is queued, unless it has settled.

    A user's events in a chat are handled in order, and other users' concurrently. Screening
    has queues of its own, so that a deletion never waits behind a throttled reply.
    """

    def __init__(
        self, platform: Platform, engine: Engine, settings: ChatSettings, database: Path | None
    ) -> None:
        keep_english = engine.settings.translation.keep_english
        defaults = Preferences(language=settings.language, keep_english=keep_english)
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
        self._housekeeping = asyncio.create_task(self._housekeep())
        return self

    async def __aexit__(self, *_: object) -> None:
        self._housekeeping.cancel()
        for queues in self._queues:
            await queues.cancel()
        self.database.close()

    def receive(self, event: Event) -> None:
        """Queue the event and return at once."""
        self._metrics.receive(type(event).__name__.lower())
        place = event.sender.private_chat if isinstance(event, InlineQuery) else event.place
        chat = Chat(self._services, place.chat, place.private)
        match event:
            case IncomingMessage() if self._is_new(event):
                job = partial(self._screen_and_dispatch, chat, event, perf_counter())
                self._screening.submit(chat.id, event.sender.id, job)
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
        listening, stopped = asyncio.create_task(listen), asyncio.create_task(stopping.wait())
        try:
            await asyncio.wait([listening, stopped], return_when=asyncio.FIRST_COMPLETED)
        finally:
            stopped.cancel()
            listening.cancel()
            with suppress(asyncio.CancelledError):
                await listening
        await self.settle()

    async def catch_up(self) -> None:
        """Give a backlog a moment to shrink before more of it is fetched."""
        if self._screening.pending >= _CATCH_UP_DEPTH:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._screening.drain(), _CATCH_UP_SECONDS)

    async def settle(self) -> None:
        """Wait until every event so far has been dealt with."""
        while busy := [queues for queues in self._queues if queues.pending]:
            await busy[0].drain()

    def _is_new(self, message: IncomingMessage) -> bool:
        """False for a second delivery, and for an edit that left the text as it was."""
        key, content = (message.place.chat, message.id), hash(message.text)
        seen = self._seen.get(key)
        if seen is not None and (seen == content or not message.edited):
            return False
        self._seen[key] = content
        return True

    async def _screen_and_dispatch(
        self, chat: Chat, message: IncomingMessage, arrived: float
    ) -> None:
        sender, action = message.sender, RuleAction.OFF
        if not chat.private:
            if sender.mention:
                self._services.usernames[chat.id, sender.mention.casefold()] = sender
            with suppress(StorageError):
                if message.title and message.title != chat.preferences.title:
                    chat.change(title=message.title)
        if not chat.private and not message.reply_ephemeral:
            try:
                action = await self._screener.inspect(chat, message)
            except OverloadedError:
                self._metrics.drop("overloaded")
            except StorageError:
                self._metrics.drop("database")
        ctx = parse_command(chat, message)
        # The bot repeats nothing that broke a rule, and auto-replies to nothing that was flagged.
        passes = action < (
            RuleAction.RECORD if ctx and ctx.command == AUTOMATIC else RuleAction.WARN
        )
        if message.edited:
            job = partial(dispatch.answer_edit, chat, message, ctx, passes)
            self._answering.submit(chat.id, sender.id, job)
        elif ctx and (passes or ctx.command == "forget"):
            self._answering.submit(chat.id, sender.id, partial(self._answer, ctx, arrived))

    async def _answer(self, ctx: CommandContext, arrived: float) -> None:
        if await dispatch.answer_message(ctx):
            self._metrics.reply_seconds.observe(perf_counter() - arrived)

    async def _housekeep(self) -> None:
        for minute in count():
            if minute % 60 == 0:
                with suppress(StorageError):
                    expire(self.database, self._services.settings)
            await asyncio.sleep(MINUTE)
            # The cache drops expired text only when it is used.
            self._services.rewrites.expire()
            if self.problem:
                self.database.check()
