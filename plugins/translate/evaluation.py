"""`nivaradi evaluate translation`."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from nivaradi.bot.cli.common import ConfigOption, EncodingOption, JsonOption, print_scores
from nivaradi.bot.cli.comparison import RivalsOption, open_systems, print_comparison
from nivaradi.bot.errors import NivaradiError
from nivaradi.bot.files import read_filled, read_table

if TYPE_CHECKING:
    from nivaradi.bot.pipeline import Pipeline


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
    models: RivalsOption = None,
    config: ConfigOption = None,
    encoding: EncodingOption = "utf-8",
    as_json: JsonOption = False,
) -> None:
    """Word error rate and BLEU of `nivaradi translate`, blind to punctuation and case."""
    from nivaradi.models.scores.bleu import bleu_by_sentence, signature
    from nivaradi.models.scores.wer import word_errors_by_sentence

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
    measures = []
    for name, pipeline in systems:
        run = _run(pipeline, pairs, keep_english)
        measures.append(
            (name, {"wer": word_errors_by_sentence(*run), "bleu": bleu_by_sentence(*run)})
        )
    print_comparison(measures, facts | {"bleu_signature": signature()}, as_json)


def score(
    pipeline: Pipeline, pairs: Sequence[Sequence[str]], keep_english: bool = False
) -> dict[str, float]:
    from nivaradi.models.scores.bleu import bleu
    from nivaradi.models.scores.wer import word_error_rate

    references, outputs = _run(pipeline, pairs, keep_english)
    return {"wer": word_error_rate(references, outputs), "bleu": bleu(references, outputs)}


def _run(
    pipeline: Pipeline, pairs: Sequence[Sequence[str]], keep_english: bool
) -> tuple[Sequence[str], Sequence[str]]:
    """The references and the outputs."""
    sources, references = zip(*pairs, strict=True)
    results = pipeline.process_many(sources, "translate", keep_english=keep_english)
    return references, [result.text for result in results]
