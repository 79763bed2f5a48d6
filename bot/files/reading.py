"""The one way into a table, for the text commands and for training alike."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from nivaradi.bot.files.delimited import read_delimited
from nivaradi.bot.files.table import Row, Table
from nivaradi.bot.files.text import format_of


def read_table(path: Path, wanted: Sequence[str] = (), encoding: str = "utf-8") -> Table:
    """`wanted` are the names of columns that the caller needs, which helps to find the header."""
    return read_delimited(path, wanted, encoding, "," if format_of(path) == ".csv" else "\t")


def read_records(path: Path, columns: Sequence[str], encoding: str = "utf-8") -> Iterator[Row]:
    """The line number of each row, with its cells in the named columns."""
    table = read_table(path, columns, encoding)
    positions = [table.column(name) for name in columns]
    return (Row(row.line, [row.cells[at] for at in positions]) for row in table.rows)
