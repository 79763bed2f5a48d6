"""Repeats the experiments of Katsumata and Komachi (2019).

    python -m ops.recipes.phrase_gec DATA/english WORK [EXPERIMENT]... [--sentences N] ...

Stages, outputs and scores stay in WORK, so a run that is stopped goes on where it was.
`ops.recipes.phrase_gec_report` makes the tables and plots from them.
"""

import json
import random
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from enum import StrEnum
from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import typer

from nivaradi.bot.cli.common import open_pipeline, report_progress
from nivaradi.bot.files import read_lines, read_records
from nivaradi.models import ngram
from nivaradi.models.phrase_gec.model import WORD_MODEL
from nivaradi.models.phrase_gec.settings import Method, Refinement, Settings, SpellingOrder
from nivaradi.models.phrase_gec.text import Segmenter
from nivaradi.models.phrase_gec.training.refinement import Algorithm, Iteration
from nivaradi.models.phrase_gec.training.sides import Side, learn_segmenter
from nivaradi.models.spelling.words import split
from nivaradi.models.stages import Stages
from nivaradi.plugins.correct.evaluation import Benchmark, read_benchmark
from nivaradi.plugins.phrase_gec.commands import read_dev

MAIN = "weakest"
RIVALS = 6
LANGUAGES = ("fi", "de", "ru")
LANGUAGE_SAMPLE = 20_000
# Each test set is scored with weights from its own dev set, as in the paper.
DEV_SETS = {"conll14": "conll13", "jfleg-test": "jfleg-dev"}


class Experiment(StrEnum):
    FORWARD = "forward"
    SPELLING = "spelling"
    PUBLISHED = "published"
    BACKWARD = "backward"
    SOURCES = "sources"


def benchmark_files(data: Path, name: str) -> tuple[Path, list[Path]]:
    folder = data / "benchmarks"
    if references := sorted(folder.glob(f"{name}.ref?")):
        return folder / f"{name}.src", references
    return folder / f"{name}.m2", []


def report(step: str) -> None:
    if not step.endswith(": resumed"):
        report_progress(f"{time.process_time():6.0f} s of CPU  {step}")


class Study:
    def __init__(self, data: Path, work: Path, settings: Settings) -> None:
        self.data, self.work, self.settings = data, work, settings
        stages = self.stages("clean")
        self.segmenter = learn_segmenter(stages, settings, self.clean_lines, self.all_outputs)
        self.clean = Side("clean", self.clean_lines, self.segmenter, stages, settings)

    def clean_lines(self) -> list[str]:
        return [line for path in sorted(self.data.glob("text/*.xz")) for line in read_lines(path)]

    def all_outputs(self) -> list[str]:
        return [output for outputs in self.segments.values() for output in outputs]

    @cached_property
    def segments(self) -> dict[tuple[str, str], list[str]]:
        """The systems' outputs for each sentence. A reference only says which belong together."""
        table = self.data / "machine-translated/news.tsv.xz"
        rows = [row.cells for row in read_records(table, ["language", "output", "reference"])]
        references = {reference for *_, reference in rows}
        segments = defaultdict(list)
        for language, output, reference in rows:
            if output not in references:
                segments[language, reference].append(output)
        return segments

    def stages(self, *names: str) -> Stages:
        (folder := self.work.joinpath(*names)).mkdir(parents=True, exist_ok=True)
        return Stages(folder, report)

    def outputs(self, source: str) -> list[str]:
        """Those from one language or, for each sentence, `any` one or the `weakest`.

        The file does not name the systems, so the weakest is the least fluent by the 5-gram model.
        """
        model = ngram.load(self.clean.word_model / WORD_MODEL)
        encode = Segmenter.load(self.segmenter).encode
        chance = random.Random(self.settings.seed)

        def fluency(line: str) -> float:
            pieces = encode(split(line))
            return float(model.score(" ".join(pieces)) / (len(pieces) + 1))

        groups = self.segments.values()
        if source == "weakest":
            return [min(chance.sample(g, min(len(g), RIVALS)), key=fluency) for g in groups]
        if source == "any":
            return [chance.choice(group) for group in groups]
        own = [line for key, group in self.segments.items() if key[0] == source for line in group]
        return chance.sample(own, min(len(own), LANGUAGE_SAMPLE))

    def algorithm(self, source: str, test: str, settings: Settings) -> Algorithm:
        lines = partial(self.outputs, source)
        faulty = Side("faulty", lines, self.segmenter, self.stages(source), settings)
        dev = read_dev(*benchmark_files(self.data, DEV_SETS[test]))
        stages = self.stages(source, settings.method, DEV_SETS[test])
        return Algorithm(faulty, self.clean, dev, settings, stages)

    def score(
        self, row: str, test: str, run: Callable[[Benchmark], list[str]], **known: float
    ) -> None:
        def fill(folder: Path) -> None:
            benchmark = read_benchmark(*benchmark_files(self.data, test))
            outputs = run(benchmark)
            (folder / "output.txt").write_text("".join(f"{line}\n" for line in outputs), "utf-8")
            (folder / "scores.json").write_text(json.dumps(benchmark.scores(outputs) | known))

        self.stages("results", test).run(row, fill)

    def score_model(self, source: str, test: str, algorithm: Algorithm, it: Iteration) -> None:
        """Through the pipeline, as `nivaradi evaluate correction --model` does."""

        def run(benchmark: Benchmark) -> list[str]:
            with TemporaryDirectory(dir=self.work) as scratch:
                algorithm.write(it, Path(scratch, "model"), [], it.scores)
                return benchmark.run(open_pipeline(None, [Path(scratch, "model")]))

        settings = algorithm.settings
        row = f"{source} {settings.method} {settings.refinement} {it.number} {settings.spelling}"
        self.score(row, test, run, dev=max(it.scores.values()))

    def refine(self, source: str, test: str, **changes: Any) -> None:
        algorithm = self.algorithm(source, test, replace(self.settings, **changes))
        for iteration in algorithm.correctors():
            self.score_model(source, test, algorithm, iteration)

    def vary_spelling(self, test: str) -> None:
        algorithm = self.algorithm(MAIN, test, replace(self.settings, iterations=1))
        *_, iteration = algorithm.correctors()
        for order in SpellingOrder:
            varied = replace(algorithm, settings=replace(algorithm.settings, spelling=order))
            self.score_model(MAIN, test, varied, iteration)
        self.score("no edit", test, lambda benchmark: benchmark.sources)
        for method in Method:
            self.score(f"spelling alone {method}", test, partial(self.spell, method))

    def spell(self, method: Method, benchmark: Benchmark) -> list[str]:
        correct = self.clean.spelling(method).correct
        return [" ".join(correct(source.split())) for source in benchmark.sources]

    def run(self, experiment: Experiment, test: str) -> None:
        match experiment:
            case Experiment.FORWARD | Experiment.BACKWARD:
                self.refine(MAIN, test, refinement=Refinement(experiment))
            case Experiment.SPELLING:
                self.vary_spelling(test)
            case Experiment.PUBLISHED:
                self.refine(MAIN, test, method=Method.PUBLISHED)
            case Experiment.SOURCES if test == "conll14":
                for source in (*LANGUAGES, "any"):
                    self.refine(source, test, iterations=1)


def main(
    data: Path,
    work: Path,
    experiments: Annotated[list[Experiment] | None, typer.Argument()] = None,
    iterations: int = 3,
    sentences: int = 400_000,
    synthetic: int = 15_000,
    phrases: int = Settings.phrases,
    dimension: int = Settings.dimension,
    seed: int = 0,
) -> None:
    settings = Settings(
        iterations=iterations,
        sentences=sentences,
        synthetic=synthetic,
        phrases=phrases,
        dimension=dimension,
        seed=seed,
    )
    study = Study(data, work / f"{sentences}-{synthetic}-{phrases}-{dimension}-{seed}", settings)
    for experiment in experiments or Experiment:
        for test in DEV_SETS:
            study.run(experiment, test)
    report(f"The results are in {study.work}")


if __name__ == "__main__":
    typer.run(main)
