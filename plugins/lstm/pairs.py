"""Reads the tables that training takes, and refuses a bad one before any work is done."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import regex

from nivaradi.bot.errors import NivaradiError
from nivaradi.bot.files import Row, read_table
from nivaradi.plugins.lstm.words import words_of_pair

MOST_WORDS = 200
_USUAL_NAMES = (("source", "target"), ("romanized", "translated"))
_SINHALA = regex.compile(r"\p{Sinhala}")


class ParallelRow(NamedTuple):
    """A source and its target, as written and as the network sees them."""

    texts: list[str]
    words: tuple[list[str], list[str]]


def read_pairs(path: Path, encoding: str) -> tuple[list[ParallelRow], list[int]]:
    """The usable rows, and the line of each row that has no words to translate."""
    pairs, wordless = [], []
    for line, cells in read_two_columns(path, encoding):
        pair = words_of_pair(*cells)
        if max(map(len, pair)) > MOST_WORDS:
            raise NivaradiError(
                f"{path}, line {line}: a sentence has over {MOST_WORDS} words. Split it."
            )
        if all(pair):
            pairs.append(ParallelRow(cells, pair))
        else:
            wordless.append(line)
    if not pairs:
        raise NivaradiError(
            f"{path} has no pairs to learn from. The first column must hold words in Latin "
            "letters, and the second their translation."
        )
    return pairs, wordless


def read_two_columns(path: Path, encoding: str) -> Iterator[Row]:
    """The first two, unless the header names others as the source and the target.

    A first row with Sinhala in its second cell is data. Any other is the header.
    """
    table = read_table(path, encoding=encoding)
    if len(table.header) < 2:
        raise NivaradiError(f"{path}, line 1: there must be two columns, parted by a tab.")
    rows, columns = table.rows, [0, 1]
    for names in _USUAL_NAMES:
        if all(map(table.has, names)):
            columns = [*map(table.column, names)]
    if _SINHALA.search(table.header[1]):
        if table.title_rows:
            raise NivaradiError(f"{path}, line 1: the row has fewer cells than those below it.")
        rows = chain([Row(1, table.header)], rows)
    for line, cells in rows:
        pair = [cells[at] for at in columns]
        for cell, name in zip(pair, ("source", "target"), strict=True):
            if not cell.strip():
                raise NivaradiError(f"{path}, line {line}: the {name} is empty.")
        yield Row(line, pair)
