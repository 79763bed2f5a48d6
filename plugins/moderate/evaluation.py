"""`nivaradi evaluate moderation`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from nivaradi.bot.cli.common import ConfigOption, EncodingOption, JsonOption
from nivaradi.bot.cli.comparison import (
    SHIPPED,
    ComparedModelsOption,
    open_systems,
    print_side_by_side,
)
from nivaradi.bot.resources import kind_of
from nivaradi.plugins.moderate.rows import COLUMNS, LabelledRow, flags_of, read_labelled
from nivaradi.processors.flags import ABUSE, DEFAULT_SENSITIVITY, SPAM, Sensitivity, may_act

if TYPE_CHECKING:
    from nivaradi.bot.pipeline import Pipeline
    from nivaradi.models.scores.bootstrap import Measured


def evaluate_moderation(
    file: Annotated[Path, typer.Argument(help=f"A table {COLUMNS}.")],
    kind: Annotated[
        Literal["abuse", "spam", "advert"] | None,
        typer.Option(help="The flag to score.", show_default="that of --model, or abuse"),
    ] = None,
    by: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Add the accuracy for each of its values.")
    ] = None,
    sensitivity: Annotated[
        Sensitivity, typer.Option(help="Sets which flags count as acted on.")
    ] = DEFAULT_SENSITIVITY,
    models: ComparedModelsOption = None,
    config: ConfigOption = None,
    encoding: EncodingOption = "utf-8",
    as_json: JsonOption = False,
) -> None:
    """Score the flags of `nivaradi moderate`, as they are reported and as they may be acted on."""
    rows = read_labelled(file, encoding, by)
    roles = {kind_of(Path(folder)).role for folder in models or () if folder != SHIPPED}
    flag = kind or (SPAM if SPAM in roles and ABUSE not in roles else ABUSE)
    score = partial(_score, rows, flag, sensitivity, bool(by))
    print_side_by_side(open_systems(config, models), score, as_json)


def _score(
    rows: Sequence[LabelledRow],
    kind: str,
    sensitivity: Sensitivity,
    by_group: bool,
    pipeline: Pipeline,
) -> dict[str, float]:
    labels = [row.label for row in rows]
    flags = flags_of(rows, kind, pipeline)
    reported = [*map(bool, flags)]
    acted = [any(may_act(flag, sensitivity) for flag in found) for found in flags]
    scores = {
        "messages": len(labels),
        "macro_f1": macro_f1(labels, reported).value / 100,
        "caught": _share(reported, labels, True),
        "innocent_flagged": _share(reported, labels, False),
        "caught_to_act": _share(acted, labels, True),
        "innocent_to_act": _share(acted, labels, False),
    }
    outcomes = defaultdict(list)
    for row, flagged in zip(rows, reported, strict=True):
        outcomes[f"accuracy:{row.group}" if by_group else "accuracy"].append(row.label == flagged)
    return scores | {name: sum(right) / len(right) for name, right in sorted(outcomes.items())}


def macro_f1(labels: Sequence[bool], predictions: Sequence[bool]) -> Measured:
    """The mean F1 of the classes that occur, in points."""
    from nivaradi.models.scores.bootstrap import Measured

    def score(counts: Sequence[int]) -> float:
        *correct, errors = counts
        return 100 * fmean(2 * hits / (2 * hits + errors) for hits in correct if hits + errors)

    pairs = zip(labels, predictions, strict=True)
    return Measured([(a and b, not (a or b), a != b) for a, b in pairs], score)


def _share(flagged: Sequence[bool], labels: Sequence[bool], among: bool) -> float:
    chosen = [flag for flag, label in zip(flagged, labels, strict=True) if label == among]
    return sum(chosen) / max(len(chosen), 1)
