"""Decodes text files and streams, compressed or not, and splits them into lines."""

import codecs
import gzip
import io
import lzma
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

from nivaradi.bot.errors import NivaradiError

COMPRESSORS: dict[str, Callable[..., Any]] = {".xz": lzma.open, ".gz": gzip.open}
MAX_LINE_LENGTH = 10_000_000
"""Far above the longest message, but a file without line breaks cannot fill the memory."""
_READ_SIZE = 2**15
# Longer than any message, so a CR inside the first one is not taken for the line ending.
_ENDING_SAMPLE = 2**16


@contextmanager
def open_text(path: Path, encoding: str, newline: str | None) -> Iterator[TextIO]:
    """As `open`, with any failure to read or decode turned into an error that names the cause."""
    try:
        with _open_bytes(path) as raw:
            codec = _codec(encoding, raw.peek(2))
            with io.TextIOWrapper(raw, codec, newline=newline) as file:
                yield file
    except UnicodeError:
        raise _wrong_encoding(path, encoding) from None
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise NivaradiError(f"Cannot read {path}: {cause}") from error


def read_raw_lines(path: Path, encoding: str, newline: str | None) -> Iterator[str]:
    """Lines with their endings. `newline` is as for `open`."""
    with open_text(path, encoding, newline) as file:
        for number, line in enumerate(iter(partial(file.readline, MAX_LINE_LENGTH), ""), 1):
            check_length(len(line), path, number)
            yield line


def read_lines(path: Path, encoding: str = "utf-8") -> Iterator[str]:
    """Every line, empty ones too, without its ending: LF, CRLF, or CR in a file with no LF."""
    with open_text(path, encoding, newline="") as file:
        for lines in _split_lines(iter(partial(file.read, _READ_SIZE), ""), path):
            yield from lines


def read_arriving_lines(stream: io.RawIOBase, encoding: str = "utf-8") -> Iterator[list[str]]:
    """The lines of a pipe or terminal, in batches of whatever has arrived.

    A stream cannot be read again, so a byte that does not decode costs only its own line: it
    becomes a lone surrogate, which the pipeline refuses and the output turns back into the byte.
    """

    def decoded() -> Iterator[str]:
        chunk = stream.read(_READ_SIZE)
        decoder = codecs.getincrementaldecoder(_codec(encoding, chunk))("surrogateescape")
        while chunk:
            yield decoder.decode(chunk)
            chunk = stream.read(_READ_SIZE)
        yield decoder.decode(b"", final=True)

    try:
        yield from _split_lines(decoded(), "Standard input")
    except UnicodeError:
        # In an encoding such as UTF-16, nothing after a bad byte can be trusted.
        raise _wrong_encoding("Standard input", encoding) from None


def style_of(path: Path, encoding: str) -> tuple[str, str]:
    """The codec and the line ending that keep this file's UTF-8 byte-order mark and its CRLF."""
    is_crlf = next(read_raw_lines(path, encoding, newline=""), "").endswith("\r\n")
    with _open_bytes(path) as raw:
        is_marked = raw.read(len(codecs.BOM_UTF8)) == codecs.BOM_UTF8
    return "utf-8-sig" if is_marked else "utf-8", "\r\n" if is_crlf else "\n"


def check_length(length: int, source: Path | str, line: int, what: str = "a line") -> None:
    if length >= MAX_LINE_LENGTH:
        raise NivaradiError(
            f"{source}, line {line}: {what} has {MAX_LINE_LENGTH:,} characters or more, "
            "which is past the limit."
        )


def _split_lines(chunks: Iterator[str], source: Path | str) -> Iterator[list[str]]:
    head = ""
    for chunk in chunks:
        head += chunk
        if "\n" in chunk or len(head) > _ENDING_SAMPLE:
            break
    ending = "\r" if "\n" not in head and "\r" in head[:-1] else "\n"
    unfinished, count = "", 0
    for chunk in chain([head], chunks):
        *lines, rest = chunk.split(ending)
        if lines:
            lines[0], unfinished = unfinished + lines[0], ""
            count += len(lines)
            yield [line.removesuffix("\r").removeprefix("\n") for line in lines]
        unfinished += rest
        check_length(len(unfinished), source, count + 1)
    if unfinished:
        yield [unfinished.removesuffix("\r")]


def _open_bytes(path: Path) -> Any:
    return COMPRESSORS.get(path.suffix.lower(), open)(path, "rb")


def _codec(encoding: str, first_bytes: bytes) -> str:
    try:
        # Unlike a look-up, this also refuses codecs that are not for text, such as hex.
        "".encode(encoding)
    except (LookupError, UnicodeError):
        raise NivaradiError(f"There is no encoding named {encoding}.") from None
    if codecs.lookup(encoding).name != "utf-8":
        return encoding
    # Excel's "Unicode Text" and Windows PowerShell's redirection write UTF-16.
    is_utf16 = first_bytes.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return "utf-16" if is_utf16 and not first_bytes.startswith(codecs.BOM_UTF32_LE) else "utf-8-sig"


def _wrong_encoding(source: Path | str, encoding: str) -> NivaradiError:
    return NivaradiError(
        f"{source} is not {encoding} text. Save it as UTF-8, or name its encoding with "
        "--encoding, such as cp1252."
    )
