"""The SQLite connection: opening it, migrating its schema, and reporting its faults."""

import logging
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.resources import files
from pathlib import Path
from time import time
from typing import Any

from nivaradi.bot.errors import NivaradiError

log = logging.getLogger(__name__)

_APPLICATION_ID = int.from_bytes(b"NVRD")


class StorageError(NivaradiError):
    """The database could not be read or written. The cause has been logged."""


class Database(sqlite3.Connection):
    """Queries take named values, and may use `:now` for the present time."""

    problem: str | None = None
    """The latest fault, until `check` finds none."""

    def read(self, query: str, /, **values: Any) -> list[sqlite3.Row]:
        with self._reporting("read"):
            return self.execute(query, {"now": time(), **values}).fetchall()

    def write(self, *queries: str, **values: Any) -> int:
        """Run the queries in one transaction, and return how many rows they changed."""
        with self._reporting("written"), self:
            return sum(self.execute(q, {"now": time(), **values}).rowcount for q in queries)

    def erase(self, *queries: str, **values: Any) -> int:
        """As `write`, but also empty the write-ahead log, where erased text would linger."""
        if (changed := self.write(*queries, **values)) or self.problem:
            self.write("PRAGMA wal_checkpoint(TRUNCATE)")
        return changed

    def check(self) -> None:
        """Read every page and write one, and set or clear `problem`."""
        with suppress(StorageError):
            with self._reporting("read"):
                if self.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
                    raise sqlite3.DatabaseError("database disk image is malformed")
            self.write(f"PRAGMA application_id = {_APPLICATION_ID}")
            if self.problem:
                log.info("The chat database works again")
            self.problem = None

    @contextmanager
    def _reporting(self, verb: str) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            # The text of an undecodable cell would be quoted after this.
            cause = str(error).partition(" with text ")[0]
            problem = f"The chat database cannot be {verb}: {cause}."
            if cause not in (self.problem or ""):
                log.error("%s See chat.database.", problem)
            self.problem = problem
            raise StorageError(problem) from None


class Repository:
    """Queries that see one platform's rows. Each names the platform as `:platform`."""

    def __init__(self, database: Database, platform: str) -> None:
        self._database = database
        self._platform = platform

    def _read(self, query: str, /, **values: Any) -> list[sqlite3.Row]:
        return self._database.read(query, platform=self._platform, **values)

    def _write(self, *queries: str, **values: Any) -> int:
        return self._database.write(*queries, platform=self._platform, **values)


def migrations() -> list[str]:
    """The numbered scripts beside this file. A released one is never changed."""
    scripts = {path.name: path for path in files(__package__).iterdir()}
    return [scripts[name].read_text("utf-8") for name in sorted(scripts) if name.endswith(".sql")]


def connect(path: Path | None, scripts: Sequence[str] | None = None) -> Database:
    """Without a path, the database lives in memory."""
    try:
        if path and not path.exists():
            path.touch(mode=0o600)
        database = sqlite3.connect(path or ":memory:", factory=Database)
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
