"""Opens text files, compressed or not, and turns their faults into errors that name the cause."""

import codecs
import gzip
import lzma
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import Enum
from pathlib import Path
from typing import IO, Any

from nivaradi.models.errors import NivaradiError

COMPRESSORS: dict[str, Callable[..., Any]] = {".xz": lzma.open, ".gz": gzip.open}
_READ_SIZE = 2**15


class Format(Enum):
    TEXT = (".txt",)
    CSV = (".csv",)
    TSV = (".tsv", ".tab")
    JSONL = (".jsonl", ".ndjson")
    XLSX = (".xlsx", ".xlsm")


def format_of(path: Path) -> Format:
    """What a file holds, by its name: `Pairs.TSV.xz` is TSV, and any unknown ending is text."""
    suffix = path.suffix.lower()
    if suffix in COMPRESSORS:
        suffix = Path(path.stem).suffix.lower()
    if suffix in (".xls", ".ods", ".numbers"):
        raise NivaradiError(f"{path}: {suffix} is not supported. Use .xlsx or .csv.")
    return next((kind for kind in Format if suffix in kind.value), Format.TEXT)


@contextmanager
def open_text(path: Path, encoding: str = "utf-8", newline: str = "\n") -> Iterator[IO[str]]:
    opener = COMPRESSORS.get(path.suffix.lower(), open)
    try:
        with opener(path, "rt", encoding=_codec(encoding), newline=newline) as file:
            yield file
    except UnicodeError:
        raise NivaradiError(
            f"{path} is not {encoding} text. Save it as UTF-8, or name its encoding with "
            "--encoding, such as utf-16 or cp1252."
        ) from None
    except (OSError, EOFError, lzma.LZMAError) as error:
        cause = getattr(error, "strerror", None) or error
        raise NivaradiError(f"Cannot read {path}: {cause}") from error


def read_lines(path: Path, encoding: str = "utf-8") -> Iterator[str]:
    """Every line, empty ones too, without its ending. Only LF or CRLF ends a line."""
    with open_text(path, encoding) as file:
        for line in file:
            yield line[:-1].removesuffix("\r") if line.endswith("\n") else line


def read_arriving_lines(descriptor: int, encoding: str = "utf-8") -> Iterator[list[str]]:
    """The lines of a pipe or terminal, in batches of whatever has arrived.

    A stream cannot be read again, so a byte that does not decode costs only its own line: it
    becomes a lone surrogate, which the pipeline refuses and the output turns back into the byte.
    """
    decoder = codecs.getincrementaldecoder(_codec(encoding))("surrogateescape")
    unfinished: list[str] = []
    while chunk := os.read(descriptor, _READ_SIZE):
        *lines, rest = decoder.decode(chunk).split("\n")
        if lines:
            lines[0] = "".join([*unfinished, lines[0]])
            unfinished.clear()
            yield [line.removesuffix("\r") for line in lines]
        unfinished.append(rest)
    if last := "".join(unfinished) + decoder.decode(b"", final=True):
        yield [last]


def _codec(encoding: str) -> str:
    try:
        return "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
    except LookupError:
        raise NivaradiError(f"There is no encoding named {encoding}.") from None
