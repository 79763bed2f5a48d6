"""Lets an `evaluate` command score several models on one set, with significance tests."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

from nivaradi.bot.cli.common import open_pipeline, print_scores, read_settings
from nivaradi.bot.resources import kind_of

if TYPE_CHECKING:
    from nivaradi.bot.pipeline import Pipeline
    from nivaradi.models.scores.bootstrap import Measured

SHIPPED = "shipped"

# Text, since a Path would not tell the word from the folder `./shipped`.
ComparedModelsOption = Annotated[
    list[str] | None,
    typer.Option(
        "--model",
        metavar="DIR",
        help=f"Score a trained model. Repeat it to compare models with the first, and give the "
        f"word {SHIPPED} for the shipped one.",
    ),
]


class NamedPipeline(NamedTuple):
    name: str
    pipeline: Pipeline


def open_systems(config: Path | None, models: Sequence[str] | None) -> list[NamedPipeline]:
    """Models of one role are compared. A model that has its role to itself serves with each.

    All are opened now, so that a damaged one is refused before any is scored.
    """
    from nivaradi.bot.pipeline import Pipeline

    folders = [name for name in models or () if name != SHIPPED]
    roles = Counter(map(_role, folders))
    shared = [folder for folder in folders if roles[_role(folder)] == 1]
    systems = []
    for name in models or ():
        if name == SHIPPED:
            systems.append(
                NamedPipeline(
                    name, Pipeline(read_settings(config).with_overrides("pipeline", models=()))
                )
            )
        elif name not in shared:
            systems.append(NamedPipeline(name, open_pipeline(config, map(Path, [*shared, name]))))
        elif shared == folders and name == shared[0]:
            systems.append(
                NamedPipeline(" + ".join(shared), open_pipeline(config, map(Path, shared)))
            )
    return systems or [NamedPipeline(SHIPPED, open_pipeline(config))]


def print_comparison(
    systems: Sequence[tuple[str, Mapping[str, Measured]]],
    facts: Mapping[str, float | str],
    as_json: bool,
) -> None:
    """`systems` has each one's name and metrics, and `facts` whatever holds for them all."""
    from nivaradi.models.scores.bootstrap import CONFIDENCE, RESAMPLES, compare

    names, measures = zip(*systems, strict=True)
    rows: list[dict[str, Any]] = [{"model": name, "scores": {}} for name in names]
    for metric in measures[0]:
        estimates, differences = compare([measured[metric] for measured in measures])
        for row, estimate in zip(rows, estimates, strict=True):
            row["scores"][metric] = estimate._asdict()
        for row, difference in zip(rows[1:], differences, strict=True):
            row["scores"][metric]["difference"] = difference._asdict()
    facts = {**facts, "resamples": RESAMPLES, "confidence": CONFIDENCE, "baseline": names[0]}
    if as_json:
        print(json.dumps({**facts, "models": rows}, ensure_ascii=False))
        return
    table = []
    for metric in measures[0]:
        table.append([metric, "score", "interval", "difference", "interval", "p"])
        table += [[row["model"], *_cells(row["scores"][metric])] for row in rows]
        table.append([""] * len(table[0]))
    print_table(table)
    print_scores(facts)


def print_side_by_side(
    systems: Sequence[NamedPipeline],
    score: Callable[[Pipeline], Mapping[str, float]],
    as_json: bool,
) -> None:
    """A column of plain scores for each system."""
    columns = [(name, score(pipeline)) for name, pipeline in systems]
    first = columns[0][1]
    if len(columns) == 1:
        print_scores(first, as_json)
    elif as_json:
        models = [{"model": name, "scores": scores} for name, scores in columns]
        print(json.dumps({"models": models}, ensure_ascii=False))
    else:
        rows = ([metric, *(str(round(s[metric], 4)) for _, s in columns)] for metric in first)
        print_table([["", *(name for name, _ in columns)], *rows])


def print_table(table: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for name, *figures in table:
        print("  ".join([name.ljust(widths[0]), *map(str.rjust, figures, widths[1:])]).rstrip())


def _cells(score: Mapping[str, Any]) -> list[str]:
    cells = ["{value:.2f}", "{low:.2f} to {high:.2f}"]
    against = ["{value:+.2f}", "{low:+.2f} to {high:+.2f}", "{p:.3f}"]
    difference = score.get("difference")
    return [cell.format_map(score) for cell in cells] + [
        cell.format_map(difference) if difference else "" for cell in against
    ]


def _role(folder: str) -> str:
    return kind_of(Path(folder)).role
