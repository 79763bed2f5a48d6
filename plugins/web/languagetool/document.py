"""LanguageTool's annotated text: strips the markup, and maps offsets back to the client's."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple, Self

from msgspec import Struct
from msgspec.structs import replace

from nivaradi.plugins.web.body import parse_json
from nivaradi.plugins.web.errors import ErrorKind, RequestError
from nivaradi.processors import Edit
from nivaradi.processors.edits import apply_edits, utf16_length

_ASTRAL = re.compile("[\U00010000-\U0010ffff]")


class AnnotationPart(Struct, rename="camel", gc=False):
    text: str = ""
    markup: str | None = None
    """LTeX sends an empty one, with `interpret_as`, between table cells."""
    interpret_as: str = ""
    """What a reader would see in the markup's place."""


class _Data(Struct):
    text: str | None = None
    annotation: list[AnnotationPart] | None = None


class TextRun(NamedTuple):
    """A stretch of `Document.text` that no markup interrupts."""

    start: int
    end: int
    client_start: int


class Document:
    def __init__(self, parts: Iterable[AnnotationPart]) -> None:
        self._runs: list[TextRun] = []
        pieces = []
        cursor = client_cursor = 0
        for is_markup, group in groupby(parts, key=_is_markup):
            alike = list(group)
            piece = "".join(part.interpret_as if is_markup else part.text for part in alike)
            if not is_markup:
                self._runs.append(TextRun(cursor, cursor + len(piece), client_cursor))
            pieces.append(piece)
            cursor += len(piece)
            client_cursor += utf16_length("".join(part.markup or part.text for part in alike))
        self.text = "".join(pieces)
        self._astral = [match.start() for match in _ASTRAL.finditer(self.text)]

    @classmethod
    def from_form(cls, form: Mapping[str, str]) -> Self:
        data = parse_json(form["data"], _Data) if "data" in form else _Data(form.get("text"))
        if data.annotation is not None:
            return cls(data.annotation)
        if data.text is not None:
            return cls([AnnotationPart(data.text)])
        raise RequestError(
            ErrorKind.BAD_REQUEST, "Give `text`, or `data` with text or an annotation."
        )

    def hide(self, details: Sequence[Edit]) -> None:
        """Blank out these stretches, and keep matches off them. No offset moves."""
        blanks = [
            replace(detail, replacement="*" * (detail.end - detail.start)) for detail in details
        ]
        self.text = apply_edits(self.text, blanks)
        runs = []
        for run in self._runs:
            start = run.start
            for index in range(bisect_right(details, start, key=attrgetter("end")), len(details)):
                if details[index].start >= run.end:
                    break
                runs.append(TextRun(start, details[index].start, self.client_offset(run, start)))
                start = details[index].end
            runs.append(TextRun(start, run.end, self.client_offset(run, start)))
        self._runs = [run for run in runs if run.start < run.end]

    def run_holding(self, start: int, end: int) -> TextRun | None:
        """None if replacing this stretch would destroy markup."""
        index = bisect_right(self._runs, start, key=attrgetter("start")) - 1
        return self._runs[index] if index >= 0 and end <= self._runs[index].end else None

    def client_offset(self, run: TextRun, position: int) -> int:
        """In UTF-16 units, markup included."""
        wide = bisect_left(self._astral, position) - bisect_left(self._astral, run.start)
        return run.client_start + position - run.start + wide


def _is_markup(part: AnnotationPart) -> bool:
    return bool(part.markup or (part.markup == "" and part.interpret_as))
