"""Writes output so that it appears whole or not at all."""

import io
import os
import shutil
import stat
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import BinaryIO, TextIO

from nivaradi.bot.errors import NivaradiError
from nivaradi.bot.files.delimited import write_delimited
from nivaradi.bot.files.jsonl import write_jsonl
from nivaradi.bot.files.text import COMPRESSORS, Format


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
        raise NivaradiError(f"Cannot write {path}: {error.strerror}") from error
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
    separator: str = ",",
) -> None:
    """`separator` is for CSV, where it follows the language that Excel runs in."""
    if kind is Format.XLSX:
        from nivaradi.bot.files.xlsx import write_xlsx

        write_xlsx(file, chain([header], rows))
        return
    # Without a byte-order mark, Excel takes CSV for the local code page and garbles Sinhala.
    marked = kind is Format.CSV and is_on_disk(file)
    with _as_text(file, "utf-8-sig" if marked else "utf-8") as text:
        if kind is Format.JSONL:
            write_jsonl(text, header, rows)
        else:
            write_delimited(text, chain([header], rows), "\t" if kind is Format.TSV else separator)


@contextmanager
def _as_text(file: BinaryIO, encoding: str) -> Iterator[TextIO]:
    # Half an emoji has no UTF-8, so it is written as JSON would write it.
    text = io.TextIOWrapper(
        file, encoding, errors="backslashreplace", newline="", write_through=True
    )
    try:
        yield text
    finally:
        text.detach()
