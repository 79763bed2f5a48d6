"""The moderation log. A case is one incident, with the strike, mute or ban that it gave.

A report is a case with no parent, together with the cases under it.
"""

import json
from collections.abc import Sequence
from enum import StrEnum
from time import time
from typing import Any, NamedTuple

import msgspec
from cachetools import TTLCache
from msgspec import Struct, field

from nivaradi.bot.chat.platform import Place
from nivaradi.bot.chat.preferences import MINUTE
from nivaradi.bot.chat.similarity import comparable, digest
from nivaradi.bot.chat.store.chats import THIS_CHAT
from nivaradi.bot.chat.store.database import Database, Repository

LIVE = "(max(strike_until, muted_until, locked_until) > :now OR banned)"
MARKS_TEXT = "mark NOTNULL AND rule != 'name'"
"""The cases whose mark is about their text. That of the name rule is about the sender's name."""

NOBODY = 0
"""The `user` of a case about a whole raid, or about a sender whom the platform hides."""

# What became of an action, unless it was a `Refusal`.
PENDING, DONE, UNDONE = "pending", "done", "undone"
REMOVED = "removed"
"""A ban that only removed the member, because the platform keeps no bans in that chat."""

_MOST_VERDICTS = 500


class Mark(StrEnum):
    """An admin's verdict on a case."""

    WRONG = "wrong"
    ABUSE = "abuse"
    SPAM = "spam"


class Case(Struct, frozen=True, kw_only=True):
    """One row of `cases`. The SQL scripts beside this file describe its columns."""

    id: int = 0
    parent: int | None = None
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
    counts_towards_ban: bool = True
    muted_until: float = 0
    banned: bool = False
    banned_until: float = 0
    locked_until: float = 0
    actor: int | None = None
    name: str | None = None
    actor_name: str | None = None
    text: str | None = None
    reason: str | None = None
    mark: Mark | None = None
    digest: str | None = None

    @classmethod
    def at(cls, place: Place, **columns: Any) -> "Case":
        return cls(chat=place.chat, channel=place.channel, thread=place.thread, **columns)

    @property
    def place(self) -> Place:
        return Place(self.chat, self.channel, self.thread)

    @property
    def report_id(self) -> int:
        return self.parent or self.id


class MarkedText(NamedTuple):
    """A marked case, prepared for comparing with new messages."""

    case: Case
    letters: str
    """Empty once the text has been erased."""
    digest: str


class CaseFilter(NamedTuple):
    rule: str | None = None
    user: int | None = None
    unhandled: bool = False
    """Only reports that nothing has been done about."""


class Cases(Repository):
    def __init__(self, database: Database, platform: str) -> None:
        super().__init__(database, platform)
        self._marked: TTLCache[int, list[MarkedText]] = TTLCache(500, 10 * MINUTE)

    def open(self, case: Case) -> Case:
        row = msgspec.to_builtins(case) | {"id": None, "outcomes": json.dumps(case.outcomes)}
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
        if "mark" in columns:
            self._marked.pop(case.chat, None)

    def get(self, chat: int, number: int) -> Case | None:
        return next(iter(self._select(chat, "id = :id", id=number)), None)

    def reread(self, case: Case) -> Case:
        return self.get(case.chat, case.id) or case

    def with_children(self, case: Case) -> list[Case]:
        """The case as it now stands, and then those under it, oldest first."""
        rows = self._read("SELECT * FROM cases WHERE parent = :id ORDER BY id", id=case.id)
        return [self.reread(case), *map(_case, rows)]

    def about(self, chat: int, message: int) -> list[Case]:
        return self._select(chat, "message = :message", message=message)

    def of(self, chat: int, user: int, rule: str) -> list[Case]:
        return self._select(chat, "user = :user AND rule = :rule", user=user, rule=rule)

    def live(self, chat: int, user: int) -> list[Case]:
        return self._select(chat, f"user = :user AND {LIVE}", user=user)

    def strikes(self, chat: int, user: int) -> list[Case]:
        return [case for case in self.live(chat, user) if case.strike_until > time()]

    def lockdown(self, chat: int) -> Case | None:
        """The report whose lockdown is in force."""
        return next(iter(self._select(chat, "locked_until > 0 AND locked_until > :now")), None)

    def last(self, chat: int, rule: str, start: float) -> Case | None:
        """The newest case of the rule, if it was opened after `start`."""
        cases = self._select(chat, "rule = :rule", 1, rule=rule)
        return cases[0] if cases and cases[0].time > start else None

    def reports(self, chat: int, wanted: CaseFilter, count: int, skip: int) -> Sequence[Case]:
        """Newest first. A member's own cases are listed even if they are under another."""
        conditions = ["user = :user" if wanted.user else "parent ISNULL"]
        if wanted.rule:
            conditions.append("rule = :rule")
        if wanted.unhandled:
            conditions.append(
                "mark ISNULL AND outcomes = '{}' AND locked_until = 0"
                " AND (actor ISNULL OR rule = 'report') AND NOT EXISTS (SELECT 1 FROM cases child"
                " WHERE child.parent = cases.id AND child.outcomes != '{}')"
            )
        return self._select(chat, " AND ".join(conditions), count, skip, **wanted._asdict())

    def marked(self, chat: int) -> list[MarkedText]:
        """Newest first."""
        if (marked := self._marked.get(chat)) is None:
            where = f"{MARKS_TEXT} AND coalesce(text, digest) NOTNULL"
            marked = self._marked[chat] = [
                MarkedText(case, letters, case.digest or digest(letters))
                for case in self._select(chat, where, _MOST_VERDICTS)
                for letters in [comparable(case.text or "")]
            ]
        return marked

    def expired_bans(self) -> list[Case]:
        """In every chat."""
        where = "platform = :platform AND banned AND banned_until BETWEEN 1 AND :now"
        return [_case(row) for row in self._read(f"SELECT * FROM cases WHERE {where}")]

    def drop_cache(self) -> None:
        self._marked.clear()

    def _select(
        self, chat: int, where: str, count: int = -1, skip: int = 0, **values: Any
    ) -> list[Case]:
        query = f"SELECT * FROM cases WHERE {THIS_CHAT} AND {where} ORDER BY id DESC"
        rows = self._read(
            f"{query} LIMIT :count OFFSET :skip", chat=chat, count=count, skip=skip, **values
        )
        return [_case(row) for row in rows]


def _case(row: Any) -> Case:
    return msgspec.convert({**row, "outcomes": json.loads(row["outcomes"])}, Case, strict=False)
