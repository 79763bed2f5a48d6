"""The one way into a table, for the text commands and for training alike."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from nivaradi.bot.errors import NivaradiError
from nivaradi.bot.files.delimited import read_delimited
from nivaradi.bot.files.jsonl import read_jsonl
from nivaradi.bot.files.table import Row, Table
from nivaradi.bot.files.text import Format, format_of, read_raw_lines


def read_table(
    path: Path, wanted: Sequence[str] = (), encoding: str = "utf-8", sheet: str | None = None
) -> Table:
    """`wanted` are the names of columns that the caller needs, which helps to find the header."""
    match format_of(path):
        case Format.XLSX:
            from nivaradi.bot.files.xlsx import read_xlsx

            return read_xlsx(path, wanted, sheet)
        case Format.JSONL:
            return read_jsonl(path, encoding)
        case other:
            return read_delimited(path, wanted, encoding, "," if other is Format.CSV else "\t")


def read_records(
    path: Path, columns: Sequence[str], encoding: str = "utf-8", optional: Sequence[str] = ()
) -> Iterator[Row]:
    """The line number of each row, with its cells in `columns` and then in `optional`."""
    table = read_table(path, columns, encoding)
    positions: list[int | None] = [table.column(name) for name in columns]
    positions += [table.column(name) if table.has(name) else None for name in optional]
    return (
        Row(line, ["" if at is None else str(cells[at]) for at in positions])
        for line, cells in table.rows
    )


def read_filled(
    path: Path, columns: Sequence[str], encoding: str = "utf-8", optional: Sequence[str] = ()
) -> Iterator[Row]:
    """As `read_records`, with the cells trimmed, where every row must fill each of `columns`."""
    for line, cells in read_records(path, columns, encoding, optional):
        for name, cell in zip(columns, cells, strict=False):
            if not cell.strip():
                raise NivaradiError(f"{path}, line {line}: {name} is empty.")
        yield Row(line, [cell.strip() for cell in cells])


def read_texts(path: Path, encoding: str = "utf-8") -> Iterator[str]:
    """The lines of a text file, or those of the column that holds a table's text."""
    if format_of(path) is Format.TEXT:
        # Nothing is paired with these lines, so a lone CR may end one too.
        return (line.removesuffix("\n") for line in read_raw_lines(path, encoding, newline=None))
    table = read_table(path, encoding=encoding)
    at = table.column(None, advice=f"In {path}, name the wanted column text.")
    return (line for row in table.rows for line in row.cells[at].splitlines())
