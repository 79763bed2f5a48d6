"""Where the text commands get their input: arguments, standard input or a file."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path

from nivaradi.bot.errors import NivaradiError
from nivaradi.bot.files import (
    Format,
    Row,
    format_of,
    read_arriving_lines,
    read_lines,
    read_table,
)

_BATCH_ROWS = 256


@dataclass(frozen=True)
class Source:
    """Every input as a table. Lines of text are one with a single column."""

    batches: Iterable[list[Row]]
    header: Sequence[str] = ("text",)
    column: int = 0
    format: Format = Format.TEXT
    separator: str = ","
    title_rows: int = 0


def from_arguments(texts: Sequence[str]) -> Source:
    return Source([[Row(number, [text]) for number, text in enumerate(texts, 1)]])


def from_standard_input(encoding: str) -> Source:
    numbers = count(1)
    arriving = read_arriving_lines(sys.stdin.fileno(), encoding)
    return Source([Row(next(numbers), [line]) for line in lines] for lines in arriving)


def from_file(path: Path, column: str | None, sheet: str | None, encoding: str) -> Source:
    kind = format_of(path)
    if sheet and kind is not Format.XLSX:
        raise NivaradiError(f"--sheet chooses from a workbook, and {path} is not one.")
    if kind is Format.TEXT and column is None:
        lines = enumerate(read_lines(path, encoding), 1)
        return Source(_batched(Row(number, [line]) for number, line in lines))
    if path.exists() and not path.is_file():
        raise NivaradiError(f"{path} is not a plain file, and a table has to be read twice.")
    table = read_table(path, [column] if column else [], encoding, sheet)
    return Source(
        _batched(table.rows),
        table.header,
        table.column(column),
        Format.TSV if kind is Format.TEXT else kind,
        table.separator if kind is Format.CSV else ",",
        table.title_rows,
    )


def _batched(rows: Iterator[Row]) -> Iterator[list[Row]]:
    return iter(lambda: list(islice(rows, _BATCH_ROWS)), [])
