"""Opens the SQLite file, and brings its schema up to date."""

import sqlite3
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

from nivaradi.bot.errors import NivaradiError

_APPLICATION_ID = int.from_bytes(b"NVRD")


def migrations() -> list[str]:
    """The numbered scripts beside this file. A released one is never changed."""
    scripts = {path.name: path for path in files(__package__).iterdir()}
    return [scripts[name].read_text("utf-8") for name in sorted(scripts) if name.endswith(".sql")]


def connect(path: Path | None, scripts: Sequence[str] | None = None) -> sqlite3.Connection:
    """Without a path, the database lives in memory."""
    try:
        if path and not path.exists():
            path.touch(mode=0o600)
        database = sqlite3.connect(path or ":memory:")
        try:
            _prepare(database, path, scripts or migrations())
        except BaseException:
            database.close()
            raise
    except (OSError, sqlite3.Error) as error:
        cause = getattr(error, "strerror", error)
        raise NivaradiError(
            f"Cannot open the chat database {path}: {cause}. Its place is set by chat.database."
        ) from None
    return database


def scrub(database: sqlite3.Connection) -> None:
    """Empty the write-ahead log, where erased text would otherwise linger."""
    database.execute("PRAGMA wal_checkpoint(TRUNCATE)")


class Table:
    """Queries that see one platform's rows. Each names the platform as `:platform`."""

    def __init__(self, database: sqlite3.Connection, platform: str) -> None:
        self._database = database
        self._platform = platform

    def _run(self, query: str, **values: Any) -> sqlite3.Cursor:
        return self._database.execute(query, {"platform": self._platform, **values})

    def _write(self, query: str, **values: Any) -> sqlite3.Cursor:
        with self._database:
            return self._run(query, **values)


def _prepare(database: sqlite3.Connection, path: Path | None, scripts: Sequence[str]) -> None:
    database.row_factory = sqlite3.Row
    (version,) = database.execute("PRAGMA user_version").fetchone()
    (owner,) = database.execute("PRAGMA application_id").fetchone()
    if owner != _APPLICATION_ID and database.execute("SELECT 1 FROM sqlite_master").fetchone():
        raise NivaradiError(f"{path} is another program's database. Set chat.database elsewhere.")
    if version > len(scripts):
        raise NivaradiError(
            f"{path} has schema version {version}, and this Nivaradi knows {len(scripts)}. "
            "Upgrade Nivaradi."
        )
    # A commit then survives the death of the process, without making the event loop wait for disk.
    database.executescript(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON;"
    )
    for number, script in enumerate(scripts[version:], version + 1):
        database.executescript(
            f"BEGIN IMMEDIATE; {script}; PRAGMA user_version = {number};"
            f"PRAGMA application_id = {_APPLICATION_ID}; COMMIT;"
        )
