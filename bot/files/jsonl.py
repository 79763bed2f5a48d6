"""JSON Lines as a table. Values that are not processed are written back exactly as they were."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO

from nivaradi.bot.errors import NivaradiError
from nivaradi.bot.files.table import Row, Table
from nivaradi.bot.files.text import read_lines

# Exports hold NaN and halves of emoji, for which a stricter parser would refuse the whole file.
_decode_at = json.JSONDecoder().raw_decode
_encode = json.JSONEncoder(ensure_ascii=False).encode
_HOW_TO_SAVE = "Save one row a line, as pandas does with orient='records', lines=True."
_PUNCTUATION = re.compile(r"\s*[{:,}]\s*")


class JsonCell(str):
    """A value's text, with the JSON that it was written as. For a missing field that is None."""

    written: str | None = None


def read_jsonl(path: Path, encoding: str) -> Table:
    # Any line may bring a new field, so the header takes a pass of its own.
    is_nested: dict[str, bool] = {}
    for *_, parsed in _objects(path, encoding):
        for name, value in parsed.items():
            is_nested[name] = is_nested.get(name, True) and isinstance(value, dict)
    if not (header := list(is_nested)):
        raise NivaradiError(f"{path} is empty.")
    if all(is_nested.values()):
        raise NivaradiError(f"Every field of {path} holds an object, not text. {_HOW_TO_SAVE}")
    rows = (
        Row(number, [fields.get(name, JsonCell()) for name in header])
        for number, line, _ in _objects(path, encoding)
        for fields in [dict(_fields(line))]
    )
    return Table(path, header, rows)


def write_jsonl(file: IO[str], header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    if len(set(header)) < len(header):
        raise NivaradiError("Two columns have the same name, so one would be lost in JSON.")
    names = [_encode(name) for name in header]
    for row in rows:
        values = (cell.written if isinstance(cell, JsonCell) else _encode(cell) for cell in row)
        fields = (f"{name}:{value}" for name, value in zip(names, values, strict=True) if value)
        file.write(f"{{{','.join(fields)}}}\n")


def _objects(path: Path, encoding: str) -> Iterator[tuple[int, str, dict[str, object]]]:
    """The number of each line that is not empty, the line, and its fields."""
    for number, line in enumerate(read_lines(path, encoding), 1):
        if line.strip():
            try:
                if not isinstance(parsed := json.loads(line), dict):
                    raise ValueError("each line must start with {")
                yield number, line, parsed
            except (ValueError, RecursionError) as error:
                fault = f"{path}, line {number}: not one JSON object: {error}. {_HOW_TO_SAVE}"
                raise NivaradiError(fault) from None


def _fields(line: str) -> Iterator[tuple[str, JsonCell]]:
    """The line is known to be one object."""

    def after_punctuation(at: int) -> int:
        return match.end() if (match := _PUNCTUATION.match(line, at)) else at

    at = after_punctuation(0)
    while line.startswith('"', at):
        name, at = _decode_at(line, at)
        start = after_punctuation(at)
        value, end = _decode_at(line, start)
        written = line[start:end]
        cell = JsonCell(value if isinstance(value, str) else "" if value is None else written)
        cell.written = written
        yield name, cell
        at = after_punctuation(end)
