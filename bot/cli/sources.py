"""Where the text commands get their input: arguments, standard input or a file."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path
from typing import NamedTuple

from nivaradi.bot.errors import NivaradiError
from nivaradi.bot.files import Format, Row, read_lines, read_table
from nivaradi.bot.files.cells import RichCell
from nivaradi.bot.files.formats import DOCUMENTS
from nivaradi.bot.files.lines import read_arriving_lines
from nivaradi.bot.files.reading import detect_format
from nivaradi.bot.files.table import Column, Dialect
from nivaradi.processors import Message, Options, Result

_BATCH_ROWS = 256


class ProcessedRow(NamedTuple):
    line: int
    cells: list[str]
    results: Sequence[Result]
    """One for each of the input's `columns`."""


ProcessedBatches = Iterable[list[ProcessedRow]]


@dataclass(frozen=True)
class TextInput:
    """Every input as a table. Lines of text are one with a single column."""

    batches: Iterable[list[Row]]
    reread: Callable[[], Iterable[Row]] = tuple
    """Another pass over the rows, if they come from a plain file."""
    header: Sequence[str] = ("text",)
    columns: Sequence[Column] = (Column("text", 0),)
    """Those to process."""
    format: Format = Format.TEXT
    path: Path | None = None
    encoding: str = "utf-8"
    dialect: Dialect | None = None
    title_rows: int = 0

    @property
    def unit(self) -> str:
        """What the numbers of its rows count."""
        is_numbered = self.format in (Format.JSON_ARRAY, Format.PARQUET, Format.TELEGRAM)
        return "row" if is_numbered else "line"

    def messages(self, rows: Iterable[Row], options: Options) -> list[Message]:
        return [
            _message(column.read(cells), str(line), options)
            for line, cells in rows
            for column in self.columns
        ]

    def attach(self, rows: Iterable[Row], results: Iterable[Result]) -> list[ProcessedRow]:
        """Give each row the results of its `messages`."""
        remaining = iter(results)
        return [ProcessedRow(*row, [*islice(remaining, len(self.columns))]) for row in rows]


def open_input(
    texts: Sequence[str], path: Path | None, names: Sequence[str], sheet: str | None, encoding: str
) -> TextInput:
    if path:
        return _from_file(path, names, sheet, encoding)
    if texts:
        return TextInput([[Row(number, [text]) for number, text in enumerate(texts, 1)]])
    return _from_standard_input(encoding)


def _from_standard_input(encoding: str) -> TextInput:
    # Unbuffered, since a thread that still waits on the buffer's lock would crash Python at exit.
    # Unlike the descriptor, it gives UTF-8 from a Windows console.
    stream = open(sys.stdin.fileno(), "rb", buffering=0, closefd=False)  # noqa: SIM115
    numbers, arriving = count(1), read_arriving_lines(stream, encoding)
    return TextInput([Row(next(numbers), [line]) for line in lines] for lines in arriving)


def _from_file(path: Path, names: Sequence[str], sheet: str | None, encoding: str) -> TextInput:
    kind = detect_format(path, encoding)
    if sheet and kind is not Format.XLSX:
        raise NivaradiError(f"--sheet chooses from a workbook, and {path} is not one.")
    if kind is Format.TEXT and not names:

        def lines() -> Iterator[Row]:
            return (Row(at, [line]) for at, line in enumerate(read_lines(path, encoding), 1))

        return TextInput(_batched(lines()), lines, path=path)
    if path.exists() and not path.is_file():
        raise NivaradiError(f"{path} is not a plain file, and a table has to be read twice.")
    table = read_table(path, names, encoding, sheet)
    columns = [*map(table.select, names)] or [table.select("text" if kind in DOCUMENTS else None)]
    return TextInput(
        _batched(table.rows),
        lambda: read_table(path, names, encoding, sheet).rows,
        table.header,
        list(dict.fromkeys(columns)),
        Format.TSV if kind is Format.TEXT else kind,
        path,
        encoding,
        table.dialect,
        table.title_rows,
    )


def _batched(rows: Iterator[Row]) -> Iterator[list[Row]]:
    return iter(lambda: list(islice(rows, _BATCH_ROWS)), [])


def _message(cell: str, identifier: str, options: Options) -> Message:
    if isinstance(cell, RichCell):
        return Message(str(cell), identifier, options, cell.protected, cell.links)
    return Message(str(cell), identifier, options)
