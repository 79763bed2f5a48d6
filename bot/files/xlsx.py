"""Excel workbooks as tables: choosing the sheet to read, and writing one a row at a time."""

import errno
import math
import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date, time, timedelta
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl
from lxml.etree import SerialisationError  # type: ignore[import-untyped]
from openpyxl.cell import WriteOnlyCell
from openpyxl.writer.excel import ExcelWriter

from nivaradi.bot.errors import NivaradiError
from nivaradi.bot.files.cells import TypedCell, value_of
from nivaradi.bot.files.table import (
    SAMPLE_ROWS,
    Row,
    Table,
    filled_width,
    has_column_names,
    make_table,
)
from nivaradi.bot.files.xlsx_parser import XlsxParser

_MAX_ROWS, _MAX_CELL_LENGTH = 1_048_576, 32_767
_MAX_DIGITS, _FIRST_YEAR = 15, 1900
# XML cannot hold most control characters. Excel spells them, and its own escape, as _xHHHH_.
_NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def read_xlsx(path: Path, wanted: Sequence[str], sheet: str | None) -> Table:
    book = XlsxParser(path)
    names = book.sheet_names
    samples = {
        name: list(islice(filter(filled_width, book.rows(name)), SAMPLE_ROWS)) for name in names
    }
    if sheet:
        fitting = [name for name in names if name.casefold() == sheet.casefold()]
    else:
        filled = [name for name in names if samples[name]] or names[:1]
        fitting = [
            n for n in filled if any(has_column_names(r, wanted) for r in samples[n])
        ] or filled
    if len(fitting) != 1:
        raise NivaradiError(
            f"Say with --sheet which sheet of {path} to read or, for a command without that "
            f"option, save it as a file of its own. Its sheets are: {', '.join(names)}."
        )
    # A sheet stores no empty cell, yet a column at the end may have no name.
    width = max(map(filled_width, samples[fitting[0]]), default=0)
    rows = (Row(line, cells + [""] * (width - len(cells))) for line, cells in book.rows(fitting[0]))
    return make_table(path, rows, wanted)


def write_xlsx(file: IO[bytes], rows: Iterable[Sequence[str]]) -> None:
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    try:
        for number, row in enumerate(rows, 1):
            if number > _MAX_ROWS or max(map(len, row)) > _MAX_CELL_LENGTH:
                raise NivaradiError(
                    f"Row {number:,} does not fit in a workbook, which holds {_MAX_ROWS:,} rows "
                    f"and {_MAX_CELL_LENGTH:,} characters in a cell. Write a .csv file instead."
                )
            sheet.append([_sheet_cell(sheet, cell) for cell in row])
        # `book.save` would leave the archive open after an error, to fail again when collected.
        with ZipFile(file, "w", ZIP_DEFLATED) as archive:
            ExcelWriter(book, archive).write_data()
    except SerialisationError as error:
        # lxml gives a system error as its name, such as IO_ENOSPC.
        number = getattr(errno, str(error).removeprefix("IO_"), errno.EIO)
        cause = f"{os.strerror(number)}, in the folder for temporary files"
        raise OSError(number, cause) from error
    finally:
        _remove_temporary_file(sheet)


def _remove_temporary_file(sheet: Any) -> None:
    """openpyxl collects the rows in a file, and has no public way to abandon a sheet."""
    if writer := sheet._writer:
        for stream in filter(None, (sheet._rows, writer)):
            with suppress(SerialisationError, OSError):
                stream.close()
        with suppress(FileNotFoundError):
            writer.cleanup()


def _sheet_cell(sheet: Any, text: str) -> Any:
    if not text:
        return None
    number_format = text.number_format if isinstance(text, TypedCell) else None
    value = value_of(text)
    if number_format or _fits_excel(value):
        cell = WriteOnlyCell(sheet, value)
        cell.number_format = number_format or cell.number_format
        return cell
    cell = WriteOnlyCell(sheet, _NEEDS_ESCAPE.sub(lambda m: f"_x{ord(m[0]):04X}_", text))
    cell.data_type = "s"
    return cell


def _fits_excel(value: object) -> bool:
    """Excel would round a long id, and has no time zones. Such values are written as text."""
    if isinstance(value, float):
        return math.isfinite(value)
    if isinstance(value, int | Decimal):
        return len(Decimal(value).as_tuple().digits) <= _MAX_DIGITS
    is_naive = isinstance(value, date | time | timedelta) and not getattr(value, "tzinfo", None)
    return is_naive and getattr(value, "year", _FIRST_YEAR) >= _FIRST_YEAR
