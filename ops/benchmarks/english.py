"""Runs Nivaradi, LanguageTool and Harper side by side: quality, throughput, latency and memory.

    python -m ops.benchmarks.english DATA --jars FOLDER --harper PYTHON [--only NAME]

FOLDER has LanguageTool's jars:
    mvn -f ops/benchmarks/languagetool/pom.xml dependency:copy-dependencies -DoutputDirectory=FOLDER
PYTHON is an interpreter that has harper-py.

Each system is a process that reads and writes lines, and uses every core. It gets ordinary text,
since rule-based checkers take the spaces in benchmark tokens for errors. It warms up on CoNLL-13.
"""

import argparse
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from difflib import SequenceMatcher
from pathlib import Path
from statistics import median
from time import perf_counter

import psutil

from nivaradi.models.spelling.words import as_tokens, from_tokens, join, split
from nivaradi.plugins.correct.evaluation import Benchmark, read_benchmark
from ops.recipes.inputs import check_inputs

HERE = Path(__file__).parent
CHAT = HERE.parent / "recipes" / "english_data" / "chat-test.tsv"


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


def measure(command: list[str], data: Path) -> dict[str, float]:
    conll = read_benchmark(data / "conll14.m2", [])
    jfleg = read_benchmark(data / "jfleg-test.src", sorted(data.glob("jfleg-test.ref*")))
    chat = read_benchmark(CHAT, [])
    system = System(command)
    with system.process:
        system.correct(as_text(read_benchmark(data / "conll13.m2", [])))
        essays, seconds = system.correct(as_text(conll))
        rewrites, _ = system.correct(as_text(jfleg))
        answers = [system.correct([message]) for message in chat.sources]
        megabytes = system.megabytes()
        system.process.communicate()
    on_conll = conll.scores(in_tokens(conll, essays))
    on_chat = chat.scores([lines[0] for lines, _ in answers])
    return {
        **{name: on_conll[name] for name in ("precision", "recall", "f0.5")},
        "gleu": jfleg.scores(in_tokens(jfleg, rewrites))["gleu"],
        **{name: on_chat[name] for name in ("correct_changed", "faulty_made_right")},
        "sentences_a_second": len(essays) / seconds,
        "median_chat_ms": 1000 * median(seconds for _, seconds in answers),
        "megabytes": megabytes,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--jars", required=True)
    parser.add_argument("--harper", required=True)
    parser.add_argument("--only")
    options = parser.parse_args()
    check_inputs(options.data, "english/benchmarks/conll1?.m2", "english/benchmarks/jfleg-test.*")
    commands = {
        "nivaradi": [sys.executable, "-P", "-m", "nivaradi.bot", "correct"],
        "languagetool": ["java", "-cp", f"{options.jars}/*", str(HERE / "languagetool/Peer.java")],
        "harper": [options.harper, str(HERE / "harper_peer.py")],
    }
    for name, command in commands.items():
        if options.only in (None, name):
            figures = measure(command, options.data / "english" / "benchmarks")
            print(name, json.dumps({k: round(v, 1) for k, v in figures.items()}), flush=True)


if __name__ == "__main__":
    main()
