"""`nivaradi evaluate correction`."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from nivaradi.bot.cli.common import ConfigOption, EncodingOption, JsonOption, print_scores
from nivaradi.bot.cli.comparison import ComparedModelsOption, open_systems, print_comparison
from nivaradi.bot.errors import NivaradiError
from nivaradi.bot.files import read_lines, read_records

if TYPE_CHECKING:
    from nivaradi.bot import Pipeline
    from nivaradi.models.scores.bootstrap import Measured
    from nivaradi.models.scores.m2 import Annotated as AnnotatedSentence


@dataclass(frozen=True)
class Benchmark:
    sources: list[str]
    references: list[list[str]]
    """Each sentence's references together."""
    tokenized: bool
    annotated: list[AnnotatedSentence] | None = None

    def run(self, pipeline: Pipeline) -> list[str]:
        results = pipeline.process_many(self.sources, "correct", tokenized=self.tokenized)
        return [result.text for result in results]

    def words(self, text: str) -> list[str]:
        from nivaradi.models.spelling.words import as_tokens, split

        return text.split() if self.tokenized else as_tokens(split(text))

    def in_words(
        self, outputs: list[str]
    ) -> tuple[list[list[str]], list[list[list[str]]], list[list[str]]]:
        """Sources, references and outputs, as the scorers take them."""
        references = [[*map(self.words, own)] for own in self.references]
        return [*map(self.words, self.sources)], references, [*map(self.words, outputs)]

    def scores(self, outputs: list[str]) -> dict[str, float]:
        values = {name: measured.value for name, measured in self.measures(outputs).items()}
        return {"sentences": len(outputs), **values}

    def measures(self, outputs: list[str]) -> dict[str, Measured]:
        from nivaradi.models.scores import gleu, maxmatch
        from nivaradi.models.scores.bootstrap import Measured, percentage

        sources, references, made = self.in_words(outputs)
        measures = {}
        if self.annotated:
            counts = maxmatch.corpus_counts(self.annotated, made)
            measures["precision"] = Measured(counts, maxmatch.precision)
            measures["recall"] = Measured(counts, maxmatch.recall)
            measures["f0.5"] = Measured(counts, maxmatch.f_score)
        rows = list(zip(sources, references, made, strict=True))
        measures["gleu"] = Measured([gleu.sentence_counts(*row) for row in rows], gleu.score)
        clean = [(ours != given, right == [given] * len(right)) for given, right, ours in rows]
        faulty = [(ours in right, given not in right) for given, right, ours in rows]
        for name, outcomes in {"correct_changed": clean, "faulty_made_right": faulty}.items():
            shares = [(hit and counted, counted) for hit, counted in outcomes]
            if any(counted for _, counted in shares):
                measures[name] = Measured(shares, percentage)
        return measures

    def error_measures(self, pipeline: Pipeline) -> dict[str, Measured]:
        """By edit distance to the first reference. A wrong edit counts against those removed."""
        from rapidfuzz.distance import Levenshtein

        from nivaradi.models.scores.bootstrap import Measured, percentage

        # Normalization would write out shorthand that the references keep.
        results = pipeline.process_many(self.sources, "correct", stages=("route", "correct"))
        rows = zip(*self.in_words([result.text for result in results]), strict=True)
        errors = [
            (Levenshtein.distance(given, right[0]), Levenshtein.distance(ours, right[0]))
            for given, right, ours in rows
        ]
        return {
            "errors removed": Measured([(old - new, old) for old, new in errors], percentage),
            "made worse": Measured([(new > old, 1) for old, new in errors], percentage),
        }

    def scores_by_type(self, outputs: list[str]) -> dict[str, float]:
        from nivaradi.models.scores import errant, maxmatch

        by_type = errant.counts_by_type(*self.in_words(outputs))
        scores: dict[str, float] = {}
        for kind, counts in {"all": maxmatch.total(by_type.values()), **by_type}.items():
            scores[f"errant {kind} gold"] = counts.gold
            scores[f"errant {kind} precision"] = maxmatch.precision(counts)
            scores[f"errant {kind} recall"] = maxmatch.recall(counts)
            scores[f"errant {kind} f0.5"] = maxmatch.f_score(counts)
        return scores


def read_benchmark(file: Path, references: list[Path], encoding: str = "utf-8") -> Benchmark:
    from nivaradi.models.scores.m2 import read_m2

    if references:
        sources = list(read_lines(file, encoding))
        columns = [_one_each(path, len(sources), encoding) for path in references]
        benchmark = Benchmark(sources, [*map(list, zip(*columns, strict=True))], tokenized=True)
    elif ".m2" in file.suffixes:
        annotated = read_m2(read_lines(file, encoding), str(file))
        targets = [[" ".join(s.corrected(edits)) for edits in s.annotations] for s in annotated]
        sources = [" ".join(filter(None, sentence.source)) for sentence in annotated]
        benchmark = Benchmark(sources, targets, tokenized=True, annotated=annotated)
    else:
        rows = [row.cells for row in read_records(file, ["source", "target"], encoding)]
        benchmark = Benchmark([r[0] for r in rows], [[r[1] or r[0]] for r in rows], tokenized=False)
    if not benchmark.sources:
        raise NivaradiError(f"{file} has no sentences to score.")
    return benchmark


def evaluate_correction(
    file: Annotated[
        Path,
        typer.Argument(
            help="An .m2 file, a table with the columns source and target, "
            "or tokenized sentences to go with --reference."
        ),
    ],
    reference: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Corrected sentences. Repeat it for each."),
    ] = None,
    output: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE", help="Score these lines, not a model's. Repeat it to compare."
        ),
    ] = None,
    by_type: Annotated[
        bool, typer.Option("--by-type", help="Add ERRANT's scores by type.")
    ] = False,
    models: ComparedModelsOption = None,
    config: ConfigOption = None,
    encoding: EncodingOption = "utf-8",
    as_json: JsonOption = False,
) -> None:
    """MaxMatch, GLEU, and the shares of correct sentences changed and faulty ones made right."""
    benchmark = read_benchmark(file, reference or [], encoding)
    runs = [(str(path), _one_each(path, len(benchmark.sources), encoding)) for path in output or ()]
    systems = open_systems(config, models) if models or not output else []
    if by_type and len(runs) + len(systems) > 1:
        raise NivaradiError("--by-type scores one model at a time.")
    runs += [(system.name, benchmark.run(system.pipeline)) for system in systems]
    if len(runs) > 1:
        measures = [(name, benchmark.measures(outputs)) for name, outputs in runs]
        print_comparison(measures, {"sentences": len(benchmark.sources)}, as_json)
        return
    [(_, outputs)] = runs
    by_kind = benchmark.scores_by_type(outputs) if by_type else {}
    print_scores(benchmark.scores(outputs) | by_kind, as_json)


def _one_each(path: Path, sentences: int, encoding: str) -> list[str]:
    lines = list(read_lines(path, encoding))
    if len(lines) != sentences:
        raise NivaradiError(f"{path} has {len(lines):,} lines for {sentences:,} sentences.")
    return lines
