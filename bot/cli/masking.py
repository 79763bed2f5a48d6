"""Redacts personal data from the input columns that are copied to the output."""

from nivaradi.bot.cli.sources import ProcessedRow, TextInput
from nivaradi.bot.files.cells import map_strings
from nivaradi.bot.files.document import Masker
from nivaradi.bot.files.formats import CHAT_EXPORTS
from nivaradi.processors import Options
from nivaradi.processors.edits import apply_edits


def masker(options: Options) -> Masker:
    if not options.mask:
        return str
    from nivaradi.processors.mask import mask_text

    return mask_text


def mask_row(row: ProcessedRow, source: TextInput, options: Options) -> ProcessedRow:
    """Mask the processed cells, and any copy of their masked values in the row's other cells."""
    from nivaradi.processors.mask import detail_key, find_details

    cells = list(row.cells)
    masked: set[str] = set()
    for column, result in zip(source.columns, row.results, strict=True):
        if (text := column.read(cells)) != result.original:
            column.write(cells, result.original)
            masked.update(detail_key(text[edit.start : edit.end]) for edit in find_details(text))

    def hide(text: str) -> str:
        found = find_details(text)
        return apply_edits(text, (e for e in found if detail_key(text[e.start : e.end]) in masked))

    if source.format in CHAT_EXPORTS:
        # A sender who is not in the phone's contacts is shown as a number.
        cells = [map_strings(cell, masker(options)) for cell in cells]
    elif masked:
        cells = [map_strings(cell, hide) for cell in cells]
    return row._replace(cells=cells)
