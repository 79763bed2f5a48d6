"""String subclasses for table cells that keep their original type, raw JSON or markup."""

import json
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import datetime, time
from decimal import Decimal
from typing import Any

from nivaradi.bot.files.nesting import Nesting
from nivaradi.processors import Link, Span

_decode_at = json.JSONDecoder().raw_decode
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=str).encode
_PUNCTUATION = re.compile(r"\s*[{:,}]\s*")
_JSON_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"')
# No JSON string can hold a raw line break.
_INDENTATION = re.compile(r"[\r\n]\s*")


class TypedCell(str):
    """A value from a workbook or a Parquet file, with Excel's number format if it had one."""

    value: Any
    number_format: str | None


class JsonCell(str):
    """A JSON value, with the JSON that it was written as. For a missing field that is empty."""

    written = ""


class RichCell(str):
    """A message with markup that no edit may touch, and with the links hidden behind its text."""

    protected: tuple[Span, ...] = ()
    links: tuple[Link, ...] = ()


def typed_cell(value: object, number_format: str | None = None) -> str:
    if isinstance(value, str):
        return value
    cell = TypedCell(_display(value, number_format))
    cell.value, cell.number_format = value, number_format
    return cell


def json_cell(value: object, written: str) -> JsonCell:
    if isinstance(value, dict | list):
        written = _INDENTATION.sub("", written)
    cell = JsonCell(value if isinstance(value, str) else "" if value is None else written)
    cell.written = written
    return cell


def rich_cell(text: str, protected: Iterable[Span], links: Iterable[Link] = ()) -> RichCell:
    cell = RichCell(text)
    cell.protected, cell.links = tuple(protected), tuple(links)
    return cell


def value_of(cell: str) -> Any:
    """The cell as a number, a date, None or whatever else it stands for."""
    if isinstance(cell, JsonCell):
        return json.loads(cell.written or "null")
    return cell.value if isinstance(cell, TypedCell) else str(cell)


def json_members(written: str) -> Iterator[tuple[str, Any, slice]]:
    """The name, value and position of each member of a valid JSON object."""

    def after_punctuation(at: int) -> int:
        return match.end() if (match := _PUNCTUATION.match(written, at)) else at

    at = after_punctuation(0)
    while written.startswith('"', at):
        name, at = _decode_at(written, at)
        start = after_punctuation(at)
        value, end = _decode_at(written, start)
        yield name, value, slice(start, end)
        at = after_punctuation(end)


def json_fields(written: str) -> dict[str, str]:
    return {name: json_cell(value, written[at]) for name, value, at in json_members(written)}


def json_object(fields: Mapping[str, str]) -> str:
    """The cells as one line of JSON. Those that came from JSON keep every digit."""
    members = ((_encode(name), _as_json(cell)) for name, cell in fields.items())
    return "{" + ",".join(f"{name}:{value}" for name, value in members if value) + "}"


def map_json_strings(written: str, change: Callable[[str], str]) -> str:
    def replace(match: re.Match[str]) -> str:
        old = json.loads(match[0])
        return match[0] if (new := change(old)) == old else _encode(new)

    return _JSON_STRING.sub(replace, written)


def map_strings(cell: str, change: Callable[[str], str]) -> str:
    """The cell with every string in it changed, however deeply nested."""
    if isinstance(cell, JsonCell):
        written = map_json_strings(cell.written, change)
        return cell if written == cell.written else json_cell(json.loads(written), written)
    if isinstance(cell, TypedCell):
        return typed_cell(_map_value(cell.value, change), cell.number_format)
    return change(cell)


def _map_value(value: object, change: Callable[[str], str]) -> object:
    if isinstance(value, dict):
        return {name: _map_value(inner, change) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(_map_value(inner, change) for inner in value)
    if isinstance(value, bytes):
        return change(value.decode(errors="surrogateescape")).encode(errors="surrogateescape")
    return change(value) if isinstance(value, str) else value


def _display(value: object, number_format: str | None) -> str:
    if value is None:
        return ""
    if isinstance(value, dict | list):
        return _encode(value)
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    # Excel has no type for a date without a time, nor for a code with leading zeros.
    if number_format and isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    if number_format and type(value) is int and not number_format.strip("0"):
        return str(value).zfill(len(number_format))
    return str(value)


def _as_json(cell: str) -> str:
    if isinstance(cell, JsonCell):
        return cell.written
    if isinstance(cell, TypedCell):
        if isinstance(cell.value, bool | dict | list | None):
            return _encode(cell.value)
        if isinstance(cell.value, int | float | Decimal) and cell == str(cell.value):
            return cell if math.isfinite(cell.value) else "null"
    return _encode(cell)


def _unpack(cell: str) -> dict[str, str] | None:
    if isinstance(cell, JsonCell) and cell.written.startswith("{"):
        return json_fields(cell.written)
    if isinstance(cell, TypedCell) and isinstance(cell.value, dict):
        return {name: typed_cell(value) for name, value in cell.value.items()}
    return None


def _pack(old: str, fields: dict[str, str]) -> str:
    if isinstance(old, JsonCell):
        return json_cell(fields, json_object(fields))
    return typed_cell({name: value_of(cell) for name, cell in fields.items()})


CELLS = Nesting(_unpack, _pack)
