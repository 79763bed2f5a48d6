"""What a command or a button is given to work with."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from time import time
from typing import Any

from nivaradi.bot.chat.limits import Expiring, Lanes
from nivaradi.bot.chat.meters import Meters
from nivaradi.bot.chat.platform import (
    Button,
    Incoming,
    Person,
    Place,
    Platform,
    Post,
    Press,
    RefusedError,
    Reply,
    Right,
    Standing,
)
from nivaradi.bot.chat.preferences import DAY, MINUTE, Preferences
from nivaradi.bot.chat.quotas import Quotas
from nivaradi.bot.chat.settings import ChatSettings
from nivaradi.bot.chat.store import Store
from nivaradi.bot.chat.text import Text, join, literal
from nivaradi.bot.chat.wording import Wording
from nivaradi.bot.engine import Engine, OverloadedError
from nivaradi.processors import Options, Result


class DeclinedError(Exception):
    """Ends a command or a press, and tells the person why."""

    def __init__(self, why: Text) -> None:
        self.why = why


@dataclass(frozen=True, slots=True)
class Exchange:
    """A text that was answered a moment ago, for `/explain`, `/teach` and the button that posts."""

    asker: int
    source: Post
    command: str


@dataclass
class Services:
    """What the chats of one platform share."""

    platform: Platform
    engine: Engine
    store: Store
    settings: ChatSettings
    meters: Meters
    quotas: Quotas
    outbox: Lanes
    """For messages that may be throttled, and that nothing else should wait for."""
    exchanges: Expiring[Exchange] = field(default_factory=lambda: Expiring(15 * MINUTE, 5_000))
    handles: Expiring[Person] = field(default_factory=lambda: Expiring(DAY))
    """Telegram tells a bot nothing about an `@name`, so it must have seen the member write."""


class Room:
    """One chat. Whatever is read or changed through it belongs to that chat."""

    def __init__(self, services: Services, chat: int, private: bool = False) -> None:
        self.services = services
        self.platform = services.platform
        self.store = services.store
        self.id = chat
        self.private = private

    @property
    def preferences(self) -> Preferences:
        return self.store.chats.preferences(self.id)

    @property
    def say(self) -> Wording:
        return Wording(self.preferences.language)

    @property
    def stages(self) -> list[str]:
        """Those that an admin can switch off."""
        return [name for name in self.services.engine.settings.pipeline.stages if name != "route"]

    def change(self, **changes: Any) -> None:
        self.store.chats.change(self.id, **changes)

    def switch(self, name: str, member: int | str, present: bool) -> None:
        """Put something into one of the sets among the preferences, or take it out."""
        members = getattr(self.preferences, name)
        self.change(**{name: members | {member} if present else members - {member}})

    def button(self, label: Text | str, action: str, *arguments: object) -> Button:
        words = label if isinstance(label, str) else label.plain
        return Button(words, ":".join(map(str, (action, self.id, *arguments))))

    def titled(self, text: Text) -> Text:
        """Say which group a page is about, since it may be read in another chat."""
        title = self.preferences.title
        return join([literal(title), text], " · ") if title else text

    def declined(self, key: str, /, **values: Text | str | int) -> DeclinedError:
        return DeclinedError(self.say(key, **values))

    def explain(self, error: DeclinedError | OverloadedError | RefusedError) -> Text:
        if isinstance(error, RefusedError):
            return self.say("refusal.any", why=self.say(f"refusal.{error.why}"))
        return error.why if isinstance(error, DeclinedError) else self.say("rewrite.busy")

    def is_stale(self, sent: float) -> bool:
        return time() - sent > self.services.settings.stale_seconds

    async def standing(self, person: Person) -> Standing:
        if self.private:
            return Standing(Right.ALL)
        try:
            return await self.platform.standing(self.id, person.id)
        except RefusedError:
            raise self.declined("rights.unknown") from None

    async def require(self, person: Person, right: Right) -> None:
        if right and right not in (await self.standing(person)).rights:
            raise self.declined(f"rights.{str(right.name).lower()}")

    async def with_hearing_advice(self, lines: Iterable[Text]) -> Text:
        """The lines, and what to do if the platform hides this group's messages from the bot."""
        if not self.private and not await self.platform.hears_everything(self.id):
            lines = [*lines, self.say(f"deaf.{self.platform.name}")]
        return join(lines, "\n\n")

    async def process(self, text: Text, options: Options) -> Result:
        return await self.services.engine.process(text.to_message(options), self.platform.name)

    def pieces(self, reply: Reply) -> list[Reply]:
        """The reply as messages that fit, with its buttons under the last."""
        *first, last = list(reply.text.split(self.platform.fits)) or [reply.text]
        return [
            *(Reply(text, (), reply.for_copying) for text in first),
            Reply(last, reply.buttons, reply.for_copying),
        ]

    async def send(self, place: Place, reply: Reply, reply_to: int | None = None) -> None:
        for piece in self.pieces(reply):
            await self.platform.send(place, piece, reply_to)

    async def confide(self, event: Incoming | Press, reply: Reply) -> bool:
        """Show the sender alone. False if the platform will not let the bot write to them."""
        if event.whisper:
            for piece in self.pieces(reply):
                await event.whisper(piece)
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
class Call:
    """A command, as one person gave it."""

    room: Room
    message: Incoming
    command: str
    argument: Text

    @property
    def words(self) -> str:
        return self.argument.plain

    async def answer(self, text: Text, buttons: Sequence[Sequence[Button]] = ()) -> None:
        room, message, reply = self.room, self.message, Reply(text, buttons)
        if message.whisper:
            await room.confide(message, reply)
        elif room.private:
            await room.send(message.place, reply)
        else:
            # In a raid the group's share may be spent, and an admin's next order cannot wait.
            job = partial(room.send, message.place, reply, message.id)
            room.services.outbox.submit(room.id, message.sender.id, job)

    async def confide(self, reply: Reply, retry: Button) -> None:
        """Answer with what the group should not see. `retry` is a button that shows the same."""
        room, message = self.room, self.message
        if not await room.confide(message, reply):
            await self.answer(room.say("private.start", bot=_me(room)), [[retry]])
        elif not (message.whisper or room.private):
            await self.answer(room.say("private.sent"))

    def misused(self) -> DeclinedError:
        return self.room.declined(f"usage.{self.command}")


@dataclass(frozen=True)
class Click:
    """A button's press. `room` is the chat that the button is about, wherever it was pressed."""

    room: Room
    press: Press

    async def show(self, reply: Reply) -> None:
        """Put a page in place of the one that held the button."""
        await self.press.replace(Reply(self.room.pieces(reply)[0].text, reply.buttons))

    async def show_privately(self, reply: Reply) -> None:
        room, press = self.room, self.press
        if press.whisper or press.place.private or press.place.chat != room.id:
            await self.show(reply)
        elif await room.confide(press, reply):
            await press.notify(Reply(room.say("private.sent")))
        else:
            raise room.declined("private.start", bot=_me(room))


def _me(room: Room) -> str:
    return room.platform.me.handle or room.platform.me.name
