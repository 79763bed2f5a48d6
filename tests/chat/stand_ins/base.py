"""What the two stand-ins share: the people, the record of what happened, and planned faults."""

import asyncio
import time
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from aiohttp import web

BOT, ADMIN, AMAL, BIMAL = 900_001, 100_001, 100_002, 100_003
EVERY_RIGHT = frozenset({"configure", "delete", "mute", "kick", "ban"})


def name_of(user):
    return {BOT: "nivaradi_bot", ADMIN: "admin", AMAL: "amal", BIMAL: "bimal"}.get(user, f"u{user}")


class Where(NamedTuple):
    group: int | None
    channel: int = 0
    """A topic on Telegram. On Discord, channel 9 is a thread of channel 0."""


PRIVATE, GROUP, OTHER_GROUP = Where(None), Where(1), Where(2)


@dataclass
class Said:
    """A person's message."""

    id: int
    user: int
    where: Where
    text: str
    payload: dict
    replies: list = field(default_factory=list)

    @property
    def reply(self):
        assert len(self.replies) == 1, self.replies
        return self.replies[0]


@dataclass
class Sent:
    """A message of the bot's, as it now reads."""

    id: int
    where: Where
    viewer: int | None
    """The one person who can see it, if it is not for a whole group."""
    reply_to: int | None = None
    text: str = ""
    marked: list = field(default_factory=list)
    pings: list = field(default_factory=list)
    buttons: dict = field(default_factory=dict)
    raw: dict = field(default_factory=dict, repr=False)
    time: float = field(default_factory=time.perf_counter, repr=False)
    user = BOT

    def button(self, label):
        return next(data for name, data in self.buttons.items() if label in name)


class RejectedError(Exception):
    def __init__(self, status, description, **details):
        self.status, self.description, self.details = status, description, details


@web.middleware
async def _allow_hanging_up(request, handler):
    """A bot that is stopping may leave in the middle of a request."""
    try:
        return await handler(request)
    except ConnectionError:
        return web.Response(status=400)


class StandIn:
    def __init__(self):
        self.admins = {(1, ADMIN): EVERY_RIGHT}
        """The rights of each admin, by group and user."""
        self.bot_rights = set(EVERY_RIGHT)
        self.hears_everything = True
        self.unreachable = set()
        """People to whom the bot may not write in private."""
        self.left = set()
        self.absent = set()
        """Those who are not in a group, by group and user."""
        self.names = {}
        """Display names that differ from the username."""
        self.sent, self.requests, self.notes = [], [], []
        self.deleted, self.banned, self.muted = set(), set(), {}
        self.faults = defaultdict(list)
        """For `send`, `delete`, `member` and `poll`: statuses to answer with first, or `drop`."""
        self.violations = []
        """Requests that the real service would have refused or misread."""
        self._changed = asyncio.Event()

    async def __aenter__(self):
        application = self.application()
        application.middlewares.append(_allow_hanging_up)
        self._runner = web.AppRunner(application, shutdown_timeout=0.01, access_log=None)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    @property
    def settings(self):
        """What points the bot here, in the form that `tests.support.environment` takes."""
        return {f"{self.name}__token": self.token, f"{self.name}__api_url": self.url}

    async def until(self, condition, seconds=60):
        async with asyncio.timeout(seconds):
            while not condition():
                await self._changed.wait()

    def changed(self):
        self._changed.set()
        self._changed = asyncio.Event()

    def require(self, condition, rule):
        if not condition:
            self.violations.append(rule)
            raise RejectedError(400, rule)

    def find(self, message):
        found = [s for s in self.sent if s.id == int(message) and s.id not in self.deleted]
        return found[0] if found else None

    def fail_as_planned(self, kind, request):
        if self.faults[kind]:
            fault = self.faults[kind].pop(0)
            if fault == "drop":
                request.transport.abort()
            raise RejectedError(500 if fault == "drop" else fault, "planned")
