"""The moderation log. A strike, a mute and a ban each live in the case that gave them."""

import json
from enum import StrEnum
from time import time
from typing import Any

import msgspec
from msgspec import Struct, field

from nivaradi.bot.chat.platform import Place
from nivaradi.bot.chat.store.chats import THIS_CHAT
from nivaradi.bot.chat.store.database import Repository

LIVE = "(strike_until > :now OR muted_until > :now OR banned)"

# What became of a step, unless it was a `Refusal`.
PENDING, DONE, UNDONE = "pending", "done", "undone"


class Mark(StrEnum):
    WRONG = "wrong"
    ABUSE = "abuse"
    SPAM = "spam"


class Case(Struct, frozen=True, kw_only=True):
    id: int | None = None
    chat: int
    channel: int
    thread: int
    message: int | None = None
    user: int
    rule: str
    score: float | None = None
    time: float = field(default_factory=time)
    outcomes: dict[str, str] = {}
    strike_until: float = 0
    firm: bool = True
    muted_until: float = 0
    banned: bool = False
    actor: int | None = None
    name: str | None = None
    actor_name: str | None = None
    text: str | None = None
    reason: str | None = None
    mark: Mark | None = None

    @property
    def place(self) -> Place:
        return Place(self.chat, self.channel, self.thread)


class Cases(Repository):
    def open(self, case: Case) -> Case:
        row = msgspec.to_builtins(case) | {"outcomes": json.dumps(case.outcomes)}
        columns, values = ", ".join(row), ", ".join(f":{name}" for name in row)
        self._write(f"INSERT INTO cases (platform, {columns}) VALUES (:platform, {values})", **row)
        return msgspec.structs.replace(case, id=self._read("SELECT last_insert_rowid()")[0][0])

    def update(self, case: Case, outcomes: dict[str, str] | None = None, **columns: Any) -> None:
        """Change only what is named, since the text may have been erased in the meantime."""
        changes = "".join(f", {name} = :{name}" for name in columns)
        self._write(
            f"UPDATE cases SET outcomes = json_patch(outcomes, :outcomes){changes} WHERE id = :id",
            id=case.id,
            outcomes=json.dumps(outcomes or {}),
            **columns,
        )

    def get(self, chat: int, number: int | None) -> Case | None:
        return next(iter(self._select(chat, "id = :id", id=number)), None)

    def about(self, chat: int, message: int) -> list[Case]:
        return self._select(chat, "message = :message", message=message)

    def live(self, chat: int, user: int) -> list[Case]:
        return self._select(chat, f"user = :user AND {LIVE}", user=user, now=time())

    def strikes(self, chat: int, user: int) -> list[Case]:
        return [case for case in self.live(chat, user) if case.strike_until > time()]

    def latest(self, chat: int, count: int, skip: int = 0) -> list[Case]:
        return self._select(chat, "TRUE", count, skip)

    def _select(
        self, chat: int, where: str, count: int = -1, skip: int = 0, **values: Any
    ) -> list[Case]:
        query = f"SELECT * FROM cases WHERE {THIS_CHAT} AND {where} ORDER BY id DESC"
        rows = self._read(
            f"{query} LIMIT :count OFFSET :skip", chat=chat, count=count, skip=skip, **values
        )
        return [
            msgspec.convert({**row, "outcomes": json.loads(row["outcomes"])}, Case, strict=False)
            for row in rows
        ]
