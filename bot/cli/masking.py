"""Removes masked values from the input's own cells, since those are written out too."""

import re

from nivaradi.bot.cli.sources import ProcessedRow, TextInput
from nivaradi.bot.files.cells import map_strings
from nivaradi.bot.files.document import Masker
from nivaradi.bot.files.formats import CHAT_EXPORTS
from nivaradi.processors import Options


def masker(options: Options) -> Masker:
    if not options.mask:
        return str
    from nivaradi.processors.mask import mask_text

    return mask_text


def mask_row(row: ProcessedRow, source: TextInput, options: Options) -> ProcessedRow:
    """Mask the processed cells, and any copy of their masked values in the row's other cells."""
    from nivaradi.processors.mask import find_details

    cells = list(row.cells)
    placeholders: dict[str, str] = {}
    for column, result in zip(source.columns, row.results, strict=True):
        if (text := column.read(cells)) != result.original:
            column.write(cells, result.original)
            edits = find_details(text)
            placeholders |= {text[edit.start : edit.end]: edit.replacement for edit in edits}
    if source.format in CHAT_EXPORTS:
        # A sender who is not in the phone's contacts is shown as a number.
        cells = [map_strings(cell, masker(options)) for cell in cells]
    if placeholders:
        values = "|".join(map(re.escape, sorted(placeholders, key=len, reverse=True)))
        pattern = re.compile(rf"(?<!\d)(?:{values})(?!\d)")

        def hide(text: str) -> str:
            return pattern.sub(lambda match: placeholders[match[0]], text)

        cells = [map_strings(cell, hide) for cell in cells]
    return row._replace(cells=cells)
