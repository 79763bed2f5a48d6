"""A platform that lives in the terminal: one group, its admin, and any members that are named."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count
from math import inf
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


def named_user(name: str) -> User:
    """The same name is the same user in every run."""
    name = name.removeprefix("@").casefold()
    return User(crc32(name.encode(errors="replace")) + 1_000, name, f"@{name}")


ADMIN = named_user("admin")


@dataclass(frozen=True)
class TerminalMessage:
    place: Place
    message: ChatMessage
    buttons: Sequence[Button] = ()


class Terminal:
    name = "terminal"
    me = named_user("nivaradi")
    mute_seconds = ban_seconds = MINUTE, 365 * DAY
    group_rate = sys.maxsize

    def __init__(self) -> None:
        self.place = ADMIN.private_chat
        """The chat that is on the screen."""
        self.messages: dict[int, TerminalMessage] = {}
        self.muted_until: dict[int, float] = {}
        self.banned_until: dict[int, float] = {}
        self.removed: set[int] = set()
        """Those who have been kicked, and have not joined again."""
        # From the clock, so that ids differ from those of an earlier run in the same database.
        self._ids = count(int(time() * 1e6))
        self._styled = sys.stdout.isatty()

    def add(
        self, place: Place, sender: User, text: Text, attached: Text | None = None
    ) -> ChatMessage:
        added = ChatMessage(next(self._ids), sender, text, attached or Text())
        self.messages[added.id] = TerminalMessage(place, added)
        return added

    def note(self, words: str) -> None:
        """Say something that the platform would show, and not the bot."""
        print(f"{_DIM}({words}){_PLAIN}" if self._styled else f"({words})", flush=True)

    def fits(self, text: Text) -> bool:
        return True

    async def send(self, place: Place, reply: Reply, reply_to: int | None = None) -> int:
        if place != self.place:
            self.note("in private" if place.private else "in the group")
        added = self.add(place, self.me, reply.text)
        self._show(added.id, reply)
        return added.id

    async def edit(self, place: Place, message: int, reply: Reply) -> None:
        if message not in self.messages:
            raise RefusedError(Refusal.GONE)
        self.note("edited")
        self._show(message, reply)

    async def delete(self, place: Place, message: int, own: bool = False) -> None:
        if not (shown := self.messages.pop(message, None)):
            raise RefusedError(Refusal.GONE)
        self.note(f"a message from {printable(shown.message.sender.name)} was deleted")

    async def delete_many(self, place: Place, messages: Sequence[int]) -> None:
        for message in messages:
            if message in self.messages:
                await self.delete(place, message)

    async def permissions_of(self, chat: int, user: int) -> MemberPermissions:
        rights = Right.ALL if (chat, user) == (GROUP.chat, ADMIN.id) else Right.NONE
        return MemberPermissions(rights, is_member=chat == GROUP.chat and user not in self.removed)

    async def mute(self, chat: int, user: int, seconds: int) -> None:
        self.muted_until[user] = time() + seconds

    async def unmute(self, chat: int, user: int) -> None:
        self.muted_until.pop(user, None)

    async def kick(self, chat: int, user: int) -> None:
        self.removed.add(user)

    async def ban(self, chat: int, user: int, seconds: int | None) -> None:
        self.banned_until[user] = time() + (seconds or inf)

    async def unban(self, chat: int, user: int) -> None:
        self.banned_until.pop(user, None)

    async def end_timed_ban(self, chat: int, user: int) -> None:
        """The terminal ends it by itself."""

    def keeps_bans(self, chat: int) -> bool:
        return True

    async def can_read_all_messages(self, chat: int) -> bool:
        return True

    def locate(self, chat: int, words: str) -> Place | None:
        return GROUP if words == str(GROUP.chat) else None

    def _show(self, message: int, reply: Reply) -> None:
        shown = self.messages.pop(message)
        buttons = [button for row in reply.buttons for button in row]
        self.messages[message] = TerminalMessage(
            shown.place, replace(shown.message, text=reply.text), buttons
        )
        words = printable(reply.text.plain)
        for entity in reversed(reply.text.entities if self._styled else ()):
            if entity.kind == CHANGED:
                changed = words[entity.start : entity.end]
                words = f"{words[: entity.start]}{_BOLD}{changed}{_PLAIN}{words[entity.end :]}"
        numbers = count(1)
        rows = ("  ".join(f"[:{next(numbers)} {b.label}]" for b in row) for row in reply.buttons)
        print(words, *rows, sep="\n", flush=True)
