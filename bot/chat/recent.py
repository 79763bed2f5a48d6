"""Each group's latest messages, in memory only. The platforms let a bot search for none.

They serve `/purge`, raid detection, deleting a text's copies, and tracing a forwarded report.
"""

from dataclasses import dataclass, field
from functools import cached_property
from time import time

from cachetools import TTLCache

from nivaradi.bot.chat.platform import IncomingMessage, Place, User
from nivaradi.bot.chat.preferences import DAY
from nivaradi.bot.chat.similarity import comparable, contacts

_SECONDS, _MESSAGES_PER_CHAT = DAY, 1_000
# Sizes are in characters, and a message with no text still takes about this much memory.
_TOTAL_SIZE, _MESSAGE_SIZE = 20_000_000, 300


@dataclass
class RecentMessage:
    id: int
    place: Place
    sender: User
    time: float
    evidence: str
    deleted: bool = False
    flagged: bool = False
    suspicious: bool | None = None
    """Whether its copies would make a raid that is acted on. None if they are not even reported."""
    report: int | None = None
    """The raid report that it has been filed under."""

    @cached_property
    def letters(self) -> str:
        return comparable(self.evidence)

    @cached_property
    def contacts(self) -> set[str]:
        return contacts(self.evidence)


@dataclass
class _History:
    messages: dict[int, RecentMessage] = field(default_factory=dict)
    size: int = 0

    def remove(self, number: int) -> None:
        self.size -= _size(self.messages.pop(number))

    def put(self, message: RecentMessage) -> None:
        earlier = self.messages.get(message.id)
        self.size += _size(message) - (_size(earlier) if earlier else 0)
        self.messages[message.id] = message


class RecentMessages:
    """When memory is short, the chat that has been quiet the longest is dropped first."""

    def __init__(self) -> None:
        self._chats: TTLCache[int, _History] = TTLCache(
            _TOTAL_SIZE, _SECONDS, getsizeof=lambda history: history.size
        )

    def add(self, message: IncomingMessage) -> RecentMessage:
        """An edit takes the place of the message that it changes."""
        history = self._chats.get(message.place.chat) or _History()
        earlier = history.messages.get(message.id)
        sent = earlier.time if earlier else message.time
        recent = RecentMessage(message.id, message.place, message.sender, sent, message.evidence)
        history.put(recent)
        if len(history.messages) > _MESSAGES_PER_CHAT:
            history.remove(next(iter(history.messages)))
        self._chats[message.place.chat] = history
        return recent

    def chats(self) -> list[int]:
        return list(self._chats)

    def of(self, chat: int) -> list[RecentMessage]:
        """Oldest first, deleted ones included."""
        return list(self._messages(chat).values())

    def from_member(self, chat: int, user: int) -> list[RecentMessage]:
        """Those that have not been deleted."""
        return [m for m in self.of(chat) if m.sender.id == user and not m.deleted]

    def get(self, chat: int, number: int) -> RecentMessage | None:
        return self._messages(chat).get(number)

    def note_deleted(self, chat: int, number: int) -> None:
        if message := self.get(chat, number):
            message.deleted = True

    def forget(self, user: int) -> None:
        """Drop the user's text and name. The ids stay, so that admins can still delete by them."""
        for history in list(self._chats.values()):
            for m in [m for m in history.messages.values() if m.sender.id == user]:
                history.put(RecentMessage(m.id, m.place, User(user, ""), m.time, "", m.deleted))

    def expire(self) -> None:
        self._chats.expire()
        oldest = time() - _SECONDS
        for history in list(self._chats.values()):
            for number in [m.id for m in history.messages.values() if m.time < oldest]:
                history.remove(number)

    def _messages(self, chat: int) -> dict[int, RecentMessage]:
        history = self._chats.get(chat)
        return history.messages if history else {}


def _size(message: RecentMessage) -> int:
    return _MESSAGE_SIZE + len(message.evidence)
