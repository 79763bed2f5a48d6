"""The operator's view, across every chat and platform, of what can be trained on."""

import json
import sqlite3
from collections.abc import Sequence

from nivaradi.bot.chat.store.cases import Mark
from nivaradi.bot.chat.store.database import scrub

_CHOSEN = "id IN (SELECT value FROM json_each(?))"


def pairs(database: sqlite3.Connection, approved: bool) -> dict[int, tuple[str, str]]:
    query = "SELECT id, romanized, translated FROM pairs WHERE approved = ? ORDER BY id"
    return {row[0]: (row[1], row[2]) for row in database.execute(query, [approved])}


def approve(database: sqlite3.Connection, numbers: Sequence[int]) -> None:
    with database:
        database.execute(f"UPDATE pairs SET approved = 1 WHERE {_CHOSEN}", [json.dumps(numbers)])


def reject(database: sqlite3.Connection, numbers: Sequence[int]) -> None:
    with database:
        database.execute(f"DELETE FROM pairs WHERE {_CHOSEN}", [json.dumps(numbers)])
    scrub(database)


def marks(database: sqlite3.Connection, kind: Mark) -> dict[str, bool]:
    """Each marked text, and whether it is of this kind. Of two marks, the later case's stands."""
    query = "SELECT text, mark FROM cases WHERE mark IN (?, ?) AND text NOTNULL ORDER BY id"
    return {text: mark == kind for text, mark in database.execute(query, [kind, Mark.WRONG])}
