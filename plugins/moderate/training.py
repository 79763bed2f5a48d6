"""`nivaradi train abuse` and `nivaradi train spam`."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer

from nivaradi.bot.cli.common import EncodingOption, OutOption, SeedOption, report_progress
from nivaradi.bot.errors import NivaradiError
from nivaradi.models.folder import (
    BUNDLED,
    Manifest,
    Source,
    check_replaceable,
    read_manifest,
    writing,
)
from nivaradi.plugins.moderate.rows import COLUMNS, Labelled, flags_of, read_labelled

if TYPE_CHECKING:
    from nivaradi.models.moderation.classifier import Classifier

_MOST_NAMED = 5


def train_classifier(
    context: typer.Context,
    files: Annotated[list[Path], typer.Argument(help=f"Tables {COLUMNS}.")],
    out: OutOption,
    from_scratch: Annotated[
        bool, typer.Option("--from-scratch", help="Do not start from the shipped model.")
    ] = False,
    seed: SeedOption = 0,
    encoding: EncodingOption = "utf-8",
) -> None:
    """Teach the model your own labelled messages, such as a chat's exported marks."""
    from nivaradi.models.moderation.classifier import FORMAT_VERSION, Classifier
    from nivaradi.models.moderation.features import WORD
    from nivaradi.models.moderation.fitting import Example
    from nivaradi.models.moderation.training import Start, attempts

    kind = context.info_name or ""
    check_replaceable(out)
    rows = [row for file in files for row in read_labelled(file, encoding)]
    examples = [Example(row.text, row.label) for row in rows if WORD.search(row.text)]
    if not examples:
        raise NivaradiError("No row has a word to learn from in its text column.")
    sources = [Source(file.name) for file in files]
    if not from_scratch:
        start = Start.after(Classifier.load(BUNDLED / kind, kind))
        sources += read_manifest(BUNDLED / kind).sources
    elif len({example.label for example in examples}) == 2:
        start = Start.fresh(kind, seed)
    else:
        raise NivaradiError("Training from scratch needs rows labelled 1 and rows labelled 0.")
    recipe = {"rows": len(examples), "from_scratch": from_scratch}
    manifest = Manifest(
        kind=kind, format_version=FORMAT_VERSION, recipe=recipe, seed=seed, sources=sources
    )
    tried = []
    for model in attempts(examples, start, seed, report_progress):
        tried.append((model, missed := _missed(rows, model, manifest)))
        if not missed:
            break
    # Of equals this is the first, which has moved the least from what it knew.
    model, missed = min(tried, key=lambda attempt: len(attempt[1]))
    _save(model, manifest, out)
    print(f"The model agrees with {len(rows) - len(missed):,} of the {len(rows):,} rows.")
    for row in missed[:_MOST_NAMED]:
        print(f"{row.place}: {'not' if row.label else 'still'} flagged")


def _missed(rows: Sequence[Labelled], model: Classifier, manifest: Manifest) -> list[Labelled]:
    """By the flags of `nivaradi moderate`, in which more has a say than the model's own score."""
    from nivaradi.bot.pipeline import Pipeline
    from nivaradi.bot.settings import Settings

    with TemporaryDirectory() as scratch:
        _save(model, manifest, folder := Path(scratch, "model"))
        pipeline = Pipeline(Settings().changed("pipeline", models=(folder,)))
        flags = flags_of(rows, manifest.kind, pipeline)
    return [row for row, found in zip(rows, flags, strict=True) if bool(found) != row.label]


def _save(model: Classifier, manifest: Manifest, out: Path) -> None:
    with writing(out, manifest) as folder:
        model.save(folder)
