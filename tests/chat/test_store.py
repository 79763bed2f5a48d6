"""The database file: its versions, its migrations and its privacy."""

import sqlite3
import stat
from contextlib import closing

import pytest

from nivaradi.bot.chat.preferences import ListName, Preferences
from nivaradi.bot.chat.settings import ChatSettings
from nivaradi.bot.chat.store import Store, expire
from nivaradi.bot.chat.store.database import connect, migrations
from nivaradi.bot.errors import NivaradiError

ADD_A_COLUMN = "ALTER TABLE pairs ADD COLUMN note TEXT"


@pytest.fixture
def path(tmp_path):
    with closing(connect(tmp_path / "chat.db")) as database:
        Store(database, "telegram", Preferences()).pairs.add(1, 1, "mama", "මම")
    return tmp_path / "chat.db"


def state(path):
    with closing(sqlite3.connect(path)) as database:
        (version,) = database.execute("PRAGMA user_version").fetchone()
        return version, database.execute("SELECT * FROM pairs").fetchall()


def test_only_its_owner_can_read_the_file(path):
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_a_migration_runs_once_and_keeps_the_data(path):
    version, (row,) = state(path)
    for _ in range(2):
        connect(path, [*migrations(), ADD_A_COLUMN]).close()
    assert state(path) == (version + 1, [(*row, None)])


def test_a_migration_that_fails_changes_nothing(path):
    before = state(path)
    with pytest.raises(NivaradiError, match="no such table"):
        connect(path, [*migrations(), f"DELETE FROM pairs; {ADD_A_COLUMN}; DROP TABLE absent"])
    assert state(path) == before


def test_a_newer_file_is_refused(path):
    connect(path, [*migrations(), ADD_A_COLUMN]).close()
    with pytest.raises(NivaradiError, match="Upgrade Nivaradi"):
        connect(path)


def test_a_file_that_is_not_ours_is_refused_and_left_alone(tmp_path):
    with closing(sqlite3.connect(tmp_path / "other.db")) as other:
        other.execute("CREATE TABLE accounts (id)")
    (tmp_path / "notes.txt").write_text("not a database, but long enough to be taken for one" * 9)
    for name, cause in {"other.db": "another program", "notes.txt": "not a database"}.items():
        before = (tmp_path / name).read_bytes()
        with pytest.raises(NivaradiError, match=cause):
            connect(tmp_path / name)
        assert (tmp_path / name).read_bytes() == before
    with pytest.raises(NivaradiError, match=r"No such file.*chat\.database"):
        connect(tmp_path / "absent" / "chat.db")


def test_the_same_ids_on_two_platforms_are_strangers(path):
    with closing(connect(path)) as database:
        telegram, discord = (Store(database, n, Preferences()) for n in ("telegram", "discord"))
        telegram.chats.change(7, language="si")
        telegram.chats.add_entry(7, ListName.BLOCKLIST, "scam")
        discord.forget(1)
        assert discord.chats.preferences(7) == Preferences()
        assert discord.chats.lists(7)[ListName.BLOCKLIST] == []
        assert telegram.pairs.waiting_from(1) == 1


def test_a_pair_expires_unless_it_was_approved(path):
    with closing(connect(path)) as database:
        Store(database, "discord", Preferences()).pairs.add(2, 2, "heta", "හෙට")
        database.execute("UPDATE pairs SET time = time - 181 * 86400, approved = teacher - 1")
        expire(database, ChatSettings())
        assert [row["romanized"] for row in database.execute("SELECT * FROM pairs")] == ["heta"]
