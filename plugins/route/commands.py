"""`nivaradi train routing` and `nivaradi evaluate routing`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from nivaradi.bot.cli.common import (
    ConfigOption,
    EncodingOption,
    JsonOption,
    OutOption,
    SeedOption,
    report_progress,
)
from nivaradi.bot.cli.comparison import RivalsOption, open_systems, print_side_by_side
from nivaradi.bot.errors import NivaradiError
from nivaradi.bot.files import read_records, read_texts
from nivaradi.models.folder import Source, check_replaceable
from nivaradi.processors import Language

if TYPE_CHECKING:
    from nivaradi.bot.pipeline import Pipeline

_FEW_WORDS = 5000


def train_routing(
    english: Annotated[Path, typer.Option(metavar="FILE", help="English text.")],
    singlish: Annotated[Path, typer.Option(metavar="FILE", help="Romanized Sinhala.")],
    names: Annotated[Path, typer.Option(metavar="FILE", help="People, places and dishes.")],
    other: Annotated[
        list[Path], typer.Option(metavar="FILE", help="Another language. Repeat it for each.")
    ],
    out: OutOption,
    seed: SeedOption = 0,
    encoding: EncodingOption = "utf-8",
) -> None:
    """Learn to tell languages apart. A line of text may be WORD<TAB>COUNT."""
    from nivaradi.models.routing.acronyms import find_acronyms
    from nivaradi.models.routing.corpus import count_words, frequencies, without_loans
    from nivaradi.models.routing.training import train

    check_replaceable(out)
    paths = [english, singlish, names, *other]
    counts = [count_words(read_texts(path, encoding)) for path in paths]
    loans = frequencies(counts[0])
    for at in (1, *range(3, len(paths))):
        counts[at] = without_loans(counts[at], loans)
    for path, words in zip(paths, counts, strict=True):
        if not words:
            raise NivaradiError(f"{path} has no words of its own in Latin letters to learn from.")
    for path, words in zip((english, singlish), counts, strict=False):
        if len(words) < _FEW_WORDS:
            report_progress(
                f"{path} has only {len(words):,} different words. A router knows no others, so "
                "this one will miss much of that language."
            )
    acronyms = find_acronyms(chain(*(read_texts(path, encoding) for path in (english, singlish))))
    train(counts, acronyms, out, [Source(path.name) for path in paths], seed)


def evaluate_routing(
    file: Annotated[Path, typer.Argument(help="A table with the columns text and language.")],
    expected: Annotated[
        Language | None, typer.Option(help="Route as `translate` or `correct` does.")
    ] = None,
    models: RivalsOption = None,
    config: ConfigOption = None,
    encoding: EncodingOption = "utf-8",
    as_json: JsonOption = False,
) -> None:
    """Accuracy, recall by language, and how often English is taken for Singlish."""
    rows = list(read_records(file, ["text", "language"], encoding))
    if not rows:
        raise NivaradiError(f"{file} has no rows to score.")
    texts = [row.cells[0] for row in rows]
    labels = [row.cells[1].strip().lower() for row in rows]
    for row, label in zip(rows, labels, strict=True):
        if label not in list(Language):
            known = ", ".join(Language)
            raise NivaradiError(f"{file}, line {row.line}: the language must be one of {known}.")
    score = partial(_score, texts, labels, expected)
    print_side_by_side(open_systems(config, models), score, as_json)


def _score(
    texts: Sequence[str], labels: Sequence[str], expected: Language | None, pipeline: Pipeline
) -> dict[str, float]:
    results = pipeline.process_many(texts, stages=("route",), expected=expected)
    pairs = Counter(zip(labels, (result.language for result in results), strict=True))
    totals = Counter(labels)
    scores: dict[str, float] = {"messages": len(texts)}
    scores["accuracy"] = sum(pairs[language, language] for language in Language) / len(texts)
    for language in filter(totals.get, Language):
        scores[f"{language}_recall"] = pairs[language, language] / totals[language]
    if english := totals[Language.ENGLISH]:
        scores["english_as_singlish"] = pairs[Language.ENGLISH, Language.SINGLISH] / english
    return scores
