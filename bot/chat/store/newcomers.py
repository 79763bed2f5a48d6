"""Stores new members' join times, join-check status and counts of messages that passed."""

from typing import NamedTuple

from nivaradi.bot.chat.store.chats import THIS_CHAT
from nivaradi.bot.chat.store.database import Repository

_THIS_MEMBER = f"{THIS_CHAT} AND user = :user"


class Newcomer(NamedTuple):
    user: int
    joined: float
    messages: int = 0
    """How many of their first messages have passed."""
    unverified: bool = False
    """They have yet to press the join check's button."""


class Newcomers(Repository):
    def add(self, chat: int, newcomer: Newcomer) -> None:
        self._write(
            "REPLACE INTO newcomers VALUES"
            " (:platform, :chat, :user, :joined, :messages, :unverified)",
            chat=chat,
            **newcomer._asdict(),
        )

    def get(self, chat: int, user: int) -> Newcomer | None:
        return next(iter(self._select(_THIS_MEMBER, chat=chat, user=user)), None)

    def since(self, chat: int, start: float) -> list[Newcomer]:
        return self._select(f"{THIS_CHAT} AND joined > :start", chat=chat, start=start)

    def count_message(self, chat: int, user: int) -> None:
        query = f"UPDATE newcomers SET messages = messages + 1 WHERE {_THIS_MEMBER}"
        self._write(query, chat=chat, user=user)

    def verify(self, chat: int, user: int) -> bool:
        """False if the member had nothing to verify."""
        query = f"UPDATE newcomers SET unverified = 0 WHERE {_THIS_MEMBER} AND unverified"
        return self._write(query, chat=chat, user=user) > 0

    def _select(self, where: str, **values: float) -> list[Newcomer]:
        query = f"SELECT user, joined, messages, unverified FROM newcomers WHERE {where}"
        return [Newcomer(*row) for row in self._read(query, **values)]
