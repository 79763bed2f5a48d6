"""Scores and times the detectors: python ops/benchmarks/detection.py DATA [quality|speed]"""

import subprocess
import sys
import tempfile
from collections import Counter
from itertools import islice
from pathlib import Path
from random import Random

from nivaradi.bot.config import load_settings
from nivaradi.bot.files import read_lines, read_records
from nivaradi.bot.runner import Runner
from nivaradi.models.romanize import Habit, romanize
from nivaradi.processors import Message

CHAT = Path(__file__).parents[1] / "recipes/moderation/abuse-test.tsv"
COMMENTS = 5000
BATCH = 100


def evaluate(title: str, *arguments: object) -> None:
    print(f"\n{title}", flush=True)
    command = [sys.executable, "-P", "-m", "nivaradi.bot", "evaluate", "moderation"]
    subprocess.run([*command, *map(str, arguments)], check=True)


def quality(data: Path) -> None:
    folder, random = data / "moderation", Random(1)
    evaluate("SOLD", folder / "sold-test.tsv")
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".tsv") as file:
        print("text\tlabel", file=file)
        for _, (text, label) in read_records(folder / "sold-test.tsv", ["text", "label"]):
            print(
                romanize(text, Habit.draw(random), random), label, sep="\t", file=file, flush=True
            )
        evaluate("SOLD, romanized by rule", file.name)
    evaluate("Romanized comments", folder / "romanized-test.tsv", "--by", "source")
    evaluate("English tweets", folder / "english-test.tsv")
    evaluate("Model-labelled chat", CHAT)
    evaluate("HateCheck", folder / "hatecheck.tsv", "--by", "functionality")
    evaluate("Spam", folder / "spam-test.tsv", "--kind", "spam")


def speed(data: Path) -> None:
    """Each stage's time in `fix`, on distinct real comments."""
    runner = Runner(load_settings())
    runner.warm_up()
    lines = dict.fromkeys(read_lines(data / "sinhala/romanized/comments.txt.xz"))
    messages = (Message(line) for line in islice(reversed(lines), COMMENTS))
    seconds: Counter[str] = Counter()
    while batch := list(islice(messages, BATCH)):
        runner.run(batch)
        seconds.update(runner.take_statistics().stage_seconds)
    for stage, total in seconds.items():
        print(f"{stage:<10} {total / COMMENTS * 1e6:6.0f} µs a comment")
    moderation = seconds.pop("moderate")
    print(f"Moderation adds {moderation / seconds.total():.0%}")


if __name__ == "__main__":
    for part in (quality, speed):
        if sys.argv[2:] in ([], [part.__name__]):
            part(Path(sys.argv[1]))
