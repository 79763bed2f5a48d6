"""`nivaradi evaluate translation`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from nivaradi.bot.cli.common import (
    ConfigOption,
    EncodingOption,
    JsonOption,
    ModelsOption,
    open_pipeline,
    print_scores,
)
from nivaradi.bot.files import read_records, read_table
from nivaradi.bot.pipeline import Pipeline
from nivaradi.models.errors import NivaradiError


def evaluate_translation(
    file: Annotated[
        Path,
        typer.Argument(
            help="A table with the column romanized, and translated, transliterated or sinhala."
        ),
    ],
    keep_english: Annotated[
        bool, typer.Option("--keep-english", help="Score against transliterated.")
    ] = False,
    models: ModelsOption = None,
    config: ConfigOption = None,
    encoding: EncodingOption = "utf-8",
    as_json: JsonOption = False,
) -> None:
    """Word error rate and BLEU of `nivaradi translate`, blind to punctuation and case."""
    header = read_table(file, ["romanized"], encoding).header
    wanted = "transliterated" if keep_english else "translated"
    column = "sinhala" if wanted not in header and "sinhala" in header else wanted
    pairs = [row.cells for row in read_records(file, ["romanized", column], encoding)]
    if not pairs:
        raise NivaradiError(f"{file} has no rows to score.")
    scores = score(open_pipeline(config, models), pairs, keep_english)
    print_scores({"sentences": len(pairs), "references": column, **scores}, as_json)


def score(
    pipeline: Pipeline, pairs: Sequence[Sequence[str]], keep_english: bool = False
) -> dict[str, float]:
    from nivaradi.models.scores.bleu import bleu
    from nivaradi.models.scores.wer import word_error_rate

    sources, references = zip(*pairs, strict=True)
    results = pipeline.process_many(sources, "translate", keep_english=keep_english)
    outputs = [result.text for result in results]
    return {"wer": word_error_rate(references, outputs), "bleu": bleu(references, outputs)}
