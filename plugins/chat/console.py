"""Reads lines from the keyboard or a pipe, and turns them into the terminal platform's events."""

import asyncio
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import replace
from functools import partial
from io import TextIOWrapper
from pathlib import Path
from time import time

import regex

from nivaradi.bot.chat.bot import Bot
from nivaradi.bot.chat.platform import (
    BotAdded,
    CallbackQuery,
    ChatMessage,
    IncomingMessage,
    InlineQuery,
    InlineResult,
    Reply,
)
from nivaradi.bot.chat.settings import ChatSettings
from nivaradi.bot.chat.text import Text
from nivaradi.bot.cli.common import printable
from nivaradi.bot.engine import Engine
from nivaradi.bot.errors import NivaradiError
from nivaradi.bot.settings import Settings
from nivaradi.plugins.chat.terminal import ADMIN, GROUP, Terminal, TerminalMessage, person

GUIDE = """\
Write Singlish or English, or a command such as /help. Lines with a colon set the scene:
  :group, :private   move to the group, or to your private chat with the bot
  :as NAME           become someone else. "admin" runs the group, and any other name is a member
  :reply TEXT        reply to the last message that someone else wrote in this chat
  :edit TEXT         edit your last message
  :inline TEXT       see what the bot offers while you type
  :2, :press LABEL   press one of the buttons that were shown last
  :help, :quit"""

_DIRECTION = regex.compile(
    r":(group|private|as|reply|edit|inline|press|help|[0-9]{1,3})(?: +(.*))?"
)


def run_console(settings: Settings, database: Path | None) -> None:
    unlimited = settings.section(ChatSettings).model_copy(update={"user_rate": 10**9})
    terminal, stack = Terminal(), AsyncExitStack()
    # The loop runs only between lines, so that reading one is as plain as in any other program.
    with asyncio.Runner() as runner:
        try:
            engine = Engine(settings.changed("engine", workers=1))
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
        self._person = ADMIN
        self._greeted = False

    def prompt(self) -> str:
        return f"{self._person.name}{'' if self._terminal.place.private else ' in the group'}> "

    async def act(self, line: str) -> None:
        direction = _DIRECTION.fullmatch(line)
        name, words = (direction[1], direction[2] or "") if direction else (None, line)
        if name is None:
            self._write(words)
        elif name in ("group", "private") or (name == "as" and regex.fullmatch(r"@?\w+", words)):
            self._move(name, words)
        elif name.isdigit() or (name == "press" and words):
            self._press(words or name)
        elif name in ("reply", "edit", "inline") and words:
            {"reply": self._reply, "edit": self._edit, "inline": self._type}[name](words)
        else:
            print(GUIDE)
        await self._bot.settle()

    def _move(self, name: str, words: str) -> None:
        private = self._terminal.place.private if name == "as" else name == "private"
        self._person = person(words) if name == "as" else self._person
        self._terminal.place = self._person.private_chat if private else GROUP
        if not private and not self._greeted:
            self._greeted = True
            self._bot.receive(BotAdded(GROUP, time()))

    def _write(self, words: str, replied_to: ChatMessage | None = None) -> None:
        terminal, user = self._terminal, self._person.id
        if not terminal.place.private and user in terminal.banned:
            terminal.note("you are banned from the group")
        elif not terminal.place.private and terminal.muted_until.get(user, 0) > time():
            terminal.note("you are muted in the group")
        else:
            self._deliver(terminal.add(terminal.place, self._person, Text(words)), replied_to)

    def _reply(self, words: str) -> None:
        others = self._latest(lambda sender: sender not in (self._person, self._terminal.me))
        if replied_to := others or self._latest(lambda _: True):
            self._write(words, replied_to)
        else:
            self._terminal.note("there is no message to reply to")

    def _edit(self, words: str) -> None:
        if not (post := self._latest(lambda sender: sender == self._person)):
            self._terminal.note("you have no message to edit")
            return
        post = replace(post, text=Text(words))
        self._terminal.messages[post.id] = TerminalMessage(self._terminal.place, post)
        self._deliver(post, edited=True)

    def _type(self, words: str) -> None:
        async def answer(suggestions: Sequence[InlineResult], _: str | None) -> None:
            for suggestion in suggestions:
                print(f"{suggestion.title}: {printable(suggestion.text)}", flush=True)

        self._bot.receive(InlineQuery(self._person, words, answer))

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

        replace_page = partial(terminal.edit, shown.place, shown.post.id)
        self._bot.receive(
            CallbackQuery(
                place=shown.place,
                sender=self._person,
                data=chosen[0].data,
                notify=notify,
                replace=replace_page,
            )
        )

    def _deliver(
        self, post: ChatMessage, replied_to: ChatMessage | None = None, edited: bool = False
    ) -> None:
        self._bot.receive(
            IncomingMessage(
                post.id,
                post.sender,
                post.text,
                place=self._terminal.place,
                time=time(),
                edited=edited,
                replied_to=replied_to,
                mentions={name: person(name) for name in regex.findall(r"@\w+", post.text.plain)},
            )
        )

    def _latest(self, is_from: Callable[[object], bool]) -> ChatMessage | None:
        here = (
            s.post
            for s in reversed(self._terminal.messages.values())
            if s.place == self._terminal.place
        )
        return next((post for post in here if is_from(post.sender)), None)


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
