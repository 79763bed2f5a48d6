"""`nivaradi evaluate translation`."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from nivaradi.bot.cli.common import ConfigOption, EncodingOption, JsonOption, print_scores
from nivaradi.bot.cli.comparison import ComparedModelsOption, open_systems, print_comparison
from nivaradi.bot.errors import NivaradiError
from nivaradi.bot.files import read_filled, read_table

if TYPE_CHECKING:
    from nivaradi.bot.pipeline import Pipeline
    from nivaradi.models.scores.bootstrap import Measured


def evaluate_translation(
    file: Annotated[
        Path,
        typer.Argument(
            help="A table with the column romanized, and translated, transliterated or sinhala. "
            "The columns source and target will do too."
        ),
    ],
    keep_english: Annotated[
        bool, typer.Option("--keep-english", help="Score against transliterated.")
    ] = False,
    models: ComparedModelsOption = None,
    config: ConfigOption = None,
    encoding: EncodingOption = "utf-8",
    as_json: JsonOption = False,
) -> None:
    """Word error rate, BLEU and the share of messages wholly right, for `nivaradi translate`."""
    from nivaradi.models.scores.bleu import signature

    table = read_table(file, ["romanized"], encoding)
    wanted = "transliterated" if keep_english else "translated"
    column = "sinhala" if table.has("sinhala") and not table.has(wanted) else wanted
    is_parallel = table.has("source") and table.has("target")
    columns = ["source", "target"] if is_parallel else ["romanized", column]
    pairs = [row.cells for row in read_filled(file, columns, encoding)]
    if not pairs:
        raise NivaradiError(f"{file} has no rows to score.")
    systems = open_systems(config, models)
    facts: dict[str, float | str] = {"sentences": len(pairs), "references": columns[1]}
    if len(systems) == 1:
        scores = score(systems[0].pipeline, pairs, keep_english)
        print_scores({**facts, **scores, "bleu_signature": signature()}, as_json)
        return
    measures = [(name, measure(pipeline, pairs, keep_english)) for name, pipeline in systems]
    print_comparison(measures, facts | {"bleu_signature": signature()}, as_json)


def measure(
    pipeline: Pipeline, pairs: Sequence[Sequence[str]], keep_english: bool = False
) -> dict[str, Measured]:
    """`wholly_right` counts the outputs that equal their reference but for spelling variants."""
    from nivaradi.models.scores.bleu import bleu_by_sentence
    from nivaradi.models.scores.bootstrap import Measured, percentage
    from nivaradi.models.scores.wer import word_errors_by_sentence
    from nivaradi.models.singlish.script import fold

    sources, references = zip(*pairs, strict=True)
    results = pipeline.process_many(sources, "translate", keep_english=keep_english)
    outputs = [result.text for result in results]
    right = [(fold(a) == fold(b), 1) for a, b in zip(references, outputs, strict=True)]
    return {
        "wer": word_errors_by_sentence(references, outputs),
        "bleu": bleu_by_sentence(references, outputs),
        "wholly_right": Measured(right, percentage),
    }


def score(
    pipeline: Pipeline, pairs: Sequence[Sequence[str]], keep_english: bool = False
) -> dict[str, float]:
    return {name: scores.value for name, scores in measure(pipeline, pairs, keep_english).items()}
