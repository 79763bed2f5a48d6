"""`nivaradi train phrase-gec`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from nivaradi.bot.cli.common import EncodingOption, OutOption, SeedOption, report_progress
from nivaradi.bot.cli.verdict import EvaluationSet, ForceOption, hold_out, judged
from nivaradi.bot.errors import NivaradiError
from nivaradi.bot.files import Format, format_of, read_lines, read_records
from nivaradi.models.folder import Source
from nivaradi.models.phrase_gec.settings import (
    MIN_COUNT,
    USABLE_LENGTHS,
    Method,
    PhraseGecSettings,
    Refinement,
    SpellingOrder,
)
from nivaradi.plugins.correct.evaluation import Benchmark, read_benchmark

if TYPE_CHECKING:
    from nivaradi.bot.pipeline import Pipeline
    from nivaradi.models.phrase_gec.training.tuning import DevSet
    from nivaradi.models.scores.bootstrap import Measured

_DEFAULT = PhraseGecSettings()
_FEWEST_SENTENCES = 50
_FALSE_ALARMS = "correct_changed"
_GENERAL_ROWS = 200
"""Enough to show the gap to the shipped corrector. The file is a random sample."""


def _size(description: str, least: int = _FEWEST_SENTENCES) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(metavar="N", min=least, help=description)
    return option


def train_phrase_gec(
    faulty: Annotated[
        Path, typer.Option(metavar="FILE", help="Faulty English, a sentence a line, or a table.")
    ],
    clean: Annotated[
        Path, typer.Option(metavar="FILE", help="Clean English on like subjects, not corrections.")
    ],
    out: OutOption,
    dev: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Tune on an .m2 file by MaxMatch. Or by GLEU on a table with the columns source "
            "and target, or on tokenized sentences to go with --reference.",
        ),
    ] = None,
    reference: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Corrections of --dev. Repeat it for each."),
    ] = None,
    column: Annotated[
        str, typer.Option(metavar="NAME", help="The one column to read if a corpus is a table.")
    ] = "output",
    method: Annotated[
        Method, typer.Option(help="The paper's method as published, or adapted to small corpora.")
    ] = _DEFAULT.method,
    refinement: Annotated[
        Refinement,
        typer.Option(help="Refine on corrected faulty text, or on corrupted clean text."),
    ] = _DEFAULT.refinement,
    iterations: Annotated[
        int, _size("Rounds of refinement. The best on --dev is kept, or else the last.", 0)
    ] = _DEFAULT.iterations,
    spelling: Annotated[
        SpellingOrder, typer.Option(help="When pyspellchecker runs, relative to the decoder.")
    ] = _DEFAULT.spelling,
    sentences: Annotated[
        int, _size("Sentences of each corpus for BPE, embeddings and word classes.")
    ] = _DEFAULT.sentences,
    synthetic: Annotated[
        int, _size("Sentences to translate for a refinement.")
    ] = _DEFAULT.synthetic,
    phrases: Annotated[int, _size("The most phrases of each length to embed.")] = _DEFAULT.phrases,
    dimension: Annotated[int, _size("The size of an embedding.", 2)] = _DEFAULT.dimension,
    force: ForceOption = False,
    seed: SeedOption = _DEFAULT.seed,
    encoding: EncodingOption = "utf-8",
) -> None:
    """Learn to correct English from two corpora that are not pairs (Katsumata and Komachi 2019)."""
    if reference and not dev:
        raise NivaradiError("--reference gives the corrections of --dev, which is missing.")
    benchmark = read_benchmark(dev, reference or [], encoding) if dev else None
    faulty_lines, clean_lines = (read_corpus(path, column, encoding) for path in (faulty, clean))
    from nivaradi.models.phrase_gec.training.train import train

    if benchmark:
        # The weights are fitted to --dev, so the verdict needs a part that the tuner has not seen.
        parts = hold_out(range(len(benchmark.sources)), benchmark.sources.__getitem__, seed)
        tuning, scored = (_subset(benchmark, rows) for rows in parts)
        dev_set, metric = _dev_set(tuning), "f0.5" if benchmark.annotated else "gleu"
    else:
        print("With no --dev, the held-out rows are clean sentences: they show false alarms only.")
        clean_lines, lines = hold_out(clean_lines, str, seed)
        scored = Benchmark(lines, [[line] for line in lines], tokenized=False)
        dev_set, metric = None, _FALSE_ALARMS

    sizes = (sentences, synthetic, phrases, dimension)
    settings = PhraseGecSettings(method, refinement, iterations, spelling, *sizes, seed)
    sources = [Source(path.name) for path in (faulty, clean, dev) if path]
    with judged(
        out, _evaluation_set(scored, metric), _general_set(), base=None, force=force
    ) as run:
        train(faulty_lines, clean_lines, dev_set, settings, run.folder, sources, report_progress)


def read_corpus(path: Path, column: str, encoding: str) -> list[str]:
    from nivaradi.models.spelling.words import split

    if format_of(path) is Format.TEXT:
        rows = list(enumerate(read_lines(path, encoding), 1))
    else:
        rows = [(row.line, row.cells[0]) for row in read_records(path, [column], encoding)]
    for number, line in rows:
        if "\0" in line:
            raise NivaradiError(f"{path}, line {number}: a NUL character. Is it plain text?")
        if "\t" in line.strip() and format_of(path) is Format.TEXT:
            raise NivaradiError(
                f"{path}, line {number}: a tab. If this is a table, name it .tsv, so that only "
                "--column is read."
            )
    lines = [line for _, line in rows if line.strip()]
    usable = list(islice((w for w in map(split, lines) if len(w) in USABLE_LENGTHS), 10_000))
    if len(usable) < _FEWEST_SENTENCES:
        raise NivaradiError(
            f"{path} has {len(usable)} sentences of {USABLE_LENGTHS[0]} to {USABLE_LENGTHS[-1]} "
            f"words, and training needs {_FEWEST_SENTENCES} or more."
        )
    if sum(count >= MIN_COUNT for count in Counter(chain(*usable)).values()) < 2:
        raise NivaradiError(f"{path} repeats too few words to learn from.")
    return lines


def read_dev(path: Path, references: list[Path]) -> DevSet:
    return _dev_set(read_benchmark(path, references))


def _dev_set(benchmark: Benchmark) -> DevSet:
    from nivaradi.models.phrase_gec.training.tuning import DevSet

    sources, targets, _ = benchmark.in_words([])
    return DevSet(sources, targets, benchmark.annotated)


def _subset(benchmark: Benchmark, rows: Sequence[int]) -> Benchmark:
    return replace(
        benchmark,
        sources=[benchmark.sources[at] for at in rows],
        references=[benchmark.references[at] for at in rows],
        annotated=benchmark.annotated and [benchmark.annotated[at] for at in rows],
    )


def _general_set() -> EvaluationSet:
    from nivaradi.models.tagger.training.rehearsal import GENERAL, shipped_pairs

    sources, targets = zip(*shipped_pairs(GENERAL)[:_GENERAL_ROWS], strict=True)
    return _evaluation_set(Benchmark([*sources], [[t] for t in targets], tokenized=False), "gleu")


def _evaluation_set(benchmark: Benchmark, metric: str) -> EvaluationSet:
    def measure(pipeline: Pipeline) -> dict[str, Measured]:
        return {metric: benchmark.measures(benchmark.run(pipeline))[metric]}

    return EvaluationSet(len(benchmark.sources), measure, lower_is_better=metric == _FALSE_ALARMS)
