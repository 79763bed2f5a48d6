"""A real connector in this process, talking to a stand-in. Each act waits for all its effects."""

import asyncio
import sqlite3
from contextlib import closing

from nivaradi.bot.chat.settings import ChatSettings
from nivaradi.bot.host import Host
from nivaradi.bot.registry import registry
from nivaradi.bot.settings import Settings
from tests.chat.stand_ins import ADMIN, GROUP


class World:
    def __init__(self, server, engine, database, token=None):
        self.server = server
        self.database = database
        self.chat_settings = {"user_rate": 1_000}
        self._engine = engine
        self._token = token or server.token
        self._running = None

    async def start(self):
        section = registry().sections[self.server.name]
        platform = section(token=self._token, api_url=self.server.url)
        chat = ChatSettings(database=self.database, **self.chat_settings)
        self._host = Host(Settings(plugin_sections=(platform, chat)))
        self._host.engine = self._engine
        self.connector = registry().connectors[self.server.name].build(self._host)
        earlier = len(self.server.requests)
        self._running = asyncio.create_task(self.connector.run())
        await self._unless_stopped(self.server.until(lambda: len(self.server.requests) > earlier))
        await self._unless_stopped(self.server.connected())

    async def stop(self):
        running, self._running = self._running, None
        if running:
            self._host.stopping.set()
            await running

    async def abandon(self):
        """Stop as the host does when its grace has run out."""
        running, self._running = self._running, None
        running.cancel()
        await asyncio.wait([running])

    async def restart(self):
        """Also makes Discord's client read the bot's permissions anew."""
        await self.stop()
        await self.start()

    async def drain(self):
        await self._unless_stopped(self.server.delivered())
        await self.connector.bot.drain()

    async def act(self, act):
        """Await something that a person does, and return the messages that it drew."""
        before = len(self.server.sent)
        await act
        await self.drain()
        return self.server.sent[before:]

    async def say(self, user, text, where=GROUP, **options):
        before = len(self.server.sent)
        said = await self.server.say(user, text, where, **options)
        await self.drain()
        said.replies = self.server.sent[before:]
        return said

    async def ask(self, user, text, where=GROUP, **options):
        """The one message that the bot answers with."""
        return (await self.say(user, text, where, **options)).reply

    async def enter(self, *users, **options):
        """The users join at once."""
        before = len(self.server.sent)
        for user in users:
            await self.server.enter(user, **options)
        await self.drain()
        return self.server.sent[before:]

    async def all_say(self, users, text):
        """At once, each with their own number in place of `{}`."""
        said = [await self.server.say(user, text.format(user)) for user in users]
        await self.drain()
        return said

    async def edit(self, said, text):
        return await self.act(self.server.edit(said, text))

    async def press(self, user, sent, *labels):
        drawn = []
        for label in labels:
            drawn += await self.act(self.server.press(user, sent, sent.button(label)))
        return drawn

    async def configure(self, *labels, where=GROUP):
        panel = await self.ask(ADMIN, "/settings", where)
        await self.press(ADMIN, panel, *labels)
        return panel

    async def enforce(self, rule, step, *ladder):
        ladder = ("Strikes", *ladder) if ladder else ()
        await self.configure("Moderation rules", rule, step, *ladder)

    async def reports(self, wanted=""):
        said = await self.say(ADMIN, f"/reports {wanted}".strip())
        return next(sent for sent in said.replies if sent.viewer == ADMIN)

    async def latest_case(self):
        page = await self.reports()
        await self.press(ADMIN, page, "#")
        return page

    def query(self, sql):
        with closing(sqlite3.connect(self.database)) as database, database:
            return database.execute(sql).fetchall()

    def on_disk(self, text):
        files = self.database.parent.glob(f"{self.database.name}*")
        return any(text.encode() in file.read_bytes() for file in files)

    async def _unless_stopped(self, waiting):
        waiting = asyncio.create_task(waiting)
        await asyncio.wait([waiting, self._running], return_when=asyncio.FIRST_COMPLETED)
        if self._running.done():
            waiting.cancel()
            await self.stop()
        await waiting


def corrupt(database):
    """Overwrite every page but those of the schema."""
    with closing(sqlite3.connect(database)) as opened:
        pages = opened.execute("SELECT rootpage FROM sqlite_master WHERE rootpage").fetchall()
        (size,) = opened.execute("PRAGMA page_size").fetchone()
    with database.open("r+b") as file:
        for (page,) in pages:
            file.seek((page - 1) * size)
            file.write(b"\xff" * size)
