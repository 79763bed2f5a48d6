"""Scores and times the detectors: python -m ops.benchmarks.detection DATA [day|quality|speed]"""

import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from itertools import islice
from pathlib import Path
from random import Random

from nivaradi.bot.config import load_settings
from nivaradi.bot.files import read_lines, read_records
from nivaradi.bot.pipeline import Pipeline
from nivaradi.bot.runner import Runner
from nivaradi.processors import Message
from nivaradi.processors.flags import ABUSE, ADVERT, SPAM, Sensitivity, may_act
from ops.recipes.inputs import check_inputs
from ops.recipes.moderation_data.augmentation import chat_spelling
from ops.recipes.moderation_data.texts import students, written

CHAT = Path(__file__).parents[1] / "recipes/moderation_data/abuse-test.tsv"
DAY = "day-test"
COMMENTS = 5000
BATCH = 100


def evaluate(title: str, *arguments: object) -> None:
    print(f"\n{title}", flush=True)
    command = [sys.executable, "-P", "-m", "nivaradi.bot", "evaluate", "moderation"]
    subprocess.run([*command, *map(str, arguments)], check=True)


def quality(data: Path) -> None:
    folder, random = data / "moderation", Random(1)
    evaluate("SOLD", folder / "sold-test.tsv")
    with tempfile.TemporaryDirectory() as scratch:
        rows = read_records(folder / "sold-test.tsv", ["text", "label"])
        lines = (f"{chat_spelling(text, random)}\t{label}\n" for _, (text, label) in rows)
        romanized = Path(scratch, "romanized.tsv")
        romanized.write_text("text\tlabel\n" + "".join(lines), encoding="utf-8")
        evaluate("SOLD, romanized by rule", romanized)
    evaluate("Romanized comments", folder / "romanized-test.tsv", "--by", "source")
    evaluate("English tweets", folder / "english-test.tsv")
    evaluate("Model-labelled chat", CHAT)
    evaluate("HateCheck", folder / "hatecheck.tsv", "--by", "functionality")


def day(data: Path) -> None:
    """What is reported and acted on, in a model-written day of chat and in students' messages."""
    groups = defaultdict(list)
    for label, text in written(DAY):
        groups[label].append(text)
    pipeline = Pipeline()
    punished = (ABUSE, SPAM)
    print(f"\n{'':<34}reported" + "".join(f"{level:>8}" for level in Sensitivity))
    for title, texts, kinds in (
        ("Innocent posts and adverts", groups["ok"] + groups["advert"], punished),
        ("Students' messages", students(data, held_out=True), punished),
        ("Scams", groups["scam"], (SPAM,)),
        ("Abuse", groups["abuse"], (ABUSE,)),
        ("Adverts, as adverts", groups["advert"], (ADVERT,)),
        ("Other posts, as adverts", groups["ok"], (ADVERT,)),
    ):
        results = pipeline.process_many(texts, "moderate")
        flags = [[flag for flag in result.flags if flag.kind in kinds] for result in results]
        counts = [sum(map(bool, flags))]
        counts += [sum(any(may_act(f, level) for f in fs) for fs in flags) for level in Sensitivity]
        shares = "".join(f"{count / max(len(texts), 1):8.2%}" for count in counts)
        print(f"{title:<28}{len(texts):>6}{shares}")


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
    inputs = ("moderation/*-test.tsv", "moderation/hatecheck.tsv", "sinhala/romanized/comments*")
    check_inputs(Path(sys.argv[1]), *inputs, "sinhala/everyday/students-train.tsv.xz")
    for part in (day, quality, speed):
        if sys.argv[2:] in ([], [part.__name__]):
            part(Path(sys.argv[1]))
