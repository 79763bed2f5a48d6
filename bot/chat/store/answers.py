"""Which of the bot's messages answer which of a member's. Ids only."""

import json
from time import time
from typing import NamedTuple

from nivaradi.bot.chat.store.chats import THIS_CHAT
from nivaradi.bot.chat.store.database import Table


class Answer(NamedTuple):
    request: int
    source: int
    """The message that held the text: the request itself, or the one that it replied to."""
    command: str
    messages: list[int]


class Answers(Table):
    def involving(self, chat: int, message: int) -> list[Answer]:
        select = f"SELECT request, source, command, messages FROM answers WHERE {THIS_CHAT}"
        query = f"{select} AND request = :id UNION {select} AND source = :id"
        rows = self._run(query, chat=chat, id=message)
        return [Answer(row[0], row[1], row[2], json.loads(row[3])) for row in rows]

    def save(self, chat: int, answer: Answer) -> None:
        self._write(
            "REPLACE INTO answers VALUES"
            " (:platform, :chat, :request, :source, :command, :messages, :time)",
            **answer._asdict() | {"messages": json.dumps(answer.messages)},
            chat=chat,
            time=time(),
        )
