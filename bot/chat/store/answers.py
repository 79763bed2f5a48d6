"""Which of the bot's messages answer which of a member's. Ids only."""

import json
from time import time
from typing import NamedTuple

from nivaradi.bot.chat.store.chats import THIS_CHAT
from nivaradi.bot.chat.store.database import Repository


class Answer(NamedTuple):
    request: int
    source: int
    """The message that held the text: the request itself, or the one that it replied to."""
    command: str
    messages: list[int]


class Answers(Repository):
    def to(self, chat: int, request: int) -> Answer | None:
        return next(iter(self._select(chat, "request = :id", request)), None)

    def about(self, chat: int, source: int) -> list[Answer]:
        """The answers to other messages, which asked about this one."""
        return self._select(chat, "source = :id AND request != :id", source)

    def save(self, chat: int, answer: Answer) -> None:
        self._write(
            "REPLACE INTO answers VALUES"
            " (:platform, :chat, :request, :source, :command, :messages, :time)",
            **answer._asdict() | {"messages": json.dumps(answer.messages)},
            chat=chat,
            time=time(),
        )

    def _select(self, chat: int, where: str, message: int) -> list[Answer]:
        query = f"SELECT request, source, command, messages FROM answers WHERE {THIS_CHAT}"
        rows = self._read(f"{query} AND {where}", chat=chat, id=message)
        return [Answer(row[0], row[1], row[2], json.loads(row[3])) for row in rows]
