"""How the text commands write results: a line each, new columns, or new text in a document."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO

from nivaradi.bot.cli.masking import masker
from nivaradi.bot.cli.sources import ProcessedBatches, ProcessedRow, TextInput
from nivaradi.bot.columns import ResultColumn, flags_cell, result_columns
from nivaradi.bot.errors import NivaradiError
from nivaradi.bot.files import Format, format_of, write_table
from nivaradi.bot.files.cells import CELLS, json_cell, json_object, typed_cell
from nivaradi.bot.files.formats import DOCUMENTS, SUBTITLES
from nivaradi.bot.files.writing import check_unique, write_document
from nivaradi.processors import Options, Result


def output_format(path: Path | None, source: TextInput, options: Options) -> Format:
    """The input's own format, unless the output's name gives another or it cannot hold results."""
    kind = source.format
    can_rewrite = options.rewrite and [column.name for column in source.columns] == ["text"]
    if path:
        kind = format_of(path)
        is_json = ".json" in map(str.lower, path.suffixes[-2:]) and kind is Format.JSONL
        if is_json and source.format in (Format.JSON_ARRAY, Format.TELEGRAM):
            kind = source.format if can_rewrite else Format.JSON_ARRAY
        elif kind is Format.TEXT and source.format is Format.WHATSAPP and can_rewrite:
            kind = Format.WHATSAPP
    elif kind in (Format.XLSX, Format.PARQUET) or (kind in DOCUMENTS and not can_rewrite):
        kind = Format.CSV
    if kind in SUBTITLES and not (kind is source.format and can_rewrite):
        raise NivaradiError(
            f"{path}: {kind} can be written only from {kind}, by a command that changes their text."
        )
    if kind is Format.TEXT and len(source.columns) > 1:
        raise NivaradiError(f"{path} can hold only one column. Write a table, such as .csv.")
    return kind


def write(
    file: BinaryIO,
    batches: ProcessedBatches,
    source: TextInput,
    options: Options,
    kind: Format,
    guard_formulas: bool,
) -> int:
    """Returns the number of cells that were guarded against running as formulas."""
    if kind is Format.TEXT:
        _write_text(file, batches, source, options)
    elif kind in DOCUMENTS and source.path:
        results = (result for batch in batches for row in batch for result in row.results)
        write_document(file, kind, source.path, source.encoding, results, masker(options))
    else:
        return _write_columns(file, batches, source, options, kind, guard_formulas)
    return 0


def write_json(file: BinaryIO, batches: ProcessedBatches, source: TextInput) -> None:
    """A result a line, with the row's other columns under `input`, as in Kafka's output."""
    check_unique(source.header, Format.JSONL)

    def lines(row: ProcessedRow) -> Iterator[bytes]:
        others = dict(zip(source.header, row.cells, strict=True))
        for column in source.columns:
            others = CELLS.without(others, column.name)
        for column, result in zip(source.columns, row.results, strict=True):
            extra = {"column": column.name} if len(source.columns) > 1 else {}
            if others:
                extra["input"] = json_cell(others, json_object(others))
            members = json_object(extra)[1:].encode(errors="backslashreplace")
            yield result.to_json()[:-1] + (b"," if extra else b"") + members

    _write_lines(file, batches, lines)


def _write_text(
    file: BinaryIO, batches: ProcessedBatches, source: TextInput, options: Options
) -> None:
    def line(result: Result) -> bytes:
        text = result.text if options.rewrite else flags_cell(result) or "ok"
        # Only an argument that has line breaks of its own may take more than one line.
        if source.format is not Format.TEXT or "\n" not in result.original:
            text = text.replace("\r\n", " ").replace("\n", " ")
        # From standard input, a surrogate stands for a byte. From a table, it is half an emoji.
        from_text = source.format is Format.TEXT
        return text.encode(errors="surrogateescape" if from_text else "backslashreplace")

    _write_lines(file, batches, lambda row: map(line, row.results))


def _write_columns(
    file: BinaryIO,
    batches: ProcessedBatches,
    source: TextInput,
    options: Options,
    kind: Format,
    guard_formulas: bool,
) -> int:
    header = list(source.header)
    added: list[tuple[int, ResultColumn]] = []
    for at, column in enumerate(source.columns):
        for new in result_columns(column.name, options, taken=header):
            added.append((at, new))
            header.append(new.name)
    rows = (
        [*row.cells, *(typed_cell(new.value(row.results[at])) for at, new in added)]
        for batch in batches
        for row in batch
    )
    types = _source_types(source, options) if kind is Format.PARQUET else {}
    types |= {at: new.value_type for at, (_, new) in enumerate(added, len(source.header))}
    keeps_dialect = kind is source.format and (
        kind is Format.CSV or (source.dialect and source.dialect.separator == "\t")
    )
    return write_table(
        file,
        kind,
        header,
        rows,
        dialect=source.dialect if keeps_dialect else None,
        guard_formulas=guard_formulas,
        types=types,
        source=source.path if source.format is Format.PARQUET else None,
    )


def _source_types(source: TextInput, options: Options) -> dict[int, type]:
    """Parquet needs each column's type before its first row."""
    from nivaradi.bot.files.parquet import infer_types

    types = {}
    if source.format in (Format.JSON_ARRAY, Format.JSONL, Format.TELEGRAM, Format.XLSX):
        types = infer_types(row.cells for row in source.reread())
    if options.mask:
        # Even in a column of numbers, a placeholder is text.
        types |= {column.position: str for column in source.columns if not column.is_nested}
    return types


def _write_lines(
    file: BinaryIO, batches: ProcessedBatches, lines: Callable[[ProcessedRow], Iterator[bytes]]
) -> None:
    for batch in batches:
        file.write(b"".join(line + b"\n" for row in batch for line in lines(row)))
        file.flush()
