"""Helpers that read messages from chat exports and subtitles, and splice results back in."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from re import Pattern
from typing import TypeVar

from nivaradi.bot.errors import NivaradiError
from nivaradi.bot.files.cells import rich_cell
from nivaradi.bot.files.lines import check_length
from nivaradi.bot.files.table import Row
from nivaradi.processors import Result, Span

T = TypeVar("T")
Masker = Callable[[str], str]
"""Replaces personal details in the text around the messages. `str` leaves it as it is."""


@dataclass
class TextBlock:
    """A message that may span lines, with the cells that describe it, such as its time."""

    path: Path
    line: int
    details: list[str]
    lines: list[str] = field(default_factory=list)
    length: int = 0

    def add(self, line: str) -> None:
        self.lines.append(line)
        self.length += len(line)
        check_length(self.length, self.path, self.line, "a message")

    @property
    def text(self) -> str:
        return "".join(self.lines).rstrip("\n")

    @property
    def ending(self) -> str:
        return "\n" * (self.length - len(self.text))


def rows_of(parts: Iterable[str | TextBlock], markup: Pattern[str]) -> Iterator[Row]:
    for part in parts:
        if isinstance(part, TextBlock):
            text = part.text
            spans = (Span(*match.span(), "markup") for match in markup.finditer(text))
            yield Row(part.line, [*part.details, rich_cell(text, spans)])


def splice(
    parts: Iterable[str | T], results: Iterable[Result], render: Callable[[T, Result], str]
) -> Iterator[str]:
    """Copy the strings, and put the next result in the place of each other part."""
    changed = NivaradiError("The input changed while it was being read.")
    results = iter(results)
    for part in parts:
        if isinstance(part, str):
            yield part
        elif result := next(results, None):
            yield render(part, result)
        else:
            raise changed
    if next(results, None):
        raise changed
