"""Writes tables and documents. An output file appears whole or not at all."""

import io
import os
import shutil
import stat
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import BinaryIO, TextIO

from nivaradi.bot.errors import NivaradiError
from nivaradi.bot.files.delimited import write_delimited
from nivaradi.bot.files.document import Masker
from nivaradi.bot.files.formats import DOCUMENTS, Format
from nivaradi.bot.files.json_records import write_json_array, write_jsonl
from nivaradi.bot.files.lines import COMPRESSORS, style_of
from nivaradi.bot.files.subtitles import rewrite_subtitles
from nivaradi.bot.files.table import Dialect
from nivaradi.bot.files.telegram import rewrite_telegram
from nivaradi.bot.files.whatsapp import rewrite_whatsapp
from nivaradi.processors import Result

_REWRITERS = {
    Format.SRT: rewrite_subtitles,
    Format.WEBVTT: rewrite_subtitles,
    Format.TELEGRAM: rewrite_telegram,
    Format.WHATSAPP: rewrite_whatsapp,
}


@contextmanager
def open_output(path: Path | None) -> Iterator[BinaryIO]:
    """Standard output, or a hidden file that is renamed to `path` if the block ends well."""
    if path is None:
        yield sys.stdout.buffer
        return
    # Renaming onto a link would cut it, and onto a device such as /dev/null would replace it.
    in_place = path.exists() and not path.is_file()
    target = path.resolve()
    partial = path if in_place else target.with_name(f".{target.name}.{os.getpid()}.partial")
    try:
        with COMPRESSORS.get(path.suffix.lower(), open)(partial, "wb") as file:
            if target.is_file():
                shutil.copymode(target, partial)
            yield file
        if not in_place:
            partial.replace(target)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise NivaradiError(f"Cannot write {path}: {error.strerror or error}") from error
    finally:
        if not in_place:
            partial.unlink(missing_ok=True)


def is_on_disk(file: BinaryIO) -> bool:
    """Whether output goes to a file, by name or by redirection, and not to a pipe or a screen."""
    return stat.S_ISREG(os.fstat(file.fileno()).st_mode)


def write_table(
    file: BinaryIO,
    kind: Format,
    header: Sequence[str],
    rows: Iterable[Sequence[str]],
    *,
    dialect: Dialect | None = None,
    guard_formulas: bool = True,
    types: Mapping[int, type] | None = None,
    source: Path | None = None,
) -> int:
    """Write a table, and return the number of cells that were guarded against running as formulas.

    Args:
        dialect: For CSV and TSV, if it is not the usual one.
        guard_formulas: For CSV and TSV.
        types: For Parquet, as in `write_parquet`.
        source: For Parquet, as in `write_parquet`.
    """
    if kind in DOCUMENTS:
        raise NivaradiError(f"A table cannot be written as {kind}.")
    if kind in (Format.JSONL, Format.JSON_ARRAY, Format.PARQUET):
        check_unique(header, kind)
    match kind:
        case Format.XLSX:
            from nivaradi.bot.files.xlsx import write_xlsx

            write_xlsx(file, chain([header], rows))
        case Format.PARQUET:
            from nivaradi.bot.files.parquet import write_parquet

            write_parquet(file, header, rows, types or {}, source)
        case Format.JSONL | Format.JSON_ARRAY:
            with _as_text(file) as text:
                (write_jsonl if kind is Format.JSONL else write_json_array)(text, header, rows)
        case _:
            # Without a byte-order mark, Excel assumes the local code page and garbles Sinhala.
            is_marked = kind is Format.CSV and is_on_disk(file)
            dialect = dialect or Dialect("\t" if kind is Format.TSV else ",")
            with _as_text(file, "utf-8-sig" if is_marked else "utf-8") as text:
                return write_delimited(text, chain([header], rows), dialect, guard_formulas)
    return 0


def check_unique(header: Sequence[str], kind: Format) -> None:
    if len(set(header)) < len(header):
        raise NivaradiError(f"Two columns have the same name, so one would be lost in {kind}.")


def write_document(
    file: BinaryIO,
    kind: Format,
    source: Path,
    encoding: str,
    results: Iterable[Result],
    mask: Masker,
) -> None:
    """Copy the source, with each message's text replaced by that of its result."""
    with _as_text(file, *style_of(source, encoding)) as text:
        text.writelines(_REWRITERS[kind](source, encoding, results, mask))


@contextmanager
def _as_text(file: BinaryIO, encoding: str = "utf-8", newline: str = "") -> Iterator[TextIO]:
    # Half an emoji has no UTF-8, so it is written as JSON would write it.
    text = io.TextIOWrapper(
        file, encoding, errors="backslashreplace", newline=newline, write_through=True
    )
    try:
        yield text
    finally:
        text.detach()
