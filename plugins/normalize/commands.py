"""`nivaradi train normalization` and `nivaradi evaluate normalization`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from nivaradi.bot.cli.common import ConfigOption, EncodingOption, JsonOption, OutOption
from nivaradi.bot.cli.comparison import RivalsOption, open_systems, print_side_by_side
from nivaradi.bot.errors import NivaradiError
from nivaradi.bot.files import read_filled, read_texts
from nivaradi.models.folder import Source, check_replaceable

if TYPE_CHECKING:
    from nivaradi.bot.pipeline import Pipeline


def _file(description: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(metavar="FILE", help=description)
    return option


def train_normalization(
    out: OutOption,
    shorthand: Annotated[
        Path | None, _file("A table: short, full and, if wanted, after and before.")
    ] = None,
    keep: Annotated[Path | None, _file("Words and names never to rewrite.")] = None,
    english: Annotated[Path | None, _file("Edited English text.")] = None,
    singlish: Annotated[Path | None, _file("Romanized Sinhala, as people type it.")] = None,
    sinhala: Annotated[Path | None, _file("Text in Sinhala script.")] = None,
    misspellings: Annotated[Path | None, _file("A table: wrong, right.")] = None,
    encoding: EncodingOption = "utf-8",
) -> None:
    """Add your own short forms to the shipped model, or build a new one from three corpora."""
    from nivaradi.models.normalization.training import NormalizationCorpus, extend, train

    def rows(path: Path | None, *columns: str, optional: Sequence[str] = ()) -> list[list[str]]:
        return [r.cells for r in read_filled(path, columns, encoding, optional)] if path else []

    def lines(path: Path) -> Iterator[str]:
        texts = filter(str.strip, read_texts(path, encoding))
        if not (first := next(texts, "")):
            raise NivaradiError(f"{path} has no text to learn from.")
        return chain([first], texts)

    check_replaceable(out)
    short_forms = rows(shorthand, "short", "full", optional=("after", "before"))
    kept = lines(keep) if keep else ()
    paths = (english, singlish, sinhala, shorthand, misspellings, keep)
    sources = [Source(path.name) for path in paths if path]
    if english and singlish and sinhala:
        typos = rows(misspellings, "wrong", "right")
        corpus = NormalizationCorpus(
            lines(english), lines(singlish), lines(sinhala), short_forms, typos, kept
        )
        train(corpus, out, sources)
    elif (short_forms or keep) and not (english or singlish or sinhala or misspellings):
        extend(short_forms, kept, out, sources)
    else:
        raise NivaradiError(
            "To add to the shipped model, give only rows of --shorthand or words to --keep. "
            "A new model needs all of --english, --singlish and --sinhala."
        )


def evaluate_normalization(
    file: Annotated[Path, typer.Argument(help="A table with the columns original and normalized.")],
    models: RivalsOption = None,
    config: ConfigOption = None,
    encoding: EncodingOption = "utf-8",
    as_json: JsonOption = False,
) -> None:
    """Precision and recall of the changes, ignoring case, and how much right text is changed."""
    rows = [row.cells for row in read_filled(file, ["original", "normalized"], encoding)]
    if not rows:
        raise NivaradiError(f"{file} has no rows to score.")
    print_side_by_side(open_systems(config, models), partial(_score, rows), as_json)


def _score(rows: Sequence[Sequence[str]], pipeline: Pipeline) -> dict[str, float]:
    results = pipeline.process_many((row[0] for row in rows), "normalize")
    made = [_changes(result.original, result.text) for result in results]
    wanted = [_changes(*row) for row in rows]
    right = sum(len(ours & theirs) for ours, theirs in zip(made, wanted, strict=True))
    needless = [bool(ours) for ours, theirs in zip(made, wanted, strict=True) if not theirs]
    return {
        "messages": len(rows),
        "precision": right / max(sum(map(len, made)), 1),
        "recall": right / max(sum(map(len, wanted)), 1),
        "right_messages_changed": sum(needless) / max(len(needless), 1),
    }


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
