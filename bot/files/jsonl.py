"""JSON Lines as a table. Values that are not processed are written back exactly as they were."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO

import msgspec

from nivaradi.bot.files.table import Row, Table
from nivaradi.bot.files.text import read_lines
from nivaradi.models.errors import NivaradiError

_decode_object = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode


class JsonCell(str):
    """A value's text, with the JSON that it was written as. For a missing field that is None."""

    raw: msgspec.Raw | None = None


def read_jsonl(path: Path, encoding: str) -> Table:
    # Any line may bring a new field, so the header takes a pass of its own.
    header = list({name: None for _, fields in _objects(path, encoding) for name in fields})
    if not header:
        raise NivaradiError(f"{path} is empty.")
    rows = (
        Row(line, [_cell(fields.get(name)) for name in header])
        for line, fields in _objects(path, encoding)
    )
    return Table(path, header, rows)


def write_jsonl(file: IO[str], header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    if len(set(header)) < len(header):
        raise NivaradiError("Two columns have the same name, so one would be lost in JSON.")
    for row in rows:
        values = (cell.raw if isinstance(cell, JsonCell) else str(cell) for cell in row)
        fields = {str(n): v for n, v in zip(header, values, strict=True) if v is not None}
        file.write(msgspec.json.encode(fields).decode() + "\n")


def _objects(path: Path, encoding: str) -> Iterator[tuple[int, dict[str, msgspec.Raw]]]:
    for number, line in enumerate(read_lines(path, encoding), 1):
        if line.strip():
            try:
                yield number, _decode_object(line)
            except (msgspec.DecodeError, RecursionError) as error:
                fault = f"{path}, line {number}: not one JSON object: {error}"
                raise NivaradiError(fault) from None


def _cell(raw: msgspec.Raw | None) -> JsonCell:
    written = bytes(raw or b"null")
    if written.startswith(b'"'):
        cell = JsonCell(msgspec.json.decode(written))
    else:
        cell = JsonCell("" if written == b"null" else written.decode())
    cell.raw = raw
    return cell
