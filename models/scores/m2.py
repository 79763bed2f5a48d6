"""The M2 format of annotated corrections."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from nivaradi.models.errors import NivaradiError

_NOTHING = "-NONE-"


class Annotation(NamedTuple):
    start: int
    end: int
    corrections: tuple[tuple[str, ...], ...]
    """Any one of these is right."""


@dataclass
class Annotated:
    source: list[str]
    by_annotator: dict[str, list[Annotation]] = field(default_factory=dict)

    @property
    def annotations(self) -> list[list[Annotation]]:
        return list(self.by_annotator.values()) or [[]]

    def corrected(self, annotations: Sequence[Annotation]) -> list[str]:
        words: list[str] = []
        cursor = 0
        for start, end, corrections in sorted(annotations, key=lambda a: (a.start, a.end)):
            if start >= cursor:
                words += [*self.source[cursor:start], *corrections[0]]
                cursor = end
        return words + self.source[cursor:]


def read_m2(lines: Iterable[str], name: str) -> list[Annotated]:
    """`name` is the file's, for errors."""
    sentences: list[Annotated] = []
    for number, line in enumerate(lines, 1):
        if line.startswith("S ") or line == "S":
            sentences.append(Annotated(_tokens(line[2:])))
        elif line.strip():
            try:
                _annotate(sentences[-1], line)
            except (ValueError, IndexError):
                raise NivaradiError(
                    f"{name}, line {number}: expected `S tokens` or, after one, "
                    "`A start end|||type|||correction|||…|||annotator` within the sentence."
                ) from None
    return sentences


def _tokens(text: str) -> list[str]:
    # spaCy makes a token of extra space, and offsets count it.
    return [token.strip() for token in text.strip().replace("   ", " \t ").split(" ") if token]


def _annotate(sentence: Annotated, line: str) -> None:
    place, kind, correction, *_, annotator = line.split("|||")
    mark, start, end = place.split()
    annotations = sentence.by_annotator.setdefault(annotator.strip(), [])
    if kind == "noop":
        return
    if mark != "A" or not 0 <= int(start) <= int(end) <= len(sentence.source):
        raise ValueError(line)
    choices = (choice.replace(_NOTHING, "").split() for choice in correction.split("||"))
    annotations.append(Annotation(int(start), int(end), tuple(map(tuple, choices))))
