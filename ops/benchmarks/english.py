"""Runs Nivaradi, LanguageTool and Harper side by side: quality, throughput, latency and memory.

    python -m ops.benchmarks.english DATA [--jars FOLDER] [--harper PYTHON] [--speed]

FOLDER has LanguageTool's jars:
    mvn -f ops/benchmarks/languagetool/pom.xml dependency:copy-dependencies -DoutputDirectory=FOLDER
PYTHON is an interpreter that has harper-py. A peer runs if its option is given.

Each system is a process that reads and writes lines, and uses every core. It gets ordinary text,
since rule-based checkers take the spaces in benchmark tokens for errors. It warms up on CoNLL-13
and on other everyday sentences. Speed is then timed on JFLEG test among 3,000 everyday sentences.
"""

import argparse
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from difflib import SequenceMatcher
from itertools import islice
from pathlib import Path
from random import Random
from statistics import median
from time import perf_counter

import psutil

from nivaradi.bot.files import read_lines
from nivaradi.models.spelling.words import as_tokens, from_tokens, join, split
from nivaradi.plugins.correct.evaluation import Benchmark, read_benchmark
from ops.recipes.inputs import check_inputs

HERE = Path(__file__).parent
CHAT = HERE.parent / "recipes" / "english_data" / "chat-test.tsv"
EVERYDAY_SENTENCES = 3000


class System:
    def __init__(self, command: list[str]) -> None:
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
        )

    def correct(self, lines: list[str]) -> tuple[list[str], float]:
        """The corrected lines, and the seconds that they took."""
        writer, reader = self.process.stdin, self.process.stdout
        assert writer
        assert reader
        started = perf_counter()
        with ThreadPoolExecutor(1) as background:
            background.submit(print, *lines, sep="\n", file=writer, flush=True)
            outputs = [reader.readline().rstrip("\n") for _ in lines]
        return outputs, perf_counter() - started

    def megabytes(self) -> float:
        """Proportional set size, which counts a page that processes share once."""
        parent = psutil.Process(self.process.pid)
        return sum(p.memory_full_info().pss for p in (parent, *parent.children(True))) / 1e6


def as_text(benchmark: Benchmark) -> list[str]:
    lines = (join(from_tokens(source.split())) for source in benchmark.sources)
    # Close up quotations and brackets: `" so "` is `"so"`.
    return [_close_quotes(line).replace("( ", "(") for line in lines]


def _close_quotes(line: str) -> str:
    parts = line.split('"')
    return '"'.join(part.strip() if at % 2 else part for at, part in enumerate(parts))


def in_tokens(benchmark: Benchmark, outputs: list[str]) -> list[str]:
    """Where our tokens differ from the benchmark's, go back to the benchmark's."""
    lines = []
    for source, given, output in zip(benchmark.sources, as_text(benchmark), outputs, strict=True):
        theirs, ours = source.split(), as_tokens(split(given))
        line = f" {' '.join(as_tokens(split(output)))} "
        for tag, a, b, c, d in SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes():
            if tag == "replace":
                line = line.replace(f" {' '.join(ours[a:b])} ", f" {' '.join(theirs[c:d])} ", 1)
        lines.append(line.strip())
    return lines


def read_jfleg(data: Path) -> Benchmark:
    references = sorted(data.glob("benchmarks/jfleg-test.ref*"))
    return read_benchmark(data / "benchmarks" / "jfleg-test.src", references)


def speed(system: System, data: Path) -> dict[str, float]:
    everyday = [*islice(read_lines(data / "text" / "everyday.txt.xz"), 2 * EVERYDAY_SENTENCES)]
    mix = [*as_text(read_jfleg(data)), *everyday[:EVERYDAY_SENTENCES]]
    Random(0).shuffle(mix)
    system.correct(as_text(read_benchmark(data / "benchmarks" / "conll13.m2", [])))
    system.correct(everyday[EVERYDAY_SENTENCES:])
    _, seconds = system.correct(mix)
    waits = [system.correct([message])[1] for message in read_benchmark(CHAT, []).sources]
    return {
        "sentences_a_second": len(mix) / seconds,
        "median_chat_ms": 1000 * median(waits),
        "megabytes": system.megabytes(),
    }


def quality(system: System, data: Path) -> dict[str, float]:
    conll, jfleg = read_benchmark(data / "benchmarks" / "conll14.m2", []), read_jfleg(data)
    chat = read_benchmark(CHAT, [])
    on_conll, on_jfleg = (
        benchmark.scores(in_tokens(benchmark, system.correct(as_text(benchmark))[0]))
        for benchmark in (conll, jfleg)
    )
    on_chat = chat.scores(system.correct(chat.sources)[0])
    return {
        **{name: on_conll[name] for name in ("precision", "recall", "f0.5")},
        "gleu": on_jfleg["gleu"],
        **{name: on_chat[name] for name in ("correct_changed", "faulty_made_right")},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--jars")
    parser.add_argument("--harper")
    parser.add_argument("--speed", action="store_true", help="Do not score the corrections.")
    options = parser.parse_args()
    inputs = ("benchmarks/conll1?.m2", "benchmarks/jfleg-test.*", "text/everyday.txt.xz")
    check_inputs(options.data, *(f"english/{name}" for name in inputs))
    commands = {"nivaradi": [sys.executable, "-P", "-m", "nivaradi.bot", "correct"]}
    if options.jars:
        peer = str(HERE / "languagetool" / "Peer.java")
        commands["languagetool"] = ["java", "-cp", f"{options.jars}/*", peer]
    if options.harper:
        commands["harper"] = [options.harper, str(HERE / "harper_peer.py")]
    for name, command in commands.items():
        system = System(command)
        with system.process:
            figures = speed(system, options.data / "english")
            if not options.speed:
                figures |= quality(system, options.data / "english")
            system.process.communicate()
        print(name, json.dumps({k: round(v, 1) for k, v in figures.items()}), flush=True)


if __name__ == "__main__":
    main()
