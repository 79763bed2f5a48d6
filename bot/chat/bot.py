"""Takes a platform's events, and decides which deserve an answer."""

import asyncio
import logging
import sqlite3
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager, closing, suppress
from functools import partial
from pathlib import Path
from time import perf_counter

from nivaradi.bot.chat import member, rewriting
from nivaradi.bot.chat.commands import BUTTONS, COMMANDS, read_call
from nivaradi.bot.chat.limits import Expiring, Lanes, Rate
from nivaradi.bot.chat.meters import Meters
from nivaradi.bot.chat.moderation.screening import Screen
from nivaradi.bot.chat.platform import (
    Event,
    Incoming,
    Joined,
    Platform,
    Press,
    RefusedError,
    Reply,
    Typing,
)
from nivaradi.bot.chat.preferences import HOUR, MINUTE, Preferences, Step
from nivaradi.bot.chat.room import Call, Click, DeclinedError, Room, Services
from nivaradi.bot.chat.settings import ChatSettings
from nivaradi.bot.chat.store import Store, expire
from nivaradi.bot.chat.store.database import connect
from nivaradi.bot.engine import Engine, OverloadedError

log = logging.getLogger(__name__)

_REWRITES = {rewriting.FIX, rewriting.TRANSLATE, rewriting.CORRECT, rewriting.EXPLAIN}
# A keystroke or a press is far cheaper than a message, for the sender and for the platform.
_TOUCHES_PER_MESSAGE = 5
_CATCH_UP_SECONDS, _CATCH_UP_DEPTH = 1, 100


class Bot:
    """A person's events in a chat are handled in order, and everyone else's beside them.

    Screening has lanes of its own, so that a deletion never waits behind a throttled reply.
    """

    def __init__(
        self, platform: Platform, engine: Engine, settings: ChatSettings, store: Store
    ) -> None:
        self.store = store
        self._platform = platform
        self._meters = Meters(engine.metrics)
        self._screening, self._answering = Lanes(self._drop), Lanes(self._drop)
        self._services = Services(
            platform, engine, store, settings, self._meters, Lanes(self._drop)
        )
        self._screen = Screen()
        self._seen: Expiring[int] = Expiring(HOUR)
        self._per_user = Rate(settings.user_rate)
        self._per_group = Rate(platform.group_rate)
        # No one member can use up a group's share.
        self._per_member = Rate(platform.group_rate * 3 // 4)
        self._touches = Rate(settings.user_rate * _TOUCHES_PER_MESSAGE)
        self._cautions = Rate(1)

    def receive(self, event: Event) -> None:
        """Queue the event and return at once."""
        self._meters.events.labels(self._platform.name, type(event).__name__.lower()).inc()
        if isinstance(event, Typing):
            self._answering.submit(event.sender.id, "typing", partial(self._suggest, event))
            return
        room = Room(self._services, event.place.chat, event.place.private)
        if isinstance(event, Press):
            self._answering.submit(room.id, event.sender.id, partial(self._press, room, event))
        elif isinstance(event, Joined):
            if not room.is_stale(event.time):
                self._answering.submit(room.id, "greeting", partial(member.greet, room, event))
        elif self._is_news(event):
            job = partial(self._consider, room, event, perf_counter())
            self._screening.submit(room.id, event.sender.id, job)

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
        while busy := [lanes for lanes in self._all_lanes if lanes.pending]:
            await busy[0].drain()

    @property
    def _all_lanes(self) -> tuple[Lanes, ...]:
        return self._screening, self._answering, self._services.notices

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
                self._drop("overloaded")
        call = read_call(room, message)
        # However old or frequent the request, it is honoured. Only its answer may be withheld.
        if call and call.command == "forget" and not message.edited:
            member.erase(call)
        # The bot repeats nothing that broke a rule, and volunteers nothing that was even flagged.
        passes = step < (Step.RECORD if call and call.command == rewriting.AUTOMATIC else Step.WARN)
        if message.edited or (call and passes):
            job = partial(self._answer, room, message, call, passes, arrived)
            self._answering.submit(room.id, sender.id, job)

    async def _answer(
        self, room: Room, message: Incoming, call: Call | None, passes: bool, arrived: float
    ) -> None:
        answers = room.store.answers.involving(room.id, message.id)
        own = next((answer for answer in answers if answer.request == message.id), None)
        rewrites = call and passes and call.command in (*_REWRITES, rewriting.AUTOMATIC)
        for answer in answers if message.edited else ():
            if not passes or (answer is own and not rewrites):
                await rewriting.withdraw(room, message, answer)
            elif answer is not own and self._per_user.allows(message.sender.id):
                await rewriting.follow_edit(room, message, answer)
        # An edit never gives an order again, nor draws a reply that nobody asked for.
        if message.edited:
            wanted = rewrites and call and (own or call.command != rewriting.AUTOMATIC)
        else:
            wanted = not own
        if not call or not wanted:
            return
        if room.is_stale(message.time) and not own:
            self._drop("stale")
        elif await self._admits(call):
            await self._run(call)
            self._meters.reply_seconds.labels(self._platform.name).observe(perf_counter() - arrived)

    async def _admits(self, call: Call) -> bool:
        """Apply the rate limits, and say so once a minute to whoever is over theirs."""
        room, message, user = call.room, call.message, call.message.sender.id
        command = COMMANDS.get(call.command)
        # An automatic fix is counted when it proves to have something to say.
        if call.command == rewriting.AUTOMATIC:
            return True
        # Members' requests must not crowd out an admin's order.
        in_public = not (room.private or message.whisper or (command and command.right))
        if self._per_user.allows(user) and (not in_public or self._has_turn(room, user)):
            return True
        self._drop("limited")
        if message.whisper or self._cautions.allows(room.id):
            await call.answer(room.say("limit.slow_down"))
        return False

    def _has_turn(self, room: Room, user: int) -> bool:
        return self._per_member.allows((room.id, user)) and self._per_group.allows(room.id)

    async def _run(self, call: Call) -> None:
        room, message = call.room, call.message
        if call.command == rewriting.AUTOMATIC:
            await rewriting.volunteer(call, partial(self._has_turn, room, message.sender.id))
            return
        if not (command := COMMANDS.get(call.command)):
            await call.answer(room.say("usage.unknown"))
            return
        try:
            await room.require(message.sender, command.right)
        except DeclinedError as declined:
            if message.whisper or self._has_turn(room, message.sender.id):
                await call.answer(declined.why)
            return
        try:
            if command.for_groups and room.private:
                raise room.declined("usage.in_group")
            await command.run(call)
        except (DeclinedError, OverloadedError) as error:
            await call.answer(room.explain(error))

    async def _press(self, here: Room, press: Press) -> None:
        try:
            if not self._touches.allows(press.sender.id):
                raise here.declined("limit.slow_down")
            action, chat, *arguments = press.data.split(":")
            handle, right = BUTTONS[action]
            room = here if int(chat) == here.id else Room(self._services, int(chat))
            # A chat's pages open only in the chat itself, in its log, or in private.
            logs_here = room.preferences.log and room.preferences.log.chat == here.id
            if not (room is here or here.private or logs_here):
                raise here.declined("button.expired")
            await room.require(press.sender, right)
            await handle(Click(room, press), *arguments)
        except (DeclinedError, OverloadedError, RefusedError) as error:
            await press.notify(Reply(here.explain(error)))
        except (LookupError, OverflowError, TypeError, ValueError):
            log.debug("A button's data made no sense", exc_info=True)
            await press.notify(Reply(here.say("button.expired")))

    async def _suggest(self, typing: Typing) -> None:
        if self._touches.allows(typing.sender.id):
            await rewriting.suggest(Room(self._services, typing.sender.id, private=True), typing)
        else:
            self._drop("limited")

    def _drop(self, cause: str) -> None:
        self._meters.dropped.labels(self._platform.name, cause).inc()

    async def _keep_house(self, database: sqlite3.Connection) -> None:
        while True:
            try:
                expire(database, self._services.settings)
            except sqlite3.Error:
                log.exception("Old text could not be erased, and will be tried again in an hour")
            for _ in range(HOUR // MINUTE):
                await asyncio.sleep(MINUTE)
                self._services.exchanges.sweep()


@asynccontextmanager
async def open_bot(
    platform: Platform, engine: Engine, settings: ChatSettings, path: Path | None
) -> AsyncIterator[Bot]:
    """Leaving the block drops what is still queued, so await `settle` first."""
    keep_english = engine.settings.translation.keep_english
    defaults = Preferences(language=settings.language, keep_english=keep_english)
    with closing(connect(path)) as database:
        bot = Bot(platform, engine, settings, Store(database, platform.name, defaults))
        housekeeping = asyncio.create_task(bot._keep_house(database))
        try:
            yield bot
        finally:
            housekeeping.cancel()
            for lanes in bot._all_lanes:
                await lanes.cancel()
