"""Trains and scores the LSTM rows of docs/papers.md.

    python -m ops.recipes.lstm DATA OUT [paper|everyday]...

Run it again to resume. A finished model is kept, so give other sizes another OUT.
"""

import json
import re
import time
from collections.abc import Iterable, Sequence
from contextlib import chdir, redirect_stdout
from enum import StrEnum
from functools import partial
from pathlib import Path
from random import Random
from typing import Annotated, Any

import typer

from nivaradi.bot.cli.common import print_scores
from nivaradi.bot.files import read_records
from nivaradi.models.folder import MANIFEST
from nivaradi.models.lstm.model import CURVES
from nivaradi.models.lstm.settings import Architecture
from nivaradi.models.romanize import TypingStyle, romanize
from nivaradi.plugins.lstm.train import train_lstm
from nivaradi.plugins.translate.evaluation import evaluate_translation
from ops.recipes.inputs import WRITTEN_CHAT, check_inputs

PAPER_PAIRS = 5000
PAPER_SAMPLE = 100
LENGTHS = range(3, 21)  # in words, as in the code-mixed set
ROWS = {
    architecture + "-normalized" * normalized: (architecture, normalized)
    for architecture in Architecture
    for normalized in (True, False)
}
"""The six rows of the paper's Table V, its own model first."""
EVERYDAY_EPOCHS = {"teacher-forcing-normalized": 6, "attention-normalized": 10}
"""For the paper's model, whose dev loss stops falling sooner, and the best of the six."""
INPUTS = (
    "sinhala/code-mixed/*",
    "sinhala/everyday/students-*",
    "sinhala/pairs/banking.tsv.xz",
    "english/spelling/birkbeck.tsv",
    "english/spelling/slang.tsv",
)
_TYPED_OR_TRANSLATED = re.compile(r"\{(.*?)\|(.*?)\}")


class LstmExperiment(StrEnum):
    PAPER = "paper"
    EVERYDAY = "everyday"


def pairs_in(path: Path, target: str) -> list[list[str]]:
    return [row.cells for row in read_records(path, ["romanized", target])]


def write_pairs(path: Path, pairs: Iterable[Sequence[str]]) -> None:
    rows = [("romanized", "translated"), *pairs]
    path.write_text("".join("\t".join(row) + "\n" for row in rows), "utf-8")


def paper_corpus(sinhala: Path, size: int, random: Random) -> list[list[str]]:
    """Banking queries fill it up: they are the only other pairs that are code-mixed."""
    pairs = pairs_in(sinhala / "code-mixed/train.tsv", "translated")[:size]
    banking = pairs_in(sinhala / "pairs/banking.tsv.xz", "sinhala")
    trainer = [pair for pair in banking if len(pair[0].split()) in LENGTHS]
    return pairs + random.sample(trainer, min(size - len(pairs), len(trainer)))


def everyday_corpus(sinhala: Path, random: Random) -> list[list[str]]:
    """Real pairs, and model-written chat with each line romanized by a random typist's habits."""
    pairs = pairs_in(sinhala / "code-mixed/train.tsv", "translated")
    pairs += pairs_in(sinhala / "everyday/students-train.tsv.xz", "student")
    for _, (line,) in read_records(WRITTEN_CHAT, ["sinhala"]):
        typed = romanize(_TYPED_OR_TRANSLATED.sub(r"\1", line), TypingStyle.sample(random), random)
        pairs.append([typed, _TYPED_OR_TRANSLATED.sub(r"\2", line)])
    return pairs


def train(row: str, pairs: Path, folder: Path, dictionaries: list[Path], **options: Any) -> None:
    """As `nivaradi train lstm` does, but in this process, so that TensorFlow loads once."""
    if (folder / MANIFEST).exists():
        return
    architecture, normalized = ROWS[row]
    started = time.process_time()
    train_lstm(pairs, folder, architecture, normalized, dictionaries * normalized, **options)
    with (folder.parent / "cpu-seconds.tsv").open("a", encoding="utf-8") as times:
        print(folder.name, round(time.process_time() - started), sep="\t", file=times)


def evaluate(pairs: Path, models: Iterable[str], report: Path) -> None:
    """Compare the models beside `report` with the first, keep the whole report, and print BLEU."""
    with report.open("w", encoding="utf-8") as file, redirect_stdout(file), chdir(report.parent):
        evaluate_translation(pairs, models=list(models), as_json=True)
    rows = json.loads(report.read_bytes())["models"]
    print(f"BLEU in {report.name}")
    print_scores({row["model"]: row["scores"]["bleu"]["value"] for row in rows})


def plot_curves(out: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 3), layout="constrained")
    titles = {"loss": "Training loss", "dev_loss": "Dev loss", "dev_accuracy": "Dev accuracy, %"}
    for axes, (column, title) in zip(figure.subplots(1, 3), titles.items(), strict=True):
        for name, (architecture, normalized) in ROWS.items():
            rows = read_records(out / name / CURVES, ["epoch", column])
            epochs, values = zip(*(map(float, row.cells) for row in rows), strict=True)
            style = f"C{list(Architecture).index(architecture)}{'-' if normalized else '--'}"
            axes.plot(epochs, values, style, label=name, linewidth=1.2)
        axes.set(title=title, xlabel="Epoch")
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(handles=figure.axes[0].lines, loc="outside lower center", ncols=3, frameon=False)
    figure.savefig(out / "lstm-curves.png", dpi=100)


def main(
    data: Path,
    out: Path,
    experiments: Annotated[list[LstmExperiment] | None, typer.Argument()] = None,
    pairs: Annotated[int, typer.Option(help="In the corpus of the paper's size.")] = PAPER_PAIRS,
    size: Annotated[int, typer.Option(help="Of the embeddings and the LSTMs.")] = 128,
    epochs: Annotated[int, typer.Option(help="Over the corpus of the paper's size.")] = 15,
    everyday_vocabulary: int = 8000,
    seed: int = 0,
) -> None:
    check_inputs(data, *INPUTS)
    out.mkdir(parents=True, exist_ok=True)
    out, sinhala, spelling = out.resolve(), data.resolve() / "sinhala", data / "english/spelling"
    dev, test = sinhala / "code-mixed/dev.tsv", sinhala / "code-mixed/test.tsv"
    dictionaries = [spelling / "birkbeck.tsv", spelling / "slang.tsv"]
    fit = partial(train, dictionaries=dictionaries, dev=dev, size=size, seed=seed)
    chosen = experiments or list(LstmExperiment)

    if LstmExperiment.PAPER in chosen:
        corpus = paper_corpus(sinhala, pairs, Random(seed))
        write_pairs(out / "corpus.tsv", corpus)
        for row in ROWS:
            fit(row, out / "corpus.tsv", out / row, epochs=epochs, batch_size=64)
        plot_curves(out)
        evaluate(dev, ROWS, out / "dev.json")
        evaluate(test, ROWS, out / "test.json")
        for name in (name for name, (_, normalized) in ROWS.items() if not normalized):
            evaluate(test, [name, f"{name}-normalized"], out / f"normalization-{name}.json")
        # The paper draws its sentences from the corpus, most of which it trained on.
        write_pairs(out / "sample.tsv", Random(seed).sample(corpus, min(PAPER_SAMPLE, len(corpus))))
        evaluate(out / "sample.tsv", ROWS, out / "sample.json")

    if LstmExperiment.EVERYDAY in chosen:
        write_pairs(out / "everyday.tsv", everyday_corpus(sinhala, Random(seed)))
        options = {"vocabulary": everyday_vocabulary, "batch_size": 128}
        for row, passes in EVERYDAY_EPOCHS.items():
            fit(row, out / "everyday.tsv", out / f"everyday-{row}", epochs=passes, **options)
        # The shipped converter is tuned on the other half.
        students = pairs_in(sinhala / "everyday/students-dev.tsv", "translated")[1::2]
        write_pairs(out / "students.tsv", students)
        models = [*(f"everyday-{row}" for row in EVERYDAY_EPOCHS), "shipped"]
        evaluate(test, models, out / "everyday-comments.json")
        evaluate(out / "students.tsv", models, out / "everyday-students.json")


if __name__ == "__main__":
    typer.run(main)
