"""Scores and times `nivaradi translate`, alone or beside siconv and BERT.

    python -m ops.benchmarks.singlish quality|speed DATA [--peers PYTHON]

PYTHON is an interpreter that has siconv and, for `speed`, torch and transformers. Each system uses
all cores, and siconv is also timed as it comes, on one. The comments that are timed are
distinct, and the recipe keeps them out of training.
"""

import argparse
import json
import resource
import subprocess
import sys
from pathlib import Path
from statistics import mean, median, quantiles
from time import perf_counter

from nivaradi.bot import Pipeline
from nivaradi.bot.files import read_lines
from nivaradi.models.scores.bleu import bleu
from nivaradi.models.scores.wer import word_error_rate
from nivaradi.models.singlish.script import fold
from ops.recipes.inputs import check_inputs
from ops.recipes.singlish import HELD_OUT, rows

TRANSLATE = [sys.executable, "-P", "-m", "nivaradi.bot", "translate"]
STUDENTS = "everyday/students-dev.tsv"
"""The recipe calibrates on every other row from the first, and the rest are scored."""
# File, the column of its references, and whether English is kept.
SETS = [
    (STUDENTS, 2, True),
    (STUDENTS, 1, False),
    ("code-mixed/test.tsv", 2, True),
    ("code-mixed/test.tsv", 1, False),
    ("pairs/indonlp-test1.tsv.xz", 1, False),
    ("pairs/indonlp-test2.tsv.xz", 1, False),
    ("pairs/dakshina-test.tsv.xz", 1, False),
]
# The peers are slow enough that a sample gives their rate.
SAMPLES = {"siconv-one-core": 400, "siconv": 400, "bert": 192}


def translate(lines: list[str], *options: str) -> tuple[float, list[str]]:
    """The seconds from the start of the command to its end, and its output."""
    started = perf_counter()
    done = subprocess.run(
        [*TRANSLATE, *options], input="\n".join(lines).encode(), capture_output=True, check=True
    )
    return perf_counter() - started, done.stdout.decode().split("\n")[:-1]


def peer(python: str, name: str, lines: list[str]) -> tuple[float, list[str]]:
    command = [python, "-P", str(Path(__file__).with_name("singlish_peers.py")), name]
    seconds, outputs = json.loads(
        subprocess.check_output(command, input=json.dumps(lines).encode())
    )
    return seconds, outputs


def quality(data: Path, python: str | None) -> None:
    check_inputs(data, *(f"sinhala/{name}" for name, _, _ in SETS))
    pipeline = Pipeline()
    for name, column, keep_english in SETS:
        table = rows(data / "sinhala" / name)
        table = table[1::2] if name == STUDENTS else table
        sources, references = [row[0] for row in table], [row[column] for row in table]
        results = pipeline.process_many(sources, "translate", keep_english=keep_english)
        ours, confidence = [r.text for r in results], [r.confidence for r in results]
        right = [fold(a) == fold(b) for a, b in zip(ours, references, strict=True)]
        surest = sorted(range(len(right)), key=confidence.__getitem__)[len(right) // 2 :]
        print(
            f"{name:28} {'English kept' if keep_english else 'translated':12}",
            f"WER {word_error_rate(references, ours):5.2f}  BLEU {bleu(references, ours):5.1f}",
            f" wholly right {mean(right):.1%},",
            f"of the surest half {mean(right[i] for i in surest):.1%}",
            f" mean confidence {mean(confidence):.1%}",
            flush=True,
        )
        if python:
            # siconv takes minutes over the larger sets, so there it gets every tenth row.
            step = 10 if len(table) > 1000 else 1
            theirs = peer(python, "siconv", sources[::step])[1]
            print(
                f"{'  siconv':41} WER {word_error_rate(references[::step], theirs):5.1f}",
                f" BLEU {bleu(references[::step], theirs):5.1f}",
            )


def speed(data: Path, python: str | None) -> None:
    check_inputs(data, "sinhala/romanized/comments.txt.xz")
    comments = [*read_lines(data / "sinhala/romanized/comments.txt.xz")][-HELD_OUT:]
    comments = list(dict.fromkeys(comments))
    print(f"cold start: {median(translate(['mama gedara yanawa'])[0] for _ in range(3)):.2f} s")
    rate = len(comments) / translate(comments)[0]
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    print(
        f"nivaradi: {rate:,.0f} comments a second, start-up included; largest process {peak:.0f} MB"
    )
    for name, size in SAMPLES.items() if python else ():
        theirs = size / peer(str(python), name, comments[:size])[0]
        print(
            f"{name}: {theirs:,.1f} comments a second; nivaradi is {rate / theirs:.0f} times that"
        )

    pipeline, milliseconds = Pipeline(), []
    pipeline.process("mama gedara yanawa", "translate")
    for comment in comments[:1000]:
        started = perf_counter()
        pipeline.process(comment, "translate")
        milliseconds.append(1000 * (perf_counter() - started))
    slowest = quantiles(milliseconds, n=100)[-1]
    print(f"one comment: {median(milliseconds):.2f} ms at the median, {slowest:.1f} ms at p99")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["quality", "speed"])
    parser.add_argument("data", type=Path)
    parser.add_argument("--peers", metavar="PYTHON")
    arguments = parser.parse_args()
    {"quality": quality, "speed": speed}[arguments.what](arguments.data, arguments.peers)
