"""The interface that each platform implements: its events, and the requests that it serves."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Flag, StrEnum, auto
from typing import Protocol

from nivaradi.bot.chat.text import Text, join


@dataclass(frozen=True, slots=True)
class Place:
    chat: int
    """A group or a server, which owns settings and data. A private chat has its user's id."""
    channel: int = 0
    """A channel or a topic, which has a mode of its own."""
    thread: int = 0
    """A thread, or the comments under a channel's post. It follows the mode of its channel."""
    private: bool = False


@dataclass(frozen=True, slots=True)
class User:
    id: int
    name: str
    mention: str | None = None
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
    KICK = auto()
    BAN = auto()
    ALL = STAFF | CONFIGURE | DELETE | MUTE | KICK | BAN


@dataclass(frozen=True, slots=True)
class MemberPermissions:
    rights: Right = Right.NONE
    roles: frozenset[int] = frozenset()
    rank: float = 0
    """The place of the member's highest role. Zero with no role."""
    is_member: bool | None = None
    """Whether the user is in the chat, if the platform will say."""

    def outranks(self, other: "MemberPermissions") -> bool:
        """Whether this member may punish the other."""
        return not other.rights and other.rank < max(self.rank, 1)


@dataclass(frozen=True, slots=True)
class Button:
    label: str
    data: str
    """Comes back in a `CallbackQuery`. At most 64 bytes."""


@dataclass(frozen=True, slots=True)
class Reply:
    text: Text
    buttons: Sequence[Sequence[Button]] = ()
    """At most 25, in rows of up to five."""
    for_copying: bool = False
    """It is a fixed text, which in a private chat must be easy to take elsewhere."""


SendReply = Callable[[Reply], Awaitable[object]]


@dataclass(frozen=True, slots=True)
class ChatMessage:
    id: int
    sender: User
    text: Text
    attached: Text = field(default_factory=Text)
    """Words shown with the text: a poll, a quote from another chat, buttons and their links."""

    @property
    def content(self) -> Text:
        """All that a reader sees, which is what is screened."""
        return join(filter(None, [self.text, self.attached]), "\n")

    @property
    def evidence(self) -> str:
        """The content as a report keeps it."""
        return self.content.with_links_shown()


@dataclass(frozen=True, slots=True, kw_only=True)
class ForwardOrigin:
    """Where a forward came from. Telegram tells who and when, and Discord tells where."""

    sender: User | None = None
    sender_name: str = ""
    """Of a sender who hides their account."""
    time: float | None = None
    chat: int | None = None
    message: int | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class IncomingMessage(ChatMessage):
    """A message or its edit. A slash command arrives as the text that would have said the same."""

    place: Place
    time: float
    title: str = ""
    edited: bool = False
    forward: ForwardOrigin | None = None
    joined: float | None = None
    """When the sender joined the chat, if the platform says so with each message."""
    batch: str | None = None
    """Shared by messages that were sent in one act, such as the pictures of an album."""
    replied_to: ChatMessage | None = None
    mentions: Mapping[str, User] = field(default_factory=dict)
    """Members and roles that the platform recognised, by the words that name them in the text."""
    reply_ephemeral: SendReply | None = None
    """Sends a reply that only the sender sees. Set only if nobody else saw the message either."""


@dataclass(frozen=True, slots=True, kw_only=True)
class CallbackQuery:
    """The press of a button."""

    place: Place
    sender: User
    data: str
    """A client can send anything here, so it proves nothing."""
    notify: SendReply
    """Shows the sender a short note."""
    replace: SendReply
    """Rewrites the message that holds the button."""
    reply_ephemeral: SendReply | None = None
    publish: SendReply | None = None
    """Posts for all to see, where the sender may."""


@dataclass(frozen=True, slots=True)
class InlineResult:
    title: str
    text: str


@dataclass(frozen=True, slots=True)
class InlineQuery:
    """Text that a user is typing after the bot's name, in any chat, and has not yet sent."""

    sender: User
    text: str
    answer: Callable[[Sequence[InlineResult], str | None], Awaitable[object]]
    """Takes the results and, when there are none, a note that says why."""
    truncated: bool = False


@dataclass(frozen=True, slots=True)
class BotAdded:
    """The bot itself has been added to a group."""

    place: Place
    time: float


@dataclass(frozen=True, slots=True)
class MemberJoined:
    place: Place
    """Where the bot should address the member."""
    user: User
    time: float
    added_by: int | None = None
    """Whoever added the member or approved their request, if they did not join by themselves."""


Event = IncomingMessage | CallbackQuery | InlineQuery | BotAdded | MemberJoined


class Refusal(StrEnum):
    """Why a platform did not carry out a request."""

    NO_RIGHT = "no_right"
    OUTRANKED = "outranked"
    NEEDS_SUPERGROUP = "needs_supergroup"
    NEEDS_2FA = "needs_2fa"
    UNDELETABLE = "undeletable"
    GONE = "gone"
    BUSY = "busy"
    NO_ANSWER = "no_answer"
    OTHER = "other"


class RefusedError(Exception):
    """The platform did not do what was asked, or did not say that it had."""

    def __init__(self, reason: Refusal) -> None:
        super().__init__(reason)
        self.reason = reason


class Platform(Protocol):
    """Each coroutine retries what is worth retrying, and then raises `RefusedError`."""

    name: str
    mute_seconds: tuple[int, int]
    """The shortest and the longest mute that ends when it is meant to."""
    ban_seconds: tuple[int, int]
    """The same for a ban."""
    group_rate: int
    """How many messages a minute one group takes."""

    @property
    def me(self) -> User: ...

    def fits(self, text: Text) -> bool:
        """Whether one message holds the text."""

    async def send(self, place: Place, reply: Reply, reply_to: int | None = None) -> int:
        """Post without pinging anyone, even if `reply_to` is gone, and return the message's id."""

    async def edit(self, place: Place, message: int, reply: Reply) -> None: ...

    async def delete(self, place: Place, message: int, own: bool = False) -> None:
        """`own` says that the bot wrote the message, so that it needs no right."""

    async def delete_many(self, place: Place, messages: Sequence[int]) -> None:
        """Delete recent messages in as few requests as it takes, skipping those that are gone."""

    async def permissions_of(self, chat: int, user: int) -> MemberPermissions:
        """What the platform says now, never what it said before."""

    async def mute(self, chat: int, user: int, seconds: int) -> None: ...

    async def unmute(self, chat: int, user: int) -> None: ...

    async def kick(self, chat: int, user: int) -> None:
        """Remove a member, who may join again."""

    async def ban(self, chat: int, user: int, seconds: int | None) -> None: ...

    async def unban(self, chat: int, user: int) -> None:
        """Succeeds if the user is not banned."""

    async def end_timed_ban(self, chat: int, user: int) -> None:
        """Lift a ban whose time is up, unless the platform ends such bans by itself."""

    def keeps_bans(self, chat: int) -> bool:
        """False if a ban in this chat only removes the member."""

    async def can_read_all_messages(self, chat: int) -> bool:
        """False if the bot is shown only the messages that are meant for it."""

    def locate(self, chat: int, words: str) -> Place | None:
        """The place that an admin of `chat` means by a channel's mention or a chat's id."""
