"""`nivaradi train abuse` and `nivaradi train spam`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from math import nan
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from nivaradi.bot.cli.common import (
    EncodingOption,
    OutOption,
    SeedOption,
    report_progress,
    start_tensorflow,
    training_progress,
)
from nivaradi.bot.cli.verdict import EvaluationSet, ForceOption, hold_out, judged, unseen_rows
from nivaradi.bot.errors import NivaradiError
from nivaradi.bot.files import read_lines
from nivaradi.models.folder import BUNDLED, Manifest, Source, read_manifest, writing
from nivaradi.plugins.moderate.evaluation import macro_f1
from nivaradi.plugins.moderate.rows import COLUMNS, LabelledRow, flags_of, read_labelled

if TYPE_CHECKING:
    from nivaradi.bot.pipeline import Pipeline
    from nivaradi.models.moderation.classifier import TextClassifier
    from nivaradi.models.scores.bootstrap import Measured


def train_classifier(
    context: typer.Context,
    files: Annotated[list[Path], typer.Argument(help=f"Tables {COLUMNS}.")],
    out: OutOption,
    dev: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Score on this table, and hold out no other rows."),
    ] = None,
    from_scratch: Annotated[
        bool, typer.Option("--from-scratch", help="Do not start from the shipped model.")
    ] = False,
    force: ForceOption = False,
    seed: SeedOption = 0,
    encoding: EncodingOption = "utf-8",
) -> None:
    """Teach the model your own labelled messages, such as a chat's exported marks."""
    from nivaradi.models.moderation.classifier import FORMAT_VERSION, GENERAL

    kind = context.info_name or ""
    base = None if from_scratch else BUNDLED / kind
    rows, set_aside = _usable([row for file in files for row in read_labelled(file, encoding)])
    if from_scratch and len({row.label for row in rows}) < 2:
        raise NivaradiError("Training from scratch needs rows labelled 1 and rows labelled 0.")
    text_of = attrgetter("text")
    if dev:
        trial_rows = rows
        held_out = unseen_rows(read_labelled(dev, encoding), map(text_of, rows), text_of)
    else:
        trial_rows, held_out = hold_out(rows, text_of, seed)
    manifest = Manifest(
        kind=kind,
        format_version=FORMAT_VERSION,
        recipe={"rows": len(rows), "from_scratch": from_scratch},
        seed=seed,
        sources=[Source(f.name) for f in files] + (read_manifest(base).sources if base else []),
    )
    general = read_labelled(BUNDLED / kind / GENERAL, "utf-8")
    scored_on = _evaluation_set(held_out, kind), _evaluation_set(general, kind)
    with judged(out, *scored_on, base=base, force=force) as run:
        if len(trial_rows) < len(rows):
            with writing(run.trial_folder, manifest) as folder:
                _train(kind, base, trial_rows, seed).save(folder)
        with writing(run.folder, manifest) as folder:
            _train(kind, base, rows, seed).save(folder)
        run.unused_rows += set_aside + _not_learnt(rows, kind, run.folder)


def _usable(rows: Sequence[LabelledRow]) -> tuple[list[LabelledRow], list[tuple[str, str]]]:
    """The rows to learn from, and the place of each of the others with the reason."""
    from nivaradi.models.moderation.features import WORD

    def words(row: LabelledRow) -> tuple[str, ...]:
        return tuple(WORD.findall(row.text.lower()))

    places: dict[tuple[str, ...], dict[bool, str]] = defaultdict(dict)
    for row in rows:
        places[words(row)].setdefault(row.label, row.place)
    usable, set_aside = [], []
    for row in rows:
        if not (key := words(row)):
            set_aside.append((row.place, "it has no word"))
        elif opposite := places[key].get(not row.label):
            set_aside.append((row.place, f"{opposite} gives the same text the other label"))
        else:
            usable.append(row)
    if not usable:
        raise NivaradiError("No row can be learnt from. {}: {}.".format(*set_aside[0]))
    return usable, set_aside


def _train(kind: str, base: Path | None, rows: Sequence[LabelledRow], seed: int) -> TextClassifier:
    start_tensorflow()
    from nivaradi.models.moderation.classifier import REHEARSAL, TextClassifier
    from nivaradi.models.moderation.training.adaptation import fine_tune, train_from_scratch
    from nivaradi.models.moderation.training.batches import LabelledText
    from nivaradi.models.moderation.training.initial import untrained

    report_progress(f"Training on {len(rows):,} rows")
    initial = TextClassifier.load(base, kind) if base else untrained(kind, seed)
    # The label is for both experts of a mixture. It says nothing of the gate, or of adverts.
    known = 2 if initial.is_mixture else 1
    unknown = (nan,) * (initial.outputs - known)
    texts = [LabelledText(row.text, (row.label,) * known + unknown) for row in rows]
    with training_progress() as progress:
        if base:
            return fine_tune(initial, texts, list(read_lines(base / REHEARSAL)), seed, progress)
        return train_from_scratch(initial, texts, seed, progress)


def _evaluation_set(rows: Sequence[LabelledRow], kind: str) -> EvaluationSet:
    def measure(pipeline: Pipeline) -> dict[str, Measured]:
        flagged = [*map(bool, flags_of(rows, kind, pipeline))]
        return {"macro-F1": macro_f1([row.label for row in rows], flagged)}

    return EvaluationSet(len(rows), measure)


def _not_learnt(rows: Sequence[LabelledRow], kind: str, model: Path) -> list[tuple[str, str]]:
    """By the flags of `nivaradi moderate`, which the model's own score does not decide alone."""
    from nivaradi.bot.pipeline import Pipeline
    from nivaradi.bot.settings import Settings

    flags = flags_of(rows, kind, Pipeline(Settings().with_overrides("pipeline", models=(model,))))
    return [
        (row.place, "it is not flagged" if row.label else "it is still flagged")
        for row, found in zip(rows, flags, strict=True)
        if bool(found) != row.label
    ]
