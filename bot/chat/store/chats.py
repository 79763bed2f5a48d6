"""Each chat's preferences, lists and opt-ins."""

import sqlite3
from typing import Any, NamedTuple

import msgspec

from nivaradi.bot.chat.limits import Expiring
from nivaradi.bot.chat.preferences import HOUR, Preferences, WordList
from nivaradi.bot.chat.store.database import Table

THIS_CHAT = "platform = :platform AND chat = :chat"


class Entry(NamedTuple):
    id: int
    words: str
    meaning: str | None


class Chats(Table):
    def __init__(self, database: sqlite3.Connection, platform: str, defaults: Preferences) -> None:
        super().__init__(database, platform)
        self._defaults = msgspec.to_builtins(defaults)
        # Every message needs these, and only this object writes them.
        self._preferences: Expiring[Preferences] = Expiring(HOUR, 5_000)
        self._lists: Expiring[dict[WordList, list[Entry]]] = Expiring(HOUR, 500)

    def preferences(self, chat: int) -> Preferences:
        return self._preferences.get(chat) or self._preferences.set(
            chat, msgspec.convert(self._defaults | self._changes(chat), Preferences)
        )

    def change(self, chat: int, **changes: Any) -> None:
        merged = msgspec.json.encode(self._changes(chat) | changes).decode()
        self._write("REPLACE INTO chats VALUES (:platform, :chat, :json)", chat=chat, json=merged)
        self._preferences.discard(chat)

    def lists(self, chat: int) -> dict[WordList, list[Entry]]:
        if not (lists := self._lists.get(chat)):
            lists = self._lists.set(chat, {name: [] for name in WordList})
            query = f"SELECT list, id, words, meaning FROM entries WHERE {THIS_CHAT} ORDER BY words"
            for name, *entry in self._run(query, chat=chat):
                lists[name].append(Entry(*entry))
        return lists

    def add_entry(
        self,
        chat: int,
        name: WordList,
        words: str,
        meaning: str | None = None,
        teacher: int | None = None,
        author: int | None = None,
    ) -> None:
        self._write(
            "REPLACE INTO entries VALUES"
            " (NULL, :platform, :chat, :name, :words, :meaning, :teacher, :author)",
            chat=chat,
            name=name,
            words=words,
            meaning=meaning,
            teacher=teacher,
            author=author,
        )
        self._lists.discard(chat)

    def remove_entry(self, chat: int, entry: int) -> None:
        self._write(f"DELETE FROM entries WHERE {THIS_CHAT} AND id = :id", chat=chat, id=entry)
        self._lists.discard(chat)

    def is_opted_in(self, chat: int, user: int) -> bool:
        query = f"SELECT 1 FROM opt_ins WHERE {THIS_CHAT} AND user = :user"
        return bool(self._run(query, chat=chat, user=user).fetchone())

    def set_opted_in(self, chat: int, user: int, wanted: bool) -> None:
        add = "REPLACE INTO opt_ins VALUES (:platform, :chat, :user)"
        remove = f"DELETE FROM opt_ins WHERE {THIS_CHAT} AND user = :user"
        self._write(add if wanted else remove, chat=chat, user=user)

    def drop_cache(self) -> None:
        self._preferences.discard_where(lambda _: True)
        self._lists.discard_where(lambda _: True)

    def _changes(self, chat: int) -> dict[str, Any]:
        row = self._run(f"SELECT preferences FROM chats WHERE {THIS_CHAT}", chat=chat).fetchone()
        return msgspec.json.decode(row[0], type=dict[str, Any]) if row else {}
