"""CSV and TSV: detects the separator and quoting, and guards output against formula injection."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import IO

from nivaradi.bot.errors import NivaradiError
from nivaradi.bot.files.lines import MAX_LINE_LENGTH, read_raw_lines
from nivaradi.bot.files.table import (
    SAMPLE_ROWS,
    Dialect,
    Row,
    Table,
    filled_width,
    find_header,
    has_column_names,
    make_table,
)

_SEPARATORS = ",;\t|"
# It stops an unclosed quote from swallowing a whole file.
csv.field_size_limit(MAX_LINE_LENGTH)

# In a file without quoting, a spreadsheet would still strip the quotes around a formula.
_FORMULA = {True: re.compile(r"[\t\r]|\s*[=+@-]"), False: re.compile(r'[\t\r]|[\s"]*[=+@-]')}
# A number, a phone number or a handle names no function and no link, so it can call nothing.
_HARMLESS = re.compile(
    r" *(?:[+-][\d.,]*(?:[eE][+-]?\d+)?%?|\+[\d(][\d ().\xa0-]*+|@[\w.\u0b80-\u0dff\u200d-]+)\s*"
)
_NEEDS_QUOTES = re.compile(r"[\t\r\n]")


def read_delimited(path: Path, wanted: Sequence[str], encoding: str, default: str) -> Table:
    # `max` keeps the first of equals, which is the separator that the file's name promises.
    separator = max(
        default + _SEPARATORS, key=lambda s: _separator_score(path, wanted, encoding, s, default)
    )
    quoted = separator != "\t" or _uses_quotes(path, encoding)
    rows = _quoted_rows(path, encoding, separator) if quoted else _plain_rows(path, encoding)
    table = make_table(path, rows, wanted)
    table.dialect = Dialect(separator, quoted)
    return table


def write_delimited(
    file: IO[str], rows: Iterable[Sequence[str]], dialect: Dialect, guard_formulas: bool
) -> int:
    """Returns the number of cells that got an apostrophe, because they could run as a formula."""
    # RFC 4180 asks for CRLF. With LF alone, the csv module would not quote a cell that holds a CR.
    writer = csv.writer(file, delimiter=dialect.separator, lineterminator="\r\n")
    starts_formula = _FORMULA[dialect.quoted].match
    guarded = 0
    for row in rows:
        cells = list(row)
        for at, cell in enumerate(row):
            if guard_formulas and starts_formula(cell) and not _HARMLESS.fullmatch(cell):
                cells[at] = f"'{cell}"
                guarded += 1
        if dialect.quoted or any(map(_NEEDS_QUOTES.search, cells)):
            writer.writerow(cells)
        else:
            file.write(dialect.separator.join(cells) + "\r\n")
    return guarded


def _separator_score(
    path: Path, wanted: Sequence[str], encoding: str, separator: str, default: str
) -> tuple[bool, bool, float]:
    """How well the file's first rows read with this separator."""
    sample: list[Row] = []
    tabs = separator == "\t"
    rows = _plain_rows(path, encoding) if tabs else _quoted_rows(path, encoding, separator)
    with suppress(NivaradiError):
        for row in islice(filter(filled_width, rows), SAMPLE_ROWS):
            sample.append(Row(row.line, [cell.strip('"') for cell in row.cells]))
    if not sample:
        return False, False, 0
    header, *body = sample[find_header(sample, wanted) :]
    named, width = has_column_names(header, wanted), len(header.cells)
    agreement = sum(len(row.cells) == width for row in [header, *body]) / (len(body) + 1)
    # Every wrong separator reads a file as one neat column.
    if width == 1:
        return named, False, separator == default
    return named, agreement > 0.5 and len(body) * 2 >= len(sample) - 4, agreement


def _uses_quotes(path: Path, encoding: str) -> bool:
    """Spreadsheets quote the cells of a TSV file, but to most other writers a quote is text."""
    needed = False
    raw: list[str] = []

    def lines() -> Iterator[str]:
        for line in read_raw_lines(path, encoding, newline=""):
            raw.append(line)
            yield line

    try:
        for number, cells in enumerate(csv.reader(lines(), delimiter="\t", strict=True)):
            needed = needed or _shows_quoting(raw, cells, is_first=number == 0)
            raw.clear()
    except csv.Error:
        return False
    return needed


def _shows_quoting(lines: list[str], cells: list[str], is_first: bool) -> bool:
    """Whether the quotes in the lines of one row can only be there to mark its cells."""
    pieces = lines[0].split("\t")
    return (
        (is_first and lines[0].startswith('"') and '"\t"' in lines[0])
        or len(lines) > 1
        or len(pieces) > max(len(cells), 1)
        or any(piece.startswith('"') and '""' in piece for piece in pieces)
    )


def _quoted_rows(path: Path, encoding: str, separator: str) -> Iterator[Row]:
    reader = csv.reader(read_raw_lines(path, encoding, ""), delimiter=separator, strict=True)
    line = 1
    try:
        for cells in reader:
            yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise NivaradiError(
            f"{path}, line {line}: {error}. A quoted cell must end with a quote, and a quote "
            "inside it must be doubled."
        ) from None


def _plain_rows(path: Path, encoding: str) -> Iterator[Row]:
    # A lone CR is text, unless it ends the first line too, as in what old Macs saved.
    ending = "\r" if next(read_raw_lines(path, encoding, ""), "").endswith("\r") else "\n"
    for number, line in enumerate(read_raw_lines(path, encoding, ending), 1):
        yield Row(number, line.removesuffix("\n").removesuffix("\r").split("\t"))
