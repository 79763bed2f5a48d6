"""Opens text files, compressed or not, and turns their faults into errors that name the cause."""

import codecs
import gzip
import lzma
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from nivaradi.models.errors import NivaradiError

_OPENERS: dict[str, Callable[..., IO[str]]] = {".xz": lzma.open, ".gz": gzip.open}


def format_of(path: Path) -> str:
    """The ending that says what a file holds: `.tsv` for `Pairs.TSV.xz`."""
    suffix = path.suffix.lower()
    return Path(path.stem).suffix.lower() if suffix in _OPENERS else suffix


@contextmanager
def open_text(path: Path, encoding: str = "utf-8", newline: str = "\n") -> Iterator[IO[str]]:
    opener = _OPENERS.get(path.suffix.lower(), open)
    try:
        codec = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
    except LookupError:
        raise NivaradiError(f"There is no encoding named {encoding}.") from None
    try:
        with opener(path, "rt", encoding=codec, newline=newline) as file:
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
