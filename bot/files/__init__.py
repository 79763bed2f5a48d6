"""Users' files, as people really save them: text, CSV, TSV, JSON Lines and xlsx."""

from nivaradi.bot.files.reading import read_records, read_table
from nivaradi.bot.files.text import read_lines

__all__ = ["read_lines", "read_records", "read_table"]
