"""How the text commands write results: a line each, or new columns beside the old."""

from collections.abc import Callable, Iterable, Sequence
from typing import BinaryIO

from nivaradi.bot.cli.sources import Source
from nivaradi.bot.files import Format, Row, write_table
from nivaradi.processors import Options, Result

Answered = Iterable[tuple[list[Row], list[Result]]]


def write_json(file: BinaryIO, answered: Answered) -> None:
    _write_lines(file, answered, Result.to_json)


def write_text(file: BinaryIO, answered: Answered, source: Source, options: Options) -> None:
    def line(result: Result) -> bytes:
        text = result.text if options.rewrite else _verdict(result) or "ok"
        # Only an argument that has line breaks of its own may take more than one line.
        if source.format is not Format.TEXT or "\n" not in result.original:
            text = text.replace("\r\n", " ").replace("\n", " ")
        # From standard input, a surrogate stands for a byte. From a table, it is half an emoji.
        from_text = source.format is Format.TEXT
        return text.encode(errors="surrogateescape" if from_text else "backslashreplace")

    _write_lines(file, answered, line)


def write_columns(
    file: BinaryIO, answered: Answered, source: Source, options: Options, kind: Format
) -> None:
    added: dict[str, Callable[[Result], str]] = {}
    if options.rewrite:
        added["clean"] = lambda result: result.text
    if "moderate" in options.stages:
        added["flags"] = _verdict
    original = source.header[source.column].strip()
    names = [_unused(f"{original}_{ending}", source.header) for ending in added]
    rows = (
        [*row.cells, *(cell(result) for cell in added.values())]
        for rows, results in answered
        for row, result in zip(rows, results, strict=True)
    )
    write_table(file, kind, [*source.header, *names], rows, source.separator)


def describe_flags(result: Result) -> str:
    described = (f"{flag.kind} {flag.score:.2f}: {flag.reason}" for flag in result.flags)
    return " ".join("; ".join(described).split())


def _verdict(result: Result) -> str:
    """A message that missed a stage must not pass for a clean one."""
    return describe_flags(result) or ("unchecked" if result.errors else "")


def _write_lines(file: BinaryIO, answered: Answered, line: Callable[[Result], bytes]) -> None:
    for _, results in answered:
        file.write(b"".join(line(result) + b"\n" for result in results))
        file.flush()


def _unused(name: str, header: Sequence[str]) -> str:
    numbered = (f"{name}_{number}" for number in range(2, len(header) + 2))
    return next(candidate for candidate in (name, *numbered) if candidate not in header)
