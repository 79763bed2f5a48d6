"""Excel workbooks as tables: choosing the sheet to read, and writing one a row at a time."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import IO, Any

import openpyxl
from openpyxl.cell import WriteOnlyCell

from nivaradi.bot.errors import NivaradiError
from nivaradi.bot.files.table import SAMPLE_ROWS, Row, Table, extent, make_table, names_columns
from nivaradi.bot.files.workbook import TypedCell, Workbook

_MAX_ROWS, _MAX_CELL_LENGTH = 1_048_576, 32_767
# XML cannot hold most control characters. Excel spells them, and its own escape, as _xHHHH_.
_NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def read_xlsx(path: Path, wanted: Sequence[str], sheet: str | None) -> Table:
    book = Workbook(path)
    names = book.sheet_names
    samples = {name: list(islice(filter(extent, book.rows(name)), SAMPLE_ROWS)) for name in names}
    if sheet:
        fitting = [name for name in names if name.casefold() == sheet.casefold()]
    else:
        filled = [name for name in names if samples[name]] or names[:1]
        fitting = [n for n in filled if any(names_columns(r, wanted) for r in samples[n])] or filled
    if len(fitting) != 1:
        raise NivaradiError(
            f"Say with --sheet which sheet of {path} to read or, for a command without that "
            f"option, save it as a file of its own. Its sheets are: {', '.join(names)}."
        )
    # A sheet stores no empty cell, yet a column at the end may have no name.
    width = max(map(extent, samples[fitting[0]]), default=0)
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
            sheet.append([_written(sheet, cell) for cell in row])
    finally:
        # Saving is also what closes and removes the sheet's temporary file.
        book.save(file)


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
