"""Reads a file of any format as a table, for the text commands and for training alike."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from nivaradi.bot.errors import NivaradiError
from nivaradi.bot.files.delimited import read_delimited
from nivaradi.bot.files.formats import SUBTITLES, Format, format_of
from nivaradi.bot.files.json_records import read_json_array, read_jsonl
from nivaradi.bot.files.lines import open_text, read_raw_lines
from nivaradi.bot.files.subtitles import read_subtitles
from nivaradi.bot.files.table import Row, Table
from nivaradi.bot.files.telegram import is_telegram, read_telegram
from nivaradi.bot.files.whatsapp import is_whatsapp, read_whatsapp

_JSON_SAMPLE = 2**18


def detect_format(path: Path, encoding: str = "utf-8") -> Format:
    """As `format_of`, but by content where formats share an ending. A pipe is not looked into."""
    kind = format_of(path)
    if kind is Format.TEXT and path.is_file() and is_whatsapp(path, encoding):
        return Format.WHATSAPP
    if kind is not Format.JSONL or not path.is_file():
        return kind
    with open_text(path, encoding, newline=None) as file:
        head = file.read(_JSON_SAMPLE).strip()
    if head.startswith("["):
        return Format.JSON_ARRAY
    with suppress(RecursionError, ValueError):
        _, end = json.JSONDecoder().raw_decode(head)
        if end < len(head):
            return Format.JSONL
    return Format.TELEGRAM if is_telegram(head) else Format.JSONL


def read_table(
    path: Path, wanted: Sequence[str] = (), encoding: str = "utf-8", sheet: str | None = None
) -> Table:
    """`wanted` are the names of columns that the caller needs, which helps to find the header."""
    match detect_format(path, encoding):
        case Format.XLSX:
            from nivaradi.bot.files.xlsx import read_xlsx

            return read_xlsx(path, wanted, sheet)
        case Format.PARQUET:
            from nivaradi.bot.files.parquet import read_parquet

            return read_parquet(path, wanted)
        case Format.JSONL:
            return read_jsonl(path, wanted, encoding)
        case Format.JSON_ARRAY:
            return read_json_array(path, wanted, encoding)
        case Format.TELEGRAM:
            return read_telegram(path, wanted, encoding)
        case Format.WHATSAPP:
            return read_whatsapp(path, encoding)
        case kind if kind in SUBTITLES:
            return read_subtitles(path, encoding)
        case kind:
            return read_delimited(path, wanted, encoding, "," if kind is Format.CSV else "\t")


def read_records(
    path: Path, columns: Sequence[str], encoding: str = "utf-8", optional: Sequence[str] = ()
) -> Iterator[Row]:
    """The line number of each row, with its cells in `columns` and then in `optional`."""
    table = read_table(path, columns, encoding)
    selected = [
        *map(table.select, columns),
        *(table.select(name) if table.has(name) else None for name in optional),
    ]
    return (
        Row(line, [str(column.read(cells)) if column else "" for column in selected])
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
    if detect_format(path, encoding) is Format.TEXT:
        # Nothing is paired with these lines, so any CR may end one.
        return (line.removesuffix("\n") for line in read_raw_lines(path, encoding, newline=None))
    table = read_table(path, encoding=encoding)
    at = table.column(None, advice=f"In {path}, name the wanted column text.")
    return (line for row in table.rows for line in row.cells[at].splitlines())
