"""Excel workbooks, read and written a row at a time."""

import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, time
from itertools import islice
from pathlib import Path
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

from openpyxl import Workbook, load_workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.utils.escape import unescape

from nivaradi.bot.files.table import SAMPLE_ROWS, Row, Table, extent, make_table, names_columns
from nivaradi.models.errors import NivaradiError

MAX_UNPACKED_BYTES = 4 * 2**30
_MAX_ROWS, _MAX_CELL_LENGTH = 1_048_576, 32_767
# XML cannot hold most control characters. Excel spells them, and its own escape, as _xHHHH_.
_NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


class TypedCell(str):
    """A number, date or truth value as text, with what it takes to write it back as it was."""

    value: Any
    number_format: str


def read_xlsx(path: Path, wanted: Sequence[str], sheet: str | None) -> Table:
    # openpyxl warns of each feature that it would drop on saving, and it saves nothing here.
    warnings.filterwarnings("ignore", module="openpyxl")
    book = _open(path, data_only=False)
    names = [each.title for each in book.worksheets]
    if sheet:
        fitting = [name for name in names if name.casefold() == sheet.casefold()]
    else:
        samples = {
            n: list(islice(filter(extent, _rows(path, book, n)), SAMPLE_ROWS)) for n in names
        }
        filled = [name for name in names if samples[name]] or names[:1]
        fitting = [n for n in filled if any(names_columns(r, wanted) for r in samples[n])] or filled
    if len(fitting) != 1:
        raise NivaradiError(f"Say with --sheet which sheet of {path} to read: {', '.join(names)}.")
    return make_table(path, _rows(path, book, fitting[0]), wanted)


def write_xlsx(file: IO[bytes], rows: Iterable[Sequence[str]]) -> None:
    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    try:
        for number, row in enumerate(rows, 1):
            if number > _MAX_ROWS or max(map(len, row)) > _MAX_CELL_LENGTH:
                raise NivaradiError(
                    f"Row {number:,} does not fit in a workbook, which holds {_MAX_ROWS:,} rows "
                    f"and {_MAX_CELL_LENGTH:,} characters in a cell. Write a .csv file instead."
                )
            sheet.append([_written(sheet, cell) for cell in row])
    finally:
        # Saving is also what closes and removes the sheet's temporary file.
        book.save(file)


def _open(path: Path, data_only: bool) -> Any:
    try:
        with ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked > MAX_UNPACKED_BYTES:
            raise NivaradiError(f"{path} unpacks to more than the limit of 4 GiB.")
        return load_workbook(path, read_only=True, data_only=data_only)
    except (OSError, BadZipFile, KeyError, ValueError, SyntaxError) as error:
        raise NivaradiError(f"Cannot read {path} as an xlsx workbook: {error}") from error


def _rows(path: Path, book: Any, name: str) -> Iterator[Row]:
    # openpyxl reads either formulas or their saved values, so a formula calls for a second pass.
    computed: Iterator[tuple[int, Any]] | None = None
    for number, cells in _numbered(path, book[name]):
        if any(cell.data_type == "f" for cell in cells):
            computed = computed or _numbered(path, _open(path, data_only=True)[name])
            values = next(row for at, row in computed if at == number)
            cells = [c if v.value is None else v for c, v in zip(cells, values, strict=True)]
        yield Row(number, [_read(cell) for cell in cells])


def _numbered(path: Path, sheet: Any) -> Iterator[tuple[int, Any]]:
    # Some writers state a wrong size for the sheet, and openpyxl would stop reading there.
    sheet.reset_dimensions()
    try:
        yield from enumerate(sheet.iter_rows(), 1)
    except (BadZipFile, ValueError, SyntaxError) as error:
        raise NivaradiError(f"{path} is damaged: {error}") from error


def _read(cell: Any) -> str:
    value = cell.value
    if value is None or isinstance(value, str):
        return unescape(value or "")
    if isinstance(value, datetime) and value.time() == time():
        text = str(value.date())
    elif type(value) is int and not cell.number_format.strip("0"):
        text = str(value).zfill(len(cell.number_format))
    else:
        text = str(value)
    typed = TypedCell(text)
    typed.value, typed.number_format = value, cell.number_format
    return typed


def _written(sheet: Any, text: str) -> Any:
    if isinstance(text, TypedCell):
        cell = WriteOnlyCell(sheet, text.value)
        cell.number_format = text.number_format
        return cell
    if not text:
        return None
    cell = WriteOnlyCell(sheet, _NEEDS_ESCAPE.sub(lambda m: f"_x{ord(m[0]):04X}_", text))
    cell.data_type = "s"
    return cell
