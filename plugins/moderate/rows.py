"""Reads a table of labelled messages, for training and for scoring."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from nivaradi.bot.errors import NivaradiError
from nivaradi.bot.files import read_records
from nivaradi.processors import Flag

if TYPE_CHECKING:
    from nivaradi.bot.pipeline import Pipeline

COLUMNS = "with the columns text and label (1 or 0, or true or false)"
_WORDS = {"true": 1, "yes": 1, "false": 0, "no": 0}


class LabelledRow(NamedTuple):
    place: str
    text: str
    label: bool
    group: str


def read_labelled(file: Path, encoding: str, group_by: str | None = None) -> list[LabelledRow]:
    rows = []
    for line, cells in read_records(file, ["text", "label", group_by or "label"], encoding):
        place, (text, label, group) = f"{file}, line {line}", cells
        rows.append(LabelledRow(place, text, _truth(label, place), group))
    if not rows:
        raise NivaradiError(f"{file} has no rows.")
    return rows


def flags_of(rows: Sequence[LabelledRow], kind: str, pipeline: Pipeline) -> list[list[Flag]]:
    with closing(pipeline):
        results = pipeline.process_many((row.text for row in rows), "moderate")
    return [[flag for flag in result.flags if flag.kind == kind] for result in results]


def _truth(cell: str, place: str) -> bool:
    """Spreadsheets save a label as `TRUE`, and pandas as `True` or `1.0`."""
    with suppress(ValueError):
        if (number := float(_WORDS.get(cell.strip().lower(), cell))) in (0, 1):
            return number == 1
    raise NivaradiError(f"{place}: the label must be 1 or 0, or true or false, not {cell[:40]!r}.")
