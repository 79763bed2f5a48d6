"""`nivaradi train routing` and `nivaradi evaluate routing`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import chain
from operator import itemgetter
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
from nivaradi.bot.cli.comparison import ComparedModelsOption, open_systems, print_side_by_side
from nivaradi.bot.cli.verdict import EvaluationSet, ForceOption, hold_out, judged, unseen_rows
from nivaradi.bot.errors import NivaradiError
from nivaradi.bot.files import read_records, read_texts
from nivaradi.models.folder import BUNDLED, Source, check_replaceable
from nivaradi.processors import Language

if TYPE_CHECKING:
    from nivaradi.bot.pipeline import Pipeline

GENERAL_SET = BUNDLED / "routing" / "test.tsv"
_FEW_WORDS = 5000
_LabelledText = tuple[str, Language]


def train_routing(
    english: Annotated[Path, typer.Option(metavar="FILE", help="English text.")],
    singlish: Annotated[Path, typer.Option(metavar="FILE", help="Romanized Sinhala.")],
    names: Annotated[Path, typer.Option(metavar="FILE", help="People, places and dishes.")],
    other: Annotated[
        list[Path], typer.Option(metavar="FILE", help="Another language. Repeat it for each.")
    ],
    out: OutOption,
    dev: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Score on this table of text and language."),
    ] = None,
    force: ForceOption = False,
    seed: SeedOption = 0,
    encoding: EncodingOption = "utf-8",
) -> None:
    """Learn to tell languages apart. A line of text may be WORD<TAB>COUNT."""
    from nivaradi.models.routing.acronyms import find_acronyms
    from nivaradi.models.routing.training import train

    check_replaceable(out)
    paths = [english, singlish, names, *other]
    languages = [Language.ENGLISH, Language.SINGLISH, None, *[Language.OTHER] * len(other)]
    corpora = [list(read_texts(path, encoding)) for path in paths]
    counts = _count(corpora)
    _check_counts(paths, counts)
    trial_counts = None
    if dev:
        held_out = unseen_rows(_read_labelled(dev, encoding), chain(*corpora), itemgetter(0))
    else:
        held_out = [
            (line, language)
            for lines, language in zip(corpora, languages, strict=True)
            if language
            for line in hold_out([*filter(_is_message, lines)], str, seed)[1]
        ]
        held = {line for line, _ in held_out}
        trial_counts = _count([[line for line in lines if line not in held] for lines in corpora])
        if not all(trial_counts):
            held_out = []

    acronyms = find_acronyms(chain(*corpora[:2]))
    sources = [Source(path.name) for path in paths]
    general = _read_labelled(GENERAL_SET, "utf-8")
    with judged(out, *map(_evaluation_set, (held_out, general)), base=None, force=force) as run:
        if trial_counts and held_out:
            train(trial_counts, acronyms, run.trial_folder, sources, seed)
        train(counts, acronyms, run.folder, sources, seed)


def evaluate_routing(
    file: Annotated[Path, typer.Argument(help="A table with the columns text and language.")],
    expected: Annotated[
        Language | None, typer.Option(help="Route as `translate` or `correct` does.")
    ] = None,
    models: ComparedModelsOption = None,
    config: ConfigOption = None,
    encoding: EncodingOption = "utf-8",
    as_json: JsonOption = False,
) -> None:
    """Accuracy, recall by language, and how often English is taken for Singlish."""
    score = partial(_score, _read_labelled(file, encoding), expected)
    print_side_by_side(open_systems(config, models), score, as_json)


def _count(corpora: Sequence[Sequence[str]]) -> list[Counter[str]]:
    """Each corpus's words. Those of Singlish and of the other languages lose their English."""
    from nivaradi.models.routing.corpus import count_words, frequencies, without_loans

    english, singlish, names, *other = map(count_words, corpora)
    own = partial(without_loans, english=frequencies(english))
    return [english, own(singlish), names, *map(own, other)]


def _check_counts(paths: Sequence[Path], counts: Sequence[Counter[str]]) -> None:
    for path, words in zip(paths, counts, strict=True):
        if not words:
            raise NivaradiError(f"{path} has no words of its own in Latin letters to learn from.")
    for path, words in zip(paths[:2], counts, strict=False):
        if len(words) < _FEW_WORDS:
            report_progress(
                f"{path} has only {len(words):,} different words. A router knows no others, so "
                "this one will miss much of that language."
            )


def _is_message(line: str) -> bool:
    """Running text, and not an entry of a word list."""
    return "\t" not in line and len(line.split()) > 1


def _read_labelled(path: Path, encoding: str) -> list[_LabelledText]:
    rows = []
    for line, (text, label) in read_records(path, ["text", "language"], encoding):
        try:
            rows.append((text, Language(label.strip().lower())))
        except ValueError:
            known = ", ".join(Language)
            raise NivaradiError(
                f"{path}, line {line}: the language must be one of {known}."
            ) from None
    if not rows:
        raise NivaradiError(f"{path} has no rows to score.")
    return rows


def _route(
    rows: Sequence[_LabelledText], expected: Language | None, pipeline: Pipeline
) -> list[tuple[Language, Language]]:
    """Each row's label, and the language that it was given."""
    texts, labels = zip(*rows, strict=True)
    results = pipeline.process_many(texts, stages=("route",), expected=expected)
    return [(label, result.language) for label, result in zip(labels, results, strict=True)]


def _evaluation_set(rows: Sequence[_LabelledText]) -> EvaluationSet:
    from nivaradi.models.scores.bootstrap import Measured, percentage

    def measure(pipeline: Pipeline) -> dict[str, Measured]:
        hits = [(label is given, 1) for label, given in _route(rows, None, pipeline)]
        return {"accuracy": Measured(hits, percentage)}

    return EvaluationSet(len(rows), measure)


def _score(
    rows: Sequence[_LabelledText], expected: Language | None, pipeline: Pipeline
) -> dict[str, float]:
    pairs = Counter(_route(rows, expected, pipeline))
    totals = Counter(label for _, label in rows)
    scores: dict[str, float] = {"messages": len(rows)}
    scores["accuracy"] = sum(pairs[language, language] for language in Language) / len(rows)
    for language in filter(totals.get, Language):
        scores[f"{language}_recall"] = pairs[language, language] / totals[language]
    if english := totals[Language.ENGLISH]:
        scores["english_as_singlish"] = pairs[Language.ENGLISH, Language.SINGLISH] / english
    return scores
