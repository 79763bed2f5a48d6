"""A platform that lives in the terminal: one group, its admin, and any members that are named."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count
from time import time
from zlib import crc32

from nivaradi.bot.chat.platform import (
    Button,
    ChatMessage,
    MemberPermissions,
    Place,
    Refusal,
    RefusedError,
    Reply,
    Right,
    User,
)
from nivaradi.bot.chat.preferences import DAY, MINUTE
from nivaradi.bot.chat.text import CHANGED, Text
from nivaradi.bot.cli.common import printable

GROUP = Place(-1)
_BOLD, _DIM, _PLAIN = "\x1b[1m", "\x1b[2m", "\x1b[0m"


def person(name: str) -> User:
    """The same name is the same person in every run."""
    name = name.removeprefix("@").casefold()
    return User(crc32(name.encode(errors="replace")) + 1_000, name, f"@{name}")


ADMIN = person("admin")


@dataclass(frozen=True)
class TerminalMessage:
    place: Place
    post: ChatMessage
    buttons: Sequence[Button] = ()


class Terminal:
    name = "terminal"
    me = person("nivaradi")
    mute_seconds = MINUTE, 365 * DAY
    group_rate = sys.maxsize

    def __init__(self) -> None:
        self.place = ADMIN.private_chat
        """The chat that is on the screen."""
        self.messages: dict[int, TerminalMessage] = {}
        self.muted_until: dict[int, float] = {}
        self.banned: set[int] = set()
        # From the clock, so that ids differ from those of an earlier run in the same database.
        self._ids = count(int(time() * 1e6))
        self._styled = sys.stdout.isatty()

    def add(self, place: Place, sender: User, text: Text) -> ChatMessage:
        post = ChatMessage(next(self._ids), sender, text)
        self.messages[post.id] = TerminalMessage(place, post)
        return post

    def note(self, words: str) -> None:
        """Say something that the platform would show, and not the bot."""
        print(f"{_DIM}({words}){_PLAIN}" if self._styled else f"({words})", flush=True)

    def fits(self, text: Text) -> bool:
        return True

    async def send(self, place: Place, reply: Reply, reply_to: int | None = None) -> int:
        if place != self.place:
            self.note("in private" if place.private else "in the group")
        post = self.add(place, self.me, reply.text)
        self._show(post.id, reply)
        return post.id

    async def edit(self, place: Place, message: int, reply: Reply) -> None:
        if message not in self.messages:
            raise RefusedError(Refusal.GONE)
        self.note("edited")
        self._show(message, reply)

    async def delete(self, place: Place, message: int, own: bool = False) -> None:
        if not (shown := self.messages.pop(message, None)):
            raise RefusedError(Refusal.GONE)
        self.note(f"a message from {shown.post.sender.name} was deleted")

    async def permissions_of(self, chat: int, user: int) -> MemberPermissions:
        return (
            MemberPermissions(Right.ALL)
            if (chat, user) == (GROUP.chat, ADMIN.id)
            else MemberPermissions()
        )

    async def mute(self, chat: int, user: int, seconds: int) -> None:
        self.muted_until[user] = time() + seconds

    async def unmute(self, chat: int, user: int) -> None:
        self.muted_until.pop(user, None)

    async def ban(self, chat: int, user: int) -> None:
        self.banned.add(user)

    async def unban(self, chat: int, user: int) -> None:
        self.banned.discard(user)

    async def can_read_all_messages(self, chat: int) -> bool:
        return True

    def locate(self, chat: int, words: str) -> Place | None:
        return GROUP if words == str(GROUP.chat) else None

    def _show(self, message: int, reply: Reply) -> None:
        shown = self.messages.pop(message)
        buttons = [button for row in reply.buttons for button in row]
        self.messages[message] = TerminalMessage(
            shown.place, replace(shown.post, text=reply.text), buttons
        )
        words = printable(reply.text.plain)
        for entity in reversed(reply.text.entities if self._styled else ()):
            if entity.kind == CHANGED:
                changed = words[entity.start : entity.end]
                words = f"{words[: entity.start]}{_BOLD}{changed}{_PLAIN}{words[entity.end :]}"
        numbers = count(1)
        rows = ("  ".join(f"[:{next(numbers)} {b.label}]" for b in row) for row in reply.buttons)
        print(words, *rows, sep="\n", flush=True)
