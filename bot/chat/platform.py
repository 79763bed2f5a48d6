"""The contract with a platform: the events that it reports, and what the bot may ask of it."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Flag, StrEnum, auto
from typing import Protocol

from nivaradi.bot.chat.text import Text


@dataclass(frozen=True, slots=True)
class Place:
    chat: int
    """A group or a server, which owns settings and data. A private chat has its person's id."""
    channel: int = 0
    """A channel or a topic, which has a mode of its own."""
    thread: int = 0
    """A thread, which follows the mode of its channel."""
    private: bool = False


@dataclass(frozen=True, slots=True)
class Person:
    id: int
    name: str
    handle: str | None = None
    """As others type it, such as `@amal`."""

    @property
    def private_chat(self) -> Place:
        return Place(self.id, private=True)


class Right(Flag):
    NONE = 0
    STAFF = auto()
    """Held by any admin or moderator, who reads reports and is never punished."""
    CONFIGURE = auto()
    DELETE = auto()
    MUTE = auto()
    BAN = auto()
    ALL = STAFF | CONFIGURE | DELETE | MUTE | BAN


@dataclass(frozen=True, slots=True)
class Standing:
    rights: Right = Right.NONE
    roles: frozenset[int] = frozenset()
    rank: float = 0
    """Nobody may punish a member whose rank is above zero and not below their own."""


@dataclass(frozen=True, slots=True)
class Button:
    label: str
    data: str
    """Comes back in a `Press`. At most 64 bytes."""


@dataclass(frozen=True, slots=True)
class Reply:
    text: Text
    buttons: Sequence[Sequence[Button]] = ()
    """At most five rows of five."""
    for_copying: bool = False
    """It is a fixed text, which in a private chat must be easy to take elsewhere."""


Deliver = Callable[[Reply], Awaitable[object]]


@dataclass(frozen=True, slots=True)
class Post:
    id: int
    sender: Person
    text: Text


@dataclass(frozen=True, slots=True, kw_only=True)
class Incoming(Post):
    """A message or its edit. A slash command arrives as the text that would have said the same."""

    place: Place
    time: float
    title: str = ""
    edited: bool = False
    forwarded: bool = False
    batch: str | None = None
    """Shared by messages that were sent in one act, such as the pictures of an album."""
    quoted: Post | None = None
    named: Mapping[str, Person] = field(default_factory=dict)
    """Members and roles that the platform recognised, by the words that name them in the text."""
    whisper: Deliver | None = None
    """Answers the sender alone. It is set only when nobody else saw the message either."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Press:
    place: Place
    sender: Person
    data: str
    """A client can send anything here, so it proves nothing."""
    notify: Deliver
    """Shows the sender a short note."""
    replace: Deliver
    """Rewrites the message that holds the button."""
    whisper: Deliver | None = None
    publish: Deliver | None = None
    """Posts for all to see, where the sender may."""


@dataclass(frozen=True, slots=True)
class Suggestion:
    title: str
    text: str


@dataclass(frozen=True, slots=True)
class Typing:
    """Text that has not been sent yet."""

    sender: Person
    text: str
    offer: Callable[[Sequence[Suggestion], str | None], Awaitable[object]]
    """Takes what to offer and, when that is nothing, a note that says why."""
    cut_short: bool = False


@dataclass(frozen=True, slots=True)
class Joined:
    place: Place
    time: float


Event = Incoming | Press | Typing | Joined


class Refusal(StrEnum):
    NO_RIGHT = "no_right"
    OUTRANKED = "outranked"
    NEEDS_SUPERGROUP = "needs_supergroup"
    UNDELETABLE = "undeletable"
    GONE = "gone"
    BUSY = "busy"
    NO_ANSWER = "no_answer"
    OTHER = "other"


class RefusedError(Exception):
    """The platform did not do what was asked, or did not say that it had."""

    def __init__(self, why: Refusal) -> None:
        super().__init__(why)
        self.why = why


class Platform(Protocol):
    """Each coroutine retries what is worth retrying, and then raises `RefusedError`."""

    name: str
    mute_seconds: tuple[int, int]
    """The shortest and the longest mute that ends when it is meant to."""
    group_rate: int
    """How many messages a minute one group takes."""

    @property
    def me(self) -> Person: ...

    def fits(self, text: Text) -> bool:
        """Whether one message holds the text."""

    async def send(self, place: Place, reply: Reply, reply_to: int | None = None) -> int:
        """Post without pinging anyone, even if `reply_to` is gone, and return the message's id."""

    async def edit(self, place: Place, message: int, reply: Reply) -> None: ...

    async def delete(self, place: Place, message: int, own: bool = False) -> None:
        """`own` says that the bot wrote the message, so that it needs no right."""

    async def standing(self, chat: int, user: int) -> Standing:
        """What the platform says now, never what it said before."""

    async def mute(self, chat: int, user: int, seconds: int) -> None: ...

    async def unmute(self, chat: int, user: int) -> None: ...

    async def ban(self, chat: int, user: int) -> None: ...

    async def unban(self, chat: int, user: int) -> None: ...

    async def hears_everything(self, chat: int) -> bool:
        """False if the bot is shown only the messages that are meant for it."""

    def locate(self, chat: int, words: str) -> Place | None:
        """The place that an admin of `chat` means by a channel's mention or a chat's id."""
