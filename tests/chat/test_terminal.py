"""`nivaradi chat`, and the operator's commands on the database that it leaves."""

import gzip
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from time import time
from unittest.mock import ANY

import pytest

from nivaradi.bot.chat.commands import COMMANDS
from nivaradi.bot.chat.store.database import connect
from nivaradi.bot.files import read_records
from tests.chat.world import corrupt
from tests.support import run_cli

# Each line, and something that the bot must answer it with.
TOUR = [
    ("mama gedara yanawa", "මම ගෙදර යනවා"),
    (":edit We recieved it.", "(edited)\nWe received it."),
    ("/explain", "recieved → received"),
    ("/translate heta enna", "හෙට එන්න"),
    ("/correct We recieved that.", "We received that."),
    (":inline mama enawa", "Send fixed: මම එනවා"),
    ("/start", "I turn Singlish"),
    ("/help admin", "/reports"),
    (":group", "I only record"),
    ("/block scam", "added 1"),
    ("/allow scampi", "added 1"),
    ("/blocklink bad.example", "added 1"),
    ("/allowlink good.example", "added 1"),
    ("/unlist scampi", "Removed 1"),
    ("/check s.c.a.m", "only be recorded"),
    ("/settings", "[:1 Replies here: on request]"),
    (":press moderation", "Blocked word: Record only"),
    (":3", "Record only: nothing happens"),
    (":press delete", "Blocked word: Delete"),
    ("/exempt @chamal", "exempt"),
    (":as amal", ""),
    ("/ban @admin", "Only an admin"),
    ("/teach machan = මචං", "kept"),
    ('/teach =1+1 "ela" එළ', "Write /teach"),
    ('/teach "ela" \x1b[2J = "එළ"', "kept"),
    ("/auto", "I will fix"),
    ("heta enna", "හෙට එන්න"),
    ("=is it a scam", "(a message from amal was deleted)"),
    ("/strikes", "): 1"),
    (":as bimal", ""),
    (":reply /report", "Thank you"),
    ("/teach gedara = ගෙදර", "kept"),
    ("/forget", "erased"),
    (":as admin", ""),
    ("/reports", "Blocked word"),
    (":press #1", "Message deleted. Warned."),
    (":press wrong", "restored"),
    (":press reports", "Marked: Wrong"),
    (":press #2", "Reported"),
    (":press is spam", "Marked"),
    ("/log me", "(in private)"),
    ("/warn @amal", ") is warned"),
    ("/mute @amal 2h", "Muted for 2 hours"),
    (":as amal", ""),
    ("hello", "(you are muted in the group)"),
    (":as admin", ""),
    ("/unmute @amal", "may write"),
    ("/ban @amal", "Banned"),
    ("/unban @amal", "may join"),
    ("/ban @amal 2d", "Banned for 2 days"),
    (":press recent", "Messages deleted"),
    ("/kick @bimal", "Removed"),
    (":as bimal", ""),
    ("hello", "(you are no longer in the group)"),
    (":join", ""),
    (":poll Which? | this scam | that", "(a message from bimal was deleted)"),
    (":quote a scam | look", "(a message from bimal was deleted)"),
    (":button https://bad.example/a look", "Blocked link"),
    (":name Best scam in town", ""),
    ("meet me behind the school", "Display name"),
    (":as dilan", ""),
    (":forward", "Report to the group's admins"),
    (":press report", "Reported"),
    (":group", ""),
    (":as admin", ""),
    (":reply /del", "(a message from Best scam in town was deleted)"),
    (":many 6 happy birthday", ""),
    ("/purge 2", "Messages deleted: 2."),
    (":join 12 Good news for all of you, call 0771234567 today", "Same text · members: 12"),
    (":press is spam", "Messages deleted: 12."),
    (":press lock down", "locked down for 30 minutes"),
    ("/lockdown off", "The lockdown has ended."),
    ("/reports same text", "members: 12"),
    (":99", "(there is no such button)"),
    (":private", ""),
    ("/fix :D mama enawa", "මම එනවා"),
]


@pytest.fixture(scope="module")
def tour(tmp_path_factory):
    database = tmp_path_factory.mktemp("terminal") / "chat.db"
    lines = "".join(f"{line}\r\n" for line, _ in TOUR)
    return database, run_cli("chat", "--database", database, stdin=lines)


def test_every_command_can_be_tried(tour):
    _, done = tour
    tried = {word[1:] for line, _ in TOUR for word in line.split() if word.startswith("/")}
    assert tried == COMMANDS.keys()
    cursor = 0
    for line, answer in TOUR:
        assert answer in done.stdout[cursor:], line
        cursor = done.stdout.index(answer, cursor) + len(answer)
    assert "\x1b" not in done.stdout
    assert done.stderr == ""


def test_a_pipe_gets_answers_alone_with_no_limit_and_no_file(tmp_path):
    lines = b"heta enna\n" * 40 + b"bad \xff byte\n/teach bad\xff = \xe0\xb6\x85\nheta enna"
    done = run_cli("chat", stdin=lines, chat__database=tmp_path / "chat.db")
    answers = done.stdout.splitlines()
    assert (answers[:40], len(answers), answers[-1]) == (["හෙට එන්න"] * 40, 43, "හෙට එන්න")
    assert list(tmp_path.iterdir()) == []


def test_the_operator_approves_pairs_and_exports_only_those(tour, tmp_path):
    def pairs(*arguments, **options):
        return run_cli("pairs", *arguments, chat__database=tour[0], **options)

    assert pairs("list").stdout == '1\tmachan\tමචං\n2\t"ela" \ufffd[2J\t"එළ"\n'
    assert "no pair 9" in pairs("approve", 1, 9, check=False).stderr
    pairs("approve", 2)
    pairs("export", tmp_path / "pairs.tsv")
    rows = read_records(tmp_path / "pairs.tsv", ["romanized", "translated"])
    assert [row.cells for row in rows] == [['"ela" \x1b[2J', '"එළ"']]
    pairs("reject", 1)
    assert b"machan" not in tour[0].read_bytes()


def test_marks_are_exported_as_training_rows(tour, tmp_path):
    run_cli("marks", "export", tmp_path / "spam.tsv", "--kind", "spam", "--database", tour[0])
    header, *rows = (tmp_path / "spam.tsv").read_text().splitlines()
    assert (header, rows) == ("text\tlabel", ["'=is it a scam\t0", "/strikes\t1", ANY])


def test_a_missing_database_is_named_and_not_created(tmp_path):
    done = run_cli("pairs", "list", "--database", tmp_path / "typo.db", check=False)
    assert "no chat database" in done.stderr
    assert list(tmp_path.iterdir()) == []


def test_a_corrupt_database_is_named_and_fails_the_command(tour, tmp_path):
    corrupt(copy := shutil.copy(tour[0], tmp_path / "chat.db"))
    done = run_cli("chat", "--database", copy, stdin="heta enna\n", check=False)
    listed = run_cli("pairs", "list", "--database", copy, check=False)
    assert "can't use my database" in done.stdout
    for run in (done, listed):
        assert (run.returncode, "malformed" in run.stderr) == (1, True)
        assert "Traceback" not in run.stderr


def test_a_database_that_version_0_1_0_wrote_opens_whole(tmp_path):
    """The file holds a private chat and a group with lists, rules, a strike, a mark and a ban."""
    path = tmp_path / "chat.db"
    path.write_bytes(gzip.decompress(Path(__file__).with_name("format-1.db.gz").read_bytes()))
    with closing(sqlite3.connect(path)) as old, old:
        assert old.execute("PRAGMA user_version").fetchone() == (1,)
        # Bring its times up to the present, so that nothing has expired.
        (age,) = old.execute("SELECT :now - max(time) FROM cases", {"now": time()}).fetchone()
        old.execute("UPDATE cases SET strike_until = strike_until + ? WHERE strike_until", [age])
        for table in ("cases", "pairs", "answers"):
            old.execute(f"UPDATE {table} SET time = time + ?", [age])
        tables = "entries", "opt_ins", "pairs", "answers", "cases"
        before = {table: old.execute(f"SELECT * FROM {table}").fetchall() for table in tables}
    with closing(connect(path)) as new:
        for table, rows in before.items():
            after = new.execute(f"SELECT * FROM {table}").fetchall()
            assert rows
            assert [tuple(row)[: len(rows[0])] for row in after] == rows
    script = [
        ("/settings", "English words: keep"),
        ("mama gedara yanawa", "නිවසට"),
        (":group\n/settings", "English words: translate"),
        (":as amal\nanother scam", "Message deleted. Strikes: 2."),
        (":as chamal\na scam\n:as bimal\nmy scam warning for the whole group", ""),
        (":as admin\n/reports\n:press #3\n:press undo", "Ban: undone"),
    ]
    said = run_cli("chat", "--database", path, stdin="\n".join(line for line, _ in script)).stdout
    assert [answer for _, answer in script if answer not in said] == []
    assert said.count("was deleted") == 1
