"""`nivaradi train normalization` and `nivaradi evaluate normalization`."""

from collections.abc import Iterable
from difflib import SequenceMatcher
from pathlib import Path
from typing import Annotated

import typer

from nivaradi.bot.cli.common import (
    ConfigOption,
    EncodingOption,
    JsonOption,
    ModelsOption,
    OutOption,
    open_pipeline,
    print_scores,
)
from nivaradi.bot.files import read_records, read_texts
from nivaradi.models.errors import NivaradiError
from nivaradi.models.folder import Source, check_replaceable


def _file(description: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(metavar="FILE", help=description)
    return option


def train_normalization(
    english: Annotated[Path, _file("Edited English text.")],
    singlish: Annotated[Path, _file("Romanized Sinhala, as people type it.")],
    sinhala: Annotated[Path, _file("Text in Sinhala script.")],
    out: OutOption,
    shorthand: Annotated[Path | None, _file("A table: short, full, after, before.")] = None,
    misspellings: Annotated[Path | None, _file("A table: wrong, right.")] = None,
    keep: Annotated[Path | None, _file("Words and names never to rewrite.")] = None,
    encoding: EncodingOption = "utf-8",
) -> None:
    """Learn which short forms and misspellings have only one reading."""
    from nivaradi.models.normalization.training import Corpus, train

    def rows(path: Path | None, *columns: str) -> Iterable[list[str]]:
        return [row.cells for row in read_records(path, columns, encoding)] if path else []

    check_replaceable(out)
    corpus = Corpus(
        english=read_texts(english, encoding),
        singlish=read_texts(singlish, encoding),
        sinhala=read_texts(sinhala, encoding),
        shorthand=rows(shorthand, "short", "full", "after", "before"),
        misspellings=rows(misspellings, "wrong", "right"),
        keep=read_texts(keep, encoding) if keep else [],
    )
    paths = (english, singlish, sinhala, shorthand, misspellings, keep)
    train(corpus, out, [Source(path.name) for path in paths if path])


def evaluate_normalization(
    file: Annotated[Path, typer.Argument(help="A table with the columns original and normalized.")],
    models: ModelsOption = None,
    config: ConfigOption = None,
    encoding: EncodingOption = "utf-8",
    as_json: JsonOption = False,
) -> None:
    """Precision and recall of the changes, ignoring case, and how much right text is changed."""
    rows = [row.cells for row in read_records(file, ["original", "normalized"], encoding)]
    if not rows:
        raise NivaradiError(f"{file} has no rows to score.")
    results = open_pipeline(config, models).process_many((row[0] for row in rows), "normalize")
    made = [_changes(result.original, result.text) for result in results]
    wanted = [_changes(*row) for row in rows]
    right = sum(len(ours & theirs) for ours, theirs in zip(made, wanted, strict=True))
    needless = [bool(ours) for ours, theirs in zip(made, wanted, strict=True) if not theirs]
    scores = {
        "messages": len(rows),
        "precision": right / max(sum(map(len, made)), 1),
        "recall": right / max(sum(map(len, wanted)), 1),
        "right_messages_changed": sum(needless) / max(len(needless), 1),
    }
    print_scores(scores, as_json)


def _changes(before: str, after: str) -> set[tuple[int, str]]:
    """Each changed word's position, with what it became."""
    old, new = before.lower().split(), after.lower().split()
    changes: set[tuple[int, str]] = set()
    for tag, start, end, first, last in SequenceMatcher(None, old, new, False).get_opcodes():
        if tag == "equal":
            continue
        if end - start == last - first:
            changes.update(enumerate(new[first:last], start))
        else:
            changes.add((start, " ".join(new[first:last])))
    return changes
