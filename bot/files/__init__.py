"""Reads and writes users' files: text, tables, chat exports and subtitles."""

from nivaradi.bot.files.formats import Format, format_of
from nivaradi.bot.files.lines import read_lines
from nivaradi.bot.files.reading import read_filled, read_records, read_table, read_texts
from nivaradi.bot.files.table import Row, Table
from nivaradi.bot.files.writing import open_output, write_table

__all__ = [
    "Format",
    "Row",
    "Table",
    "format_of",
    "open_output",
    "read_filled",
    "read_lines",
    "read_records",
    "read_table",
    "read_texts",
    "write_table",
]
