import json
import os
import pty
import re
import signal
import subprocess
from importlib.metadata import version

import pytest

from tests.support import NIVARADI, environment, run_cli

STAGES = {"pipeline__stages": "trouble,shout"}


def start(*arguments):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = [*NIVARADI, "fix", *map(str, arguments)]
    return subprocess.Popen(command, env=environment(**STAGES), bufsize=0, **pipes)


def test_each_argument_is_a_message():
    assert run_cli("fix", "a b", "c", **STAGES).stdout == "A B\nC\n"


def test_only_lf_or_crlf_ends_a_line():
    done = run_cli("fix", stdin="\ufeffa\r\n\nb\rc\u2028d\x0c\x85e\0\nlast", **STAGES)
    assert done.stdout == "A\n\nB\rC\u2028D\x0c\x85E\0\nLAST\n"
    assert done.stderr == ""


def test_a_line_that_cannot_be_processed_comes_out_unchanged_and_is_reported():
    lines = [b"a", b"caf\xe9", b"x" * 60_000, b"!die", b"b"]
    done = run_cli("fix", stdin=b"\n".join(lines), check=False, **STAGES)
    assert done.stdout.encode(errors="surrogateescape").split() == [b"A", *lines[1:4], b"B"]
    assert done.returncode == 1
    for report in ("line 2: character 4", "line 3: the message has 60,000", "line 4: the worker"):
        assert report in done.stderr


def test_json_gives_a_result_a_line_with_its_line_number():
    done = run_cli("fix", "--json", stdin="a\nb\n", **STAGES)
    results = map(json.loads, done.stdout.splitlines())
    assert [(result["id"], result["text"]) for result in results] == [("1", "A"), ("2", "B")]


def test_the_diff_goes_beside_the_output_and_cannot_command_the_terminal():
    done = run_cli("fix", "--diff", "a \x1b[", **STAGES)
    assert (done.stdout, done.stderr) == ("A \x1b[\n", "1: [-a-]{+A+} \ufffd[\n")


def test_a_failure_is_logged_without_the_message():
    done = run_cli("fix", "!raise " + "private", check=False, **STAGES)
    assert "KeyError" in done.stderr
    assert "private" not in done.stderr


def test_a_line_is_answered_without_waiting_for_the_next():
    with start() as process:
        for word in (b"one\n", b"two\n"):
            process.stdin.write(word)
            assert process.stdout.readline() == word.upper()
        process.stdin.close()
        assert process.wait() == 0


def test_a_closed_pipe_ends_it_quietly():
    with start() as process:
        process.stdout.close()
        process.stdin.write(b"nobody reads this\n")
        assert process.stderr.read() == b""


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_ends_it_quietly_and_keeps_the_old_output(tmp_path, stop):
    (output := tmp_path / "out.txt").write_text("old")
    with start("-o", output) as process:
        process.stdin.write(b"!print started\n!sleep 600\n")
        assert process.stderr.readline() == b"started\n"
        process.send_signal(stop)
        assert process.stderr.read() == b""
        assert process.wait() == 128 + stop
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx", "out.parquet"])
def test_a_hang_up_leaves_no_rows_behind(tmp_path, monkeypatch, name):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with start("-o", tmp_path / name, "--report", tmp_path / "report.html", "--diff") as process:
        process.stdin.write(b"private words\n")
        # The diff is shown once the row has gone to the writer.
        assert b"PRIVATE" in process.stderr.readline()
        assert list(tmp_path.iterdir())
        process.send_signal(signal.SIGHUP)
        assert process.stderr.read() == b""
        assert process.wait() == 128 + signal.SIGHUP
    assert list(tmp_path.iterdir()) == []


def test_a_terminal_shows_progress_and_then_a_summary(tmp_path):
    gate, (screen, terminal) = tmp_path / "gate", pty.openpty()
    (source := tmp_path / "in.txt").write_text("a\n" * 999 + f"!wait {gate}\n")
    command = [*NIVARADI, "fix", "-i", source, "-o", tmp_path / "out.txt"]
    variables = environment(**STAGES) | {"TERM": "xterm"}
    shown = b""
    with subprocess.Popen(command, env=variables, stderr=terminal) as process:
        while not re.search(rb"[1-9]\d*/1000", shown):
            shown += os.read(screen, 4096)
        gate.touch()
        while b"1,000 messages" not in shown:
            shown += os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert process.returncode == 0


@pytest.mark.parametrize(
    ("arguments", "settings", "cause"),
    [
        (["--encoding", "hex"], {}, "no encoding named hex"),
        (["--encoding", "utf-16"], {}, "Standard input is not utf-16"),
        (["-i", "a.csv", "--sheet", "May"], {}, "a.csv is not one"),
        (["--keep-english", "--spell-english"], {}, "either --keep-english or --spell-english"),
        (["--report", "a.csv"], {}, "must end in .html"),
        (["-i", "a.html", "-o", "b.html", "--report", "b.html"], {}, "its own file"),
        (["--model", "."], {}, "cannot be opened: FileNotFoundError"),
        ([], {"pipeline__stages": "doomed"}, "died while loading"),
    ],
)
def test_a_fault_is_named_in_one_line(tmp_path, monkeypatch, arguments, settings, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "manifest.json").write_text('{"kind": "routing", "format_version": 1}')
    done = run_cli("fix", *arguments, stdin="a\nbc\n", check=False, **STAGES | settings)
    (line,) = done.stderr.splitlines()
    assert (done.returncode, done.stdout) == (1, "")
    assert cause in line


def test_a_command_loads_only_the_models_that_it_uses(monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    imports = run_cli("translate", stdin="mama yanawa\n").stderr
    assert "singlish" in imports
    assert "onnxruntime" not in imports


def test_the_version_is_that_of_the_package():
    assert run_cli("--version").stdout == f"nivaradi {version('nivaradi')}\n"


def test_help_imports_no_heavy_library(monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    imported = {line.split("|")[-1].strip() for line in run_cli("--help").stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"aiohttp", "aiokafka", "discord", "kenlm", "numpy", "pydantic"}


def test_scores_are_printed_as_utf8_in_any_locale(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    (rows := tmp_path / "rows.csv").write_text("text,label,town\nhello,0,මාතර\n")
    assert "accuracy:මාතර" in run_cli("evaluate", "moderation", rows, "--by", "town").stdout
