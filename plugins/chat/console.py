"""Reads lines from the keyboard or a pipe, and turns them into the terminal platform's events."""

import asyncio
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import replace
from functools import partial
from io import TextIOWrapper
from itertools import count, islice
from pathlib import Path
from time import time
from typing import Any

import regex

from nivaradi.bot.chat.bot import Bot
from nivaradi.bot.chat.platform import (
    BotAdded,
    CallbackQuery,
    ChatMessage,
    ForwardOrigin,
    IncomingMessage,
    InlineQuery,
    InlineResult,
    MemberJoined,
    Place,
    Reply,
    User,
)
from nivaradi.bot.chat.settings import ChatSettings
from nivaradi.bot.chat.text import Text, link
from nivaradi.bot.cli.common import printable
from nivaradi.bot.engine import Engine
from nivaradi.bot.errors import NivaradiError
from nivaradi.bot.settings import Settings
from nivaradi.plugins.chat.terminal import ADMIN, GROUP, Terminal, TerminalMessage, named_user

GUIDE = """\
Write Singlish or English, or a command such as /help. Lines with a colon set the scene:
  :group, :private   move to the group, or to your private chat with the bot
  :as NAME           become someone else. "admin" runs the group, and any other name is a member
  :name TEXT         change your display name
  :reply TEXT        reply to the last message that someone else wrote in this chat
  :edit TEXT         edit your last message
  :inline TEXT       see what the bot offers while you type
  :2, :press LABEL   press one of the buttons that were shown last
  :join              join the group, as a new member
  :join N [TEXT]     have N new members join, and each write TEXT
  :many N TEXT       have N long-standing members each write TEXT
  :forward           forward the last message that someone else wrote in the group to the bot
  :poll A | B | C    post a poll, with its question first
  :quote A | TEXT    write TEXT under the quote A from another chat
  :button URL TEXT   write TEXT with a button that opens URL
  :help, :quit"""

_DIRECTION = regex.compile(
    r":(group|private|as|name|reply|edit|inline|press|join|many|forward|poll|quote|button|help"
    r"|[0-9]{1,3})(?: +(.*))?"
)
_CROWD = regex.compile(r"([0-9]{1,3})(?: +(.*))?")


def run_console(settings: Settings, database: Path | None) -> None:
    unlimited = settings.section(ChatSettings).model_copy(update={"user_rate": 10**9})
    terminal, stack = Terminal(), AsyncExitStack()
    # The loop runs only between lines, so that reading one is as plain as in any other program.
    with asyncio.Runner() as runner:
        try:
            engine = Engine(settings.with_overrides("engine", workers=1))
            runner.run(stack.enter_async_context(engine))
            bot = runner.run(stack.enter_async_context(Bot(terminal, engine, unlimited, database)))
            runner.run(engine.warm_up())
            console = Console(terminal, bot)
            for line in _lines(console.prompt):
                runner.run(console.act(line))
            if bot.problem:
                raise NivaradiError(bot.problem)
        finally:
            runner.run(stack.aclose())


class Console:
    def __init__(self, terminal: Terminal, bot: Bot) -> None:
        self._terminal = terminal
        self._bot = bot
        self._user = ADMIN
        self._renamed: dict[int, User] = {}
        self._strangers = (named_user(f"guest{number}") for number in count(1))
        self._greeted = False

    def prompt(self) -> str:
        return f"{self._user.name}{'' if self._terminal.place.private else ' in the group'}> "

    async def act(self, line: str) -> None:
        direction = _DIRECTION.fullmatch(line)
        name, words = (direction[1], direction[2] or "") if direction else (None, line)
        with_words = {
            "name": self._rename,
            "reply": self._reply,
            "edit": self._edit,
            "inline": self._type,
            "press": self._press,
            "poll": self._poll,
            "quote": self._quote,
            "button": self._button,
        }
        if name is None:
            self._write(self._user, words)
        elif name in ("group", "private") or (name == "as" and regex.fullmatch(r"@?\w+", words)):
            self._move(name, words)
        elif name.isdigit():
            self._press(name)
        elif name in with_words and words:
            with_words[name](words)
        elif name in ("join", "many") and (crowd := _CROWD.fullmatch(words)):
            await self._crowd(int(crowd[1]), crowd[2], are_new=name == "join")
        elif name == "join" and not words:
            self._move("group", "")
            self._join(self._user)
        elif name == "forward":
            self._forward()
        else:
            print(GUIDE)
        await self._bot.drain()

    def _move(self, name: str, words: str) -> None:
        private = self._terminal.place.private if name == "as" else name == "private"
        if name == "as":
            user = named_user(words)
            self._user = self._renamed.get(user.id, user)
        self._terminal.place = self._user.private_chat if private else GROUP
        if not private and not self._greeted:
            self._greeted = True
            self._bot.receive(BotAdded(GROUP, time()))

    def _rename(self, words: str) -> None:
        self._user = self._renamed[self._user.id] = replace(self._user, name=printable(words))

    def _join(self, user: User) -> None:
        if self._terminal.banned_until.get(user.id, 0) > time():
            self._terminal.note("you are banned from the group")
        else:
            self._terminal.removed.discard(user.id)
            self._bot.receive(MemberJoined(GROUP, user, time()))

    async def _crowd(self, size: int, words: str | None, are_new: bool) -> None:
        self._move("group", "")
        users = list(islice(self._strangers, size))
        for user in users if are_new else ():
            self._join(user)
        for user in users if words else ():
            await self._bot.drain()
            self._write(user, words or "")

    def _write(self, user: User, words: str, attached: Text | None = None, **details: Any) -> None:
        terminal = self._terminal
        hindrances = {
            "banned from": terminal.banned_until.get(user.id, 0) > time(),
            "no longer in": user.id in terminal.removed,
            "muted in": terminal.muted_until.get(user.id, 0) > time(),
        }
        hindrance = next(filter(hindrances.get, hindrances), None)
        if hindrance and not terminal.place.private:
            who = "you are" if user == self._user else f"{user.name} is"
            terminal.note(f"{who} {hindrance} the group")
        else:
            self._deliver(terminal.add(terminal.place, user, Text(words), attached), **details)

    def _poll(self, words: str) -> None:
        self._write(self._user, "", Text("\n".join(map(str.strip, words.split("|")))))

    def _quote(self, words: str) -> None:
        quote, _, own = words.partition("|")
        self._write(self._user, own.strip(), Text(quote.strip()))

    def _button(self, words: str) -> None:
        url, _, own = words.partition(" ")
        self._write(self._user, own.strip(), link("Open", url))

    def _forward(self) -> None:
        if not (original := self._latest_from_another(GROUP)):
            self._terminal.note("there is no message to forward")
            return
        self._move("private", "")
        origin = ForwardOrigin(sender=original.sender, chat=GROUP.chat, message=original.id)
        self._write(self._user, original.text.plain, original.attached, forward=origin)

    def _reply(self, words: str) -> None:
        place = self._terminal.place
        if replied_to := self._latest_from_another(place) or self._latest(place, lambda _: True):
            self._write(self._user, words, replied_to=replied_to)
        else:
            self._terminal.note("there is no message to reply to")

    def _edit(self, words: str) -> None:
        place = self._terminal.place
        if not (message := self._latest(place, lambda sender: sender == self._user.id)):
            self._terminal.note("you have no message to edit")
            return
        message = replace(message, text=Text(words))
        self._terminal.messages[message.id] = TerminalMessage(place, message)
        self._deliver(message, edited=True)

    def _type(self, words: str) -> None:
        async def answer(results: Sequence[InlineResult], _: str | None) -> None:
            for result in results:
                print(f"{result.title}: {printable(result.text)}", flush=True)

        self._bot.receive(InlineQuery(self._user, words, answer))

    def _press(self, choice: str) -> None:
        terminal = self._terminal
        shown = next((s for s in reversed(terminal.messages.values()) if s.buttons), None)
        chosen = [
            button
            for number, button in enumerate(shown.buttons if shown else (), 1)
            if (
                choice == str(number)
                if choice.isdigit()
                else choice.lower() in button.label.lower()
            )
        ]
        if not shown or not chosen:
            terminal.note("there is no such button")
            return

        async def notify(reply: Reply) -> None:
            terminal.note(printable(reply.text.plain))

        self._bot.receive(
            CallbackQuery(
                place=shown.place,
                sender=self._user,
                data=chosen[0].data,
                notify=notify,
                replace=partial(terminal.edit, shown.place, shown.message.id),
            )
        )

    def _deliver(self, message: ChatMessage, **details: Any) -> None:
        names = regex.findall(r"@\w+", message.text.plain)
        self._bot.receive(
            IncomingMessage(
                message.id,
                message.sender,
                message.text,
                message.attached,
                place=self._terminal.place,
                time=time(),
                mentions={name: named_user(name) for name in names},
                **details,
            )
        )

    def _latest_from_another(self, place: Place) -> ChatMessage | None:
        return self._latest(place, lambda user: user not in (self._user.id, self._terminal.me.id))

    def _latest(self, place: Place, is_from: Callable[[int], bool]) -> ChatMessage | None:
        here = (s.message for s in reversed(self._terminal.messages.values()) if s.place == place)
        return next((message for message in here if is_from(message.sender.id)), None)


def _lines(prompt: Callable[[], str]) -> Iterator[str]:
    if isinstance(sys.stdin, TextIOWrapper):
        sys.stdin.reconfigure(encoding="utf-8", errors="replace")
    if interactive := sys.stdin.isatty():
        # Importing it is what gives `input` its line editing and history.
        with suppress(ImportError):
            import readline  # noqa: F401
        print(GUIDE)
    with suppress(EOFError, KeyboardInterrupt):
        while (line := input(prompt() if interactive else "").strip()) != ":quit":
            if line:
                yield line
