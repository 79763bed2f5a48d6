"""Parses the sheets of an xlsx file a row at a time, with its shared strings kept on disk.

No library does this in constant memory. From 10,000 to 100,000 rows of 200 characters, openpyxl 3.1
in read-only mode grows from 4 to 34 MB and python-calamine 0.12 from 6 to 49 MB, since both hold
every shared string. This parser stays at 1 MB, and is as fast as openpyxl.
"""

import posixpath
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from xml.etree.ElementTree import Element, fromstring, iterparse
from zipfile import BadZipFile, ZipFile

from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format, is_timedelta_format
from openpyxl.utils import column_index_from_string
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel, from_ISO8601
from openpyxl.utils.escape import unescape

from nivaradi.bot.errors import NivaradiError
from nivaradi.bot.files.cells import typed_cell
from nivaradi.bot.files.table import Row

MAX_UNPACKED_BYTES = 4 * 2**30
_GENERAL = "General"
_is_date = lru_cache(is_date_format)


class XlsxParser:
    def __init__(self, path: Path) -> None:
        self._path = path
        with self._explaining_errors():
            self._archive = ZipFile(path)
            if sum(member.file_size for member in self._archive.infolist()) > MAX_UNPACKED_BYTES:
                raise NivaradiError(f"{path} unpacks to more than the limit of 4 GiB.")
            main = self._relationships("")["officeDocument"]
            book, links = self._parse(main), self._relationships(main)
            self._sheets = {
                sheet.attrib["name"]: links[link]
                for sheet in book.iterfind("{*}sheets/{*}sheet")
                for key, link in sheet.attrib.items()
                if key.endswith("}id")
            }
            from_1904 = any(e.get("date1904") in ("1", "true") for e in book)
            self._epoch = MAC_EPOCH if from_1904 else WINDOWS_EPOCH
            self._formats = self._read_formats(links.get("styles"))
            self._strings = self._store_strings(links.get("sharedStrings"))

    @property
    def sheet_names(self) -> list[str]:
        return list(self._sheets)

    def rows(self, sheet: str) -> Iterator[Row]:
        number = 0
        with self._explaining_errors():
            for row in self._stream(self._sheets[sheet], "sheetData", "row"):
                number, column = int(row.get("r", number + 1)), 0
                cells: list[str] = []
                for cell in row:
                    letters = cell.get("r", "").rstrip("0123456789")
                    column = column_index_from_string(letters) if letters else column + 1
                    if text := self._read_cell(cell):
                        cells += [*[""] * (column - 1 - len(cells)), text]
                yield Row(number, cells)

    def _read_cell(self, cell: Element) -> str:
        kind, namespace = cell.get("t", "n"), cell.tag[:-1]
        if kind == "inlineStr":
            return "".join(map(_text, cell.findall(f"{namespace}is")))
        if not (written := cell.findtext(f"{namespace}v")):
            # Only a program that has worked a formula out saves its value.
            formula = cell.findtext(f"{namespace}f")
            return f"={formula}" if formula and kind != "str" else ""
        if kind == "s":
            (text,) = self._strings.execute("SELECT text FROM s WHERE id = ?", [int(written)])
            return str(text[0], "utf-8", "surrogatepass")
        if kind in ("str", "e"):
            return unescape(written)
        number_format = self._formats.get(cell.get("s", "0"), _GENERAL)
        return typed_cell(self._value(kind, written, number_format), number_format)

    def _value(self, kind: str, written: str, number_format: str) -> object:
        if kind == "b":
            return written in ("1", "true")
        if kind == "d":
            return from_ISO8601(written)
        number = int(written) if written.lstrip("-").isdigit() else float(written)
        if _is_date(number_format):
            # A number that no date has is left a number.
            with suppress(OverflowError, ValueError):
                return from_excel(number, self._epoch, is_timedelta_format(number_format))
        return number

    def _read_formats(self, part: str | None) -> dict[str, str]:
        """The number format of each style."""
        styles = self._parse(part) if part else Element("")
        known = BUILTIN_FORMATS | {
            int(own.attrib["numFmtId"]): own.attrib["formatCode"]
            for own in styles.iterfind("{*}numFmts/{*}numFmt")
        }
        return {
            str(number): known.get(int(style.get("numFmtId", 0)), _GENERAL)
            for number, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        }

    def _store_strings(self, part: str | None) -> sqlite3.Connection:
        # With no name, SQLite keeps a few pages in memory and the rest in a temporary file, which
        # the system removes however the process ends.
        strings = sqlite3.connect("", check_same_thread=False)
        strings.execute("CREATE TABLE s (id INTEGER PRIMARY KEY, text BLOB)")
        items = self._stream(part, "sst", "si") if part else ()
        texts = (_text(item).encode(errors="surrogatepass") for item in items)
        strings.executemany("INSERT INTO s VALUES (?, ?)", enumerate(texts))
        return strings

    def _relationships(self, part: str) -> dict[str, str]:
        """The parts that this one refers to, each under its id and under its type."""
        folder, name = posixpath.split(part)
        return {
            key: posixpath.normpath(posixpath.join(folder, link.attrib["Target"])).lstrip("/")
            for link in self._parse(posixpath.join(folder, "_rels", f"{name}.rels"))
            for key in (link.attrib["Id"], posixpath.basename(link.attrib["Type"]))
        }

    def _parse(self, part: str) -> Element:
        return fromstring(self._archive.read(part))

    def _stream(self, part: str, parent_name: str, child_name: str) -> Iterator[Element]:
        """Each child, which is dropped from the tree once it has been read."""
        with self._archive.open(part) as file:
            events = iterparse(file, ("start", "end"))
            parent = next((e for _, e in events if e.tag.endswith(f"}}{parent_name}")), None)
            if parent is None:
                return
            child_tag = parent.tag.removesuffix(parent_name) + child_name
            for event, element in events:
                if element.tag == child_tag and event == "end":
                    yield element
                    parent.clear()

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except (
            *(OSError, EOFError, BadZipFile, zlib.error, RuntimeError, sqlite3.Error),
            *(LookupError, OverflowError, SyntaxError, ValueError),
        ) as error:
            raise NivaradiError(f"Cannot read {self._path} as an xlsx workbook: {error}") from error


def _text(string: Element) -> str:
    """A string is plain or in runs of formatting. Its phonetic guide is left out."""
    runs = (part for part in string if part.tag.endswith("}r"))
    parts = [*string, *(part for run in runs for part in run)]
    return unescape("".join(part.text or "" for part in parts if part.tag.endswith("}t")))
