"""Rows under a header, whatever format they came from, and how that header is found."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from nivaradi.bot.errors import NivaradiError
from nivaradi.bot.files.cells import CELLS

SAMPLE_ROWS = 50
_TEXT_COLUMN_NAMES = {
    name + plural
    for name in ("text", "comment", "message", "body", "content", "review", "feedback", "sentence")
    for plural in ("", "s")
}


class Row(NamedTuple):
    line: int
    cells: list[str]


class Dialect(NamedTuple):
    """How the cells of a CSV or TSV file are separated."""

    separator: str = ","
    quoted: bool = True


class Column(NamedTuple):
    """A column of a table, or a field that is nested in one."""

    name: str
    position: int
    is_nested: bool = False

    def read(self, cells: Sequence[str]) -> str:
        if not self.is_nested:
            return cells[self.position]
        return CELLS.get({self._root: cells[self.position]}, self.name) or ""

    def write(self, cells: list[str], text: str) -> None:
        if self.is_nested:
            text = CELLS.replace({self._root: cells[self.position]}, self.name, text)[self._root]
        cells[self.position] = text

    @property
    def _root(self) -> str:
        return self.name.partition(".")[0]


@dataclass
class Table:
    path: Path
    header: list[str]
    rows: Iterator[Row]
    """Each as wide as the header. Empty rows are left out."""
    title_rows: int = 0
    dialect: Dialect | None = None
    is_container: Mapping[str, bool] = field(default_factory=dict)
    """Where values can nest: whether each column or wanted path holds only objects and lists."""

    def has(self, name: str) -> bool:
        """Whether there is such a column, in any letter case."""
        return bool(_positions(self.header, [name]))

    def column(self, name: str | None, advice: str = "") -> int:
        """The position of the named column or, without a name, of the one that holds text."""
        exact = [at for at, cell in enumerate(self.header) if cell == name]
        found = exact or _positions(self.header, [name] if name else [])
        if len(found) == 1 or (name is None and len(self.header) == 1):
            return found[0] if found else 0
        if name is None:
            cause = advice or f"Say with --column which column of {self.path} holds the text."
        else:
            cause = f"{self.path} has {'more than one' if found else 'no'} column named {name}."
        raise NivaradiError(f"{cause} Its columns are: {', '.join(self.header)}.")

    def select(self, name: str | None) -> Column:
        """As `column`, but the name may be the path of a nested field, such as `comment.body`."""
        if name and name in self.is_container and name not in self.header:
            column = Column(name, self.header.index(name.partition(".")[0]), is_nested=True)
        else:
            column = Column(self.header[at := self.column(name)], at)
        if self.is_container.get(column.name):
            raise NivaradiError(
                f"In {self.path}, {column.name} holds objects or lists, not text. Name a field of "
                f"an object as {column.name}.FIELD, or save one record a row, as pandas does with "
                "orient='records'."
            )
        return column


def make_table(path: Path, rows: Iterable[Row], wanted: Sequence[str]) -> Table:
    """Find the header among the first rows, below any title."""
    filled = (row for row in rows if filled_width(row))
    sample = list(islice(filled, SAMPLE_ROWS))
    if not sample:
        raise NivaradiError(f"{path} is empty.")
    at = find_header(sample, wanted)
    # A column may have no name, but a cell past the header's last separator has no column.
    width = min(len(sample[at].cells), max(map(filled_width, sample[at:])))
    body = (_pad_or_trim(path, row, width) for row in chain(sample[at + 1 :], filled))
    return Table(path, sample[at].cells[:width], body, title_rows=at)


def find_header(sample: Sequence[Row], wanted: Sequence[str]) -> int:
    """A title is narrower than the rows below it, and does not name the wanted columns."""
    widths = Counter(map(filled_width, sample))
    usual = max(widths, key=lambda width: (widths[width], width))
    wide = [at for at, row in enumerate(sample) if filled_width(row) >= usual]
    named = [at for at, row in enumerate(sample) if has_column_names(row, wanted)]
    if wanted and named:
        return max(named, key=lambda at: min(filled_width(sample[at]), usual))
    # A guessed name may as well be a cell of data, so it wins only just below a title.
    first = wide[0]
    below = (at for at in wide[:3] if at in named and _is_title(sample[first], sample[at]))
    return next(below, first)


def has_column_names(row: Row, wanted: Sequence[str]) -> bool:
    if wanted:
        return all(_positions(row.cells, [name]) for name in wanted)
    return bool(_positions(row.cells, []))


def filled_width(row: Row) -> int:
    """The row's width without the empty cells at its end."""
    width = len(row.cells)
    while width and not row.cells[width - 1].strip():
        width -= 1
    return width


def _is_title(row: Row, header: Row) -> bool:
    """It is narrower, or it starts at the left and is half empty, as with a date at its far end."""
    filled, names = ([cell for cell in r.cells if cell.strip()] for r in (row, header))
    is_sparse = bool(row.cells[0].strip()) and 2 * len(filled) <= len(names)
    return is_sparse or filled_width(row) < filled_width(header)


def _positions(cells: Sequence[str], names: Sequence[str]) -> list[int]:
    keys = {_key(name) for name in names} or _TEXT_COLUMN_NAMES
    return [at for at, cell in enumerate(cells) if _key(cell) in keys]


def _key(name: str) -> str:
    return " ".join(name.casefold().replace("_", " ").split())


def _pad_or_trim(path: Path, row: Row, width: int) -> Row:
    if len(row.cells) == width:
        return row
    if filled_width(row) > width:
        raise NivaradiError(
            f"{path}, line {row.line}: the row has {filled_width(row)} cells, and the header has "
            f"{width}. Name every column, and put quotes around text that holds a separator."
        )
    return Row(row.line, (row.cells + [""] * width)[:width])
