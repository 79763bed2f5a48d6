"""Users' files, as people really save them: text, CSV, TSV, JSON Lines and xlsx."""

from nivaradi.bot.files.reading import read_filled, read_records, read_table, read_texts
from nivaradi.bot.files.table import Row, Table
from nivaradi.bot.files.text import Format, format_of, read_arriving_lines, read_lines
from nivaradi.bot.files.writing import is_on_disk, open_output, write_table

__all__ = [
    "Format",
    "Row",
    "Table",
    "format_of",
    "is_on_disk",
    "open_output",
    "read_arriving_lines",
    "read_filled",
    "read_lines",
    "read_records",
    "read_table",
    "read_texts",
    "write_table",
]
