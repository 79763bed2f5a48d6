"""Each benchmark runs on a tiny input. Its figures mean nothing here, so only its rows are checked.

The peers are not installed, so the benchmarks run without them, and a peer's own script runs as
far as the import of its library.
"""

import json
import runpy
import sys
from contextlib import nullcontext
from functools import cache
from io import StringIO
from itertools import islice

import pytest

from nivaradi.bot.cli import build_app
from nivaradi.bot.files import read_records
from nivaradi.models.romanize import romanize
from ops.kafka.broker import running_broker
from ops.recipes.inputs import WRITTEN_CHAT
from tests.support import ROOT
from tests.support.tools import require_tool


@pytest.fixture(scope="module")
def messages(tmp_path_factory):
    lines = islice(read_records(WRITTEN_CHAT, ["sinhala"]), 3000)
    path = tmp_path_factory.mktemp("messages") / "messages.txt"
    path.write_text("".join(f"{romanize(line)}\n" for _, (line,) in lines), "utf-8")
    return path


@pytest.fixture(scope="module")
def shared_broker():
    """In place of `running_broker`, so that Java starts once."""
    require_tool("java")
    require_tool("mvn")
    with running_broker() as broker:
        yield lambda **_: nullcontext(broker)


@pytest.fixture
def one_stage(monkeypatch):
    """Servers start sooner without the larger models."""
    monkeypatch.setenv("NIVARADI_PIPELINE__STAGES", "route,normalize")


def test_every_script_is_run():
    tests = "".join(path.read_text("utf-8") for path in ROOT.glob("tests/ops/test_*.py"))
    scripts = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts)
        for path in ROOT.glob("ops/**/*.py")
        if path.parent.name == "benchmarks" or '"__main__"' in path.read_text("utf-8")
    }
    # The tests of Kafka run on these two.
    scripts -= {"ops.kafka.broker", "ops.kafka.chaos"}
    assert {name for name in scripts if f'"{name}"' not in tests} == set()


def test_demo(run_script):
    assert "මම ගෙදර යනවා" in run_script("ops.demo")


def test_files(run_script, messages):
    options = ["--messages=3", "--stages=route", "--formats=telegram.json"]
    assert "| telegram.json |" in run_script("ops.benchmarks.files", messages, *options)


def test_web(run_script, messages, one_stage):
    printed = run_script("ops.benchmarks.web", messages, "--count=200", BATCH=50, WORKERS=1)
    assert "memory: main process" in printed


def test_chat(run_script, messages, one_stage):
    printed = run_script("ops.benchmarks.chat", messages, "--messages=2", WARM_UP=0)
    assert printed.count("95th percentile") == 4


def test_interfaces(run_script, messages, shared_broker, monkeypatch):
    from ops.benchmarks import interfaces

    measure, names = interfaces.measure, ["engine", "library", "cli", "http", "kafka", "chat"]
    printed = run_script(
        "ops.benchmarks.interfaces",
        *(messages, "--count=5", "--stages", "--interfaces", *names),
        running_broker=shared_broker,
        measure=lambda name, interface, _, loads: measure(name, interface, "route", loads),
    )
    assert [name for name in names if f"| {interfaces.TITLES[name]} |" not in printed] == []


def test_kafka_backlog(run_script, messages, shared_broker):
    options = ["--records=100", "--stages=route"]
    assert "| 100 |" in run_script(
        "ops.kafka.backlog", messages, *options, running_broker=shared_broker
    )


# The last of these stops the broker.
@pytest.mark.parametrize(
    ("what", "row"),
    [
        ("latency", "no stages: median"),
        ("peers", "nivaradi at-least-once"),
        ("models", "of the CLI"),
    ],
)
def test_kafka(run_script, messages, shared_broker, what, row):
    assert row in run_script(
        "ops.benchmarks.kafka",
        *(what, messages, "--rounds=1", "--messages=2000"),
        running_broker=shared_broker,
        CONTENDERS=("nivaradi at-least-once",),
        NO_OP_MESSAGES=20_000,
        LATENCY_CASES={"no stages": {"pipeline__stages": "[]"}},
        WARM_UP_MESSAGES=0,
        LIGHT_MESSAGES=3,
    )


def test_english(run_script, data, tmp_path):
    (chat := tmp_path / "chat.tsv").write_text(
        "source\ttarget\nHe go home.\tHe goes home.\nHi.\t\n"
    )
    printed = run_script("ops.benchmarks.english", data, CHAT=chat, EVERYDAY_SENTENCES=5)
    assert json.loads(printed.removeprefix("nivaradi"))["faulty_made_right"] == 100


def test_english_passages(run_script, thin_out):
    thin_out("ops.benchmarks.english_passages.passages", 30)
    assert json.loads(run_script("ops.benchmarks.english_passages", "dev"))["errors_removed"] > 0


@pytest.mark.parametrize(("what", "row"), [("quality", "dakshina-test"), ("speed", "one comment")])
def test_singlish(run_script, data, what, row):
    from ops.benchmarks.singlish import translate

    # It would start the command four times.
    once = cache(lambda: translate(["mama gedara yanawa"]))
    constants = {"HELD_OUT": 10, "translate": lambda *_: once()}
    assert row in run_script("ops.benchmarks.singlish", what, data, **constants)


def test_detection(run_script, data, thin_out):
    def evaluate(title, *arguments):
        build_app()(["evaluate", "moderation", *map(str, arguments)], standalone_mode=False)

    thin_out("ops.benchmarks.detection.written", 20)
    printed = run_script("ops.benchmarks.detection", data, COMMENTS=10, evaluate=evaluate)
    assert "Students' messages" in printed
    assert "Moderation adds" in printed


@pytest.mark.parametrize(
    ("name", "arguments", "library"),
    [
        ("ops.benchmarks.harper_peer", [], "harper"),
        ("ops.benchmarks.kafka_peer", ["faststream batched", *"abcd"], "faststream"),
        ("ops.benchmarks.kafka_peer", ["quix at-least-once", *"abcd"], "quixstreams"),
        ("ops.benchmarks.singlish_peers", ["siconv"], "siconv"),
        ("ops.benchmarks.singlish_peers", ["bert"], "torch"),
        ("ops.benchmarks.web_peer", [], "fastapi"),
    ],
)
def test_a_peer_runs_until_it_needs_its_library(monkeypatch, name, arguments, library):
    monkeypatch.setitem(sys.modules, library, None)
    monkeypatch.setattr(sys, "argv", [name, *arguments])
    monkeypatch.setattr(sys, "stdin", StringIO("[]"))
    with pytest.raises(ModuleNotFoundError, match=library):
        runpy.run_module(name, run_name="__main__")
