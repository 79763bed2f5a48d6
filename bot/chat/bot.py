"""Takes a platform's events, and queues them so that no chat holds up another."""

import asyncio
import logging
import sqlite3
from collections.abc import Coroutine
from contextlib import suppress
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Self

from nivaradi.bot.chat import dispatch, member
from nivaradi.bot.chat.commands import read_call
from nivaradi.bot.chat.limits import Expiring, Lanes
from nivaradi.bot.chat.meters import Meters
from nivaradi.bot.chat.moderation.screening import Screen
from nivaradi.bot.chat.platform import Event, Incoming, Joined, Platform, Press, Typing
from nivaradi.bot.chat.preferences import HOUR, MINUTE, Preferences, Step
from nivaradi.bot.chat.quotas import Quotas
from nivaradi.bot.chat.rewriting import AUTOMATIC
from nivaradi.bot.chat.room import Call, Room, Services
from nivaradi.bot.chat.settings import ChatSettings
from nivaradi.bot.chat.store import Store, expire
from nivaradi.bot.chat.store.database import connect
from nivaradi.bot.engine import Engine, OverloadedError

log = logging.getLogger(__name__)

_CATCH_UP_SECONDS, _CATCH_UP_DEPTH = 1, 100


class Bot:
    """Use it with `async with`. Leaving the block drops what is queued, unless it has settled.

    A person's events in a chat are handled in order, and everyone else's beside them. Screening
    has lanes of its own, so that a deletion never waits behind a throttled reply.
    """

    def __init__(
        self, platform: Platform, engine: Engine, settings: ChatSettings, database: Path | None
    ) -> None:
        keep_english = engine.settings.translation.keep_english
        defaults = Preferences(language=settings.language, keep_english=keep_english)
        self._database = connect(database)
        self.store = Store(self._database, platform.name, defaults)
        self._meters = Meters(engine.metrics, platform.name)
        self._lanes = [Lanes(self._meters.drop) for _ in range(3)]
        self._screening, self._answering, outbox = self._lanes
        quotas = Quotas(settings.user_rate, platform.group_rate)
        self._services = Services(
            platform, engine, self.store, settings, self._meters, quotas, outbox
        )
        self._screen = Screen()
        self._seen: Expiring[int] = Expiring(HOUR)

    async def __aenter__(self) -> Self:
        self._housekeeping = asyncio.create_task(self._keep_house())
        return self

    async def __aexit__(self, *_: object) -> None:
        self._housekeeping.cancel()
        for lanes in self._lanes:
            await lanes.cancel()
        self._database.close()

    def receive(self, event: Event) -> None:
        """Queue the event and return at once."""
        self._meters.receive(type(event).__name__.lower())
        place = event.sender.private_chat if isinstance(event, Typing) else event.place
        room = Room(self._services, place.chat, place.private)
        match event:
            case Incoming() if self._is_news(event):
                job = partial(self._consider, room, event, perf_counter())
                self._screening.submit(room.id, event.sender.id, job)
            case Press():
                job = partial(dispatch.answer_press, room, event)
                self._answering.submit(room.id, event.sender.id, job)
            case Typing():
                job = partial(dispatch.answer_typing, room, event)
                self._answering.submit(room.id, "typing", job)
            case Joined() if not room.is_stale(event.time):
                self._answering.submit(room.id, "greeting", partial(member.greet, room, event))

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
        while busy := [lanes for lanes in self._lanes if lanes.pending]:
            await busy[0].drain()

    def _is_news(self, message: Incoming) -> bool:
        """False for a second delivery, and for an edit that left the text as it was."""
        key, content = (message.place.chat, message.id), hash(message.text)
        seen = self._seen.get(key)
        if seen is not None and (seen == content or not message.edited):
            return False
        self._seen.set(key, content)
        return True

    async def _consider(self, room: Room, message: Incoming, arrived: float) -> None:
        sender, step = message.sender, Step.OFF
        if not room.private:
            if message.title and message.title != room.preferences.title:
                room.change(title=message.title)
            if sender.handle:
                self._services.handles.set((room.id, sender.handle.casefold()), sender)
        if not room.private and not message.whisper:
            try:
                step = await self._screen.inspect(room, message)
            except OverloadedError:
                self._meters.drop("overloaded")
        call = read_call(room, message)
        # The bot repeats nothing that broke a rule, and volunteers nothing that was even flagged.
        passes = step < (Step.RECORD if call and call.command == AUTOMATIC else Step.WARN)
        if message.edited:
            job = partial(dispatch.answer_edit, room, message, call, passes)
            self._answering.submit(room.id, sender.id, job)
        elif call and (passes or call.command == "forget"):
            self._answering.submit(room.id, sender.id, partial(self._answer, call, arrived))

    async def _answer(self, call: Call, arrived: float) -> None:
        if await dispatch.answer_message(call):
            self._meters.reply_seconds.observe(perf_counter() - arrived)

    async def _keep_house(self) -> None:
        while True:
            try:
                expire(self._database, self._services.settings)
            except sqlite3.Error:
                log.exception("Old text could not be erased, and will be tried again in an hour")
            for _ in range(HOUR // MINUTE):
                await asyncio.sleep(MINUTE)
                self._services.exchanges.sweep()
