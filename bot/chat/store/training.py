"""Training data from every chat and platform: taught pairs and marked reports."""

import json
from collections.abc import Sequence

from nivaradi.bot.chat.store.cases import MARKS_TEXT, Mark
from nivaradi.bot.chat.store.database import Database

_CHOSEN = "id IN (SELECT value FROM json_each(:ids))"


def pairs(database: Database, approved: bool) -> dict[int, tuple[str, str]]:
    query = "SELECT id, romanized, translated FROM pairs WHERE approved = :approved ORDER BY id"
    return {row[0]: (row[1], row[2]) for row in database.read(query, approved=approved)}


def approve(database: Database, numbers: Sequence[int]) -> None:
    database.write(f"UPDATE pairs SET approved = 1 WHERE {_CHOSEN}", ids=json.dumps(numbers))


def reject(database: Database, numbers: Sequence[int]) -> None:
    database.erase(f"DELETE FROM pairs WHERE {_CHOSEN}", ids=json.dumps(numbers))


def marks(database: Database, kind: Mark) -> dict[str, bool]:
    """Each marked text, and whether it is of this kind. Of two marks, the later case's stands."""
    where = f"{MARKS_TEXT} AND mark IN (:kind, :wrong) AND text NOTNULL"
    query = f"SELECT text, mark FROM cases WHERE {where} ORDER BY id"
    return {text: mark == kind for text, mark in database.read(query, kind=kind, wrong=Mark.WRONG)}
