"""Each chat's preferences, lists and opt-ins."""

from typing import Any, NamedTuple

import msgspec
from cachetools import LRUCache

from nivaradi.bot.chat.preferences import ListName, Preferences
from nivaradi.bot.chat.store.database import Database, Repository

THIS_CHAT = "platform = :platform AND chat = :chat"


class ListEntry(NamedTuple):
    id: int
    words: str
    meaning: str | None


class Chats(Repository):
    def __init__(self, database: Database, platform: str, defaults: Preferences) -> None:
        super().__init__(database, platform)
        self._defaults = msgspec.to_builtins(defaults)
        # Every message needs these, and only this object writes them.
        self._preferences: LRUCache[int, Preferences] = LRUCache(5_000)
        self._lists: LRUCache[int, dict[ListName, list[ListEntry]]] = LRUCache(500)

    def preferences(self, chat: int) -> Preferences:
        if chat not in self._preferences:
            values = self._defaults | self._changes(chat)
            self._preferences[chat] = msgspec.convert(values, Preferences)
        return self._preferences[chat]

    def change(self, chat: int, **changes: Any) -> None:
        merged = msgspec.json.encode(self._changes(chat) | changes).decode()
        self._write("REPLACE INTO chats VALUES (:platform, :chat, :json)", chat=chat, json=merged)
        self._preferences.pop(chat, None)

    def lists(self, chat: int) -> dict[ListName, list[ListEntry]]:
        if not (lists := self._lists.get(chat)):
            lists = {name: [] for name in ListName}
            query = f"SELECT list, id, words, meaning FROM entries WHERE {THIS_CHAT} ORDER BY words"
            for name, *entry in self._read(query, chat=chat):
                lists[name].append(ListEntry(*entry))
            self._lists[chat] = lists
        return lists

    def lists_revision(self, chat: int) -> int:
        """A number that changes whenever the chat's lists do. Ids are never used again."""
        return hash(tuple(entry.id for entries in self.lists(chat).values() for entry in entries))

    def groups(self, count: int) -> list[int]:
        """Some of the chats that have a title, which private ones lack."""
        where = "platform = :platform AND json_extract(preferences, '$.title') NOTNULL"
        rows = self._read(f"SELECT chat FROM chats WHERE {where} LIMIT :count", count=count)
        return [chat for (chat,) in rows]

    def add_entry(
        self,
        chat: int,
        name: ListName,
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
        self._lists.pop(chat, None)

    def remove_entry(self, chat: int, entry: int) -> None:
        self._write(f"DELETE FROM entries WHERE {THIS_CHAT} AND id = :id", chat=chat, id=entry)
        self._lists.pop(chat, None)

    def is_opted_in(self, chat: int, user: int) -> bool:
        query = f"SELECT 1 FROM opt_ins WHERE {THIS_CHAT} AND user = :user"
        return bool(self._read(query, chat=chat, user=user))

    def set_opted_in(self, chat: int, user: int, wanted: bool) -> None:
        add = "REPLACE INTO opt_ins VALUES (:platform, :chat, :user)"
        remove = f"DELETE FROM opt_ins WHERE {THIS_CHAT} AND user = :user"
        self._write(add if wanted else remove, chat=chat, user=user)

    def drop_cache(self) -> None:
        self._preferences.clear()
        self._lists.clear()

    def _changes(self, chat: int) -> dict[str, Any]:
        rows = self._read(f"SELECT preferences FROM chats WHERE {THIS_CHAT}", chat=chat)
        return msgspec.json.decode(rows[0][0], type=dict[str, Any]) if rows else {}
