"""Repeats the experiments of Katsumata and Komachi (2019).

    python -m ops.recipes.phrase_gec DATA WORK [EXPERIMENT]... [--sentences N] ...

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
from nivaradi.models.checkpoints import Checkpoints
from nivaradi.models.phrase_gec.model import WORD_MODEL
from nivaradi.models.phrase_gec.segmentation import BpeSegmenter
from nivaradi.models.phrase_gec.settings import Method, PhraseGecSettings, Refinement, SpellingOrder
from nivaradi.models.phrase_gec.training.monolingual import MonolingualCorpus, learn_segmenter
from nivaradi.models.phrase_gec.training.refinement import IterativeRefinement, TunedIteration
from nivaradi.models.spelling.words import split
from nivaradi.plugins.correct.evaluation import Benchmark, read_benchmark
from nivaradi.plugins.phrase_gec.commands import read_dev
from ops.recipes.inputs import check_inputs

MAIN = "weakest"
OUTPUTS_COMPARED = 6
LANGUAGES = ("fi", "de", "ru")
LANGUAGE_SAMPLE = 20_000
# Each test set is scored with weights from its own dev set, as in the paper.
DEV_SETS = {"conll14": "conll13", "jfleg-test": "jfleg-dev"}
INPUTS = (
    "english/text/*",
    "english/machine-translated/*",
    "english/benchmarks/conll*",
    "english/benchmarks/jfleg*",
)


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
    def __init__(self, data: Path, work: Path, settings: PhraseGecSettings) -> None:
        self.data, self.work, self.settings = data, work, settings
        stages = self.stages("clean")
        self.segmenter = learn_segmenter(stages, settings, self.clean_lines, self.all_outputs)
        self.clean = MonolingualCorpus("clean", self.clean_lines, self.segmenter, stages, settings)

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

    def stages(self, *names: str) -> Checkpoints:
        (folder := self.work.joinpath(*names)).mkdir(parents=True, exist_ok=True)
        return Checkpoints(folder, report)

    def outputs(self, source: str) -> list[str]:
        """Those from one language or, for each sentence, `any` one or the `weakest`.

        The file does not name the systems, so the weakest is the least fluent by the 5-gram model.
        """
        model = ngram.load(self.clean.word_model / WORD_MODEL)
        encode = BpeSegmenter.load(self.segmenter).encode
        chance = random.Random(self.settings.seed)

        def lm_score(line: str) -> float:
            pieces = encode(split(line))
            return float(model.score(" ".join(pieces)) / (len(pieces) + 1))

        groups = self.segments.values()
        if source == "weakest":
            return [
                min(chance.sample(g, min(len(g), OUTPUTS_COMPARED)), key=lm_score) for g in groups
            ]
        if source == "any":
            return [chance.choice(group) for group in groups]
        own = [line for key, group in self.segments.items() if key[0] == source for line in group]
        return chance.sample(own, min(len(own), LANGUAGE_SAMPLE))

    def refiner(self, source: str, test: str, settings: PhraseGecSettings) -> IterativeRefinement:
        lines = partial(self.outputs, source)
        faulty = MonolingualCorpus("faulty", lines, self.segmenter, self.stages(source), settings)
        dev = read_dev(*benchmark_files(self.data, DEV_SETS[test]))
        stages = self.stages(source, settings.method, DEV_SETS[test])
        return IterativeRefinement(faulty, self.clean, dev, settings, stages)

    def score(
        self, row: str, test: str, run: Callable[[Benchmark], list[str]], **known: float
    ) -> None:
        def fill(folder: Path) -> None:
            benchmark = read_benchmark(*benchmark_files(self.data, test))
            outputs = run(benchmark)
            (folder / "output.txt").write_text("".join(f"{line}\n" for line in outputs), "utf-8")
            (folder / "scores.json").write_text(
                json.dumps(benchmark.scores(outputs) | known), "utf-8"
            )

        self.stages("results", test).run(row, fill)

    def score_model(
        self, source: str, test: str, refiner: IterativeRefinement, it: TunedIteration
    ) -> None:
        """Through the pipeline, as `nivaradi evaluate correction --model` does."""

        def run(benchmark: Benchmark) -> list[str]:
            with TemporaryDirectory(dir=self.work) as scratch:
                refiner.write(it, Path(scratch, "model"), [], it.scores)
                return benchmark.run(open_pipeline(None, [Path(scratch, "model")]))

        settings = refiner.settings
        row = f"{source} {settings.method} {settings.refinement} {it.number} {settings.spelling}"
        self.score(row, test, run, dev=max(it.scores.values()))

    def refine(self, source: str, test: str, **changes: Any) -> None:
        refiner = self.refiner(source, test, replace(self.settings, **changes))
        for iteration in refiner.correctors():
            self.score_model(source, test, refiner, iteration)

    def vary_spelling(self, test: str) -> None:
        refiner = self.refiner(MAIN, test, replace(self.settings, iterations=1))
        *_, iteration = refiner.correctors()
        for order in SpellingOrder:
            varied = replace(refiner, settings=replace(refiner.settings, spelling=order))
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
    phrases: int = PhraseGecSettings.phrases,
    dimension: int = PhraseGecSettings.dimension,
    seed: int = 0,
) -> None:
    check_inputs(data, *INPUTS)
    settings = PhraseGecSettings(
        iterations=iterations,
        sentences=sentences,
        synthetic=synthetic,
        phrases=phrases,
        dimension=dimension,
        seed=seed,
    )
    sizes = f"{sentences}-{synthetic}-{phrases}-{dimension}-{seed}"
    study = Study(data / "english", work / sizes, settings)
    for experiment in experiments or Experiment:
        for test in DEV_SETS:
            study.run(experiment, test)
    report(f"The results are in {study.work}")


if __name__ == "__main__":
    typer.run(main)
