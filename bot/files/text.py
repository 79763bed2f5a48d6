"""Opens text files, compressed or not, and turns their faults into errors that name the cause."""

import codecs
import gzip
import lzma
import os
import zlib
from collections.abc import Callable, Iterator
from enum import Enum
from functools import partial
from pathlib import Path
from typing import Any

from nivaradi.bot.errors import NivaradiError

COMPRESSORS: dict[str, Callable[..., Any]] = {".xz": lzma.open, ".gz": gzip.open}
MAX_LINE_LENGTH = 10_000_000
"""Far above the longest message, but a file without line breaks cannot fill the memory."""
_TOO_LONG = f"a line has {MAX_LINE_LENGTH:,} characters or more, which is past the limit."
_READ_SIZE = 2**15


class Format(Enum):
    TEXT = (".txt",)
    CSV = (".csv",)
    TSV = (".tsv", ".tab")
    JSONL = (".jsonl", ".ndjson", ".json")
    XLSX = (".xlsx", ".xlsm")


def format_of(path: Path) -> Format:
    """What a file holds, by its name: `Pairs.TSV.xz` is TSV, and any unknown ending is text."""
    suffix = path.suffix.lower()
    if suffix in COMPRESSORS:
        suffix = Path(path.stem).suffix.lower()
        if suffix in Format.XLSX.value:
            raise NivaradiError(f"{path}: a workbook is compressed already. Use plain .xlsx.")
    if suffix in (".xls", ".ods", ".numbers"):
        raise NivaradiError(f"{path}: {suffix} is not supported. Use .xlsx or .csv.")
    return next((kind for kind in Format if suffix in kind.value), Format.TEXT)


def read_raw_lines(path: Path, encoding: str, newline: str | None) -> Iterator[str]:
    """Lines with their endings. `newline` is as for `open`."""
    opener = COMPRESSORS.get(path.suffix.lower(), open)
    try:
        with opener(path, "rt", encoding=_codec(encoding), newline=newline) as file:
            for number, line in enumerate(iter(partial(file.readline, MAX_LINE_LENGTH), ""), 1):
                if len(line) == MAX_LINE_LENGTH:
                    raise NivaradiError(f"{path}, line {number}: {_TOO_LONG}")
                yield line
    except UnicodeError:
        raise _wrong_encoding(path, encoding) from None
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise NivaradiError(f"Cannot read {path}: {cause}") from error


def read_lines(path: Path, encoding: str = "utf-8") -> Iterator[str]:
    """Every line, empty ones too, without its ending. Only LF or CRLF ends a line."""
    for line in read_raw_lines(path, encoding, newline="\n"):
        yield line[:-1].removesuffix("\r") if line.endswith("\n") else line


def read_arriving_lines(descriptor: int, encoding: str = "utf-8") -> Iterator[list[str]]:
    """The lines of a pipe or terminal, in batches of whatever has arrived.

    A stream cannot be read again, so a byte that does not decode costs only its own line: it
    becomes a lone surrogate, which the pipeline refuses and the output turns back into the byte.
    """
    decoder = codecs.getincrementaldecoder(_codec(encoding))("surrogateescape")
    unfinished = ""
    try:
        while chunk := os.read(descriptor, _READ_SIZE):
            *lines, rest = decoder.decode(chunk).split("\n")
            if lines:
                lines[0], unfinished = unfinished + lines[0], ""
                yield [line.removesuffix("\r") for line in lines]
            unfinished += rest
            if len(unfinished) >= MAX_LINE_LENGTH:
                raise NivaradiError(f"Standard input: {_TOO_LONG}")
        if last := unfinished + decoder.decode(b"", final=True):
            yield [last]
    except UnicodeError:
        # In an encoding such as UTF-16, nothing after a fault can be trusted.
        raise _wrong_encoding("Standard input", encoding) from None


def _codec(encoding: str) -> str:
    try:
        # Unlike a look-up, this also refuses codecs that are not for text, such as hex.
        "".encode(encoding)
    except (LookupError, UnicodeError):
        raise NivaradiError(f"There is no encoding named {encoding}.") from None
    return "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding


def _wrong_encoding(source: Path | str, encoding: str) -> NivaradiError:
    return NivaradiError(
        f"{source} is not {encoding} text. Save it as UTF-8, or name its encoding with "
        "--encoding, such as utf-16 or cp1252."
    )
