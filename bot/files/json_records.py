"""JSON Lines and JSON arrays as tables. Values that are not processed are copied exactly."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO

from nivaradi.bot.errors import NivaradiError
from nivaradi.bot.files.cells import JsonCell, json_fields, json_object
from nivaradi.bot.files.json_scanner import JsonScanner, JsonValue
from nivaradi.bot.files.lines import open_text
from nivaradi.bot.files.nesting import PLAIN
from nivaradi.bot.files.table import Row, Table

_MAX_FIELDS = 16_384
_MISSING = JsonCell()


def read_jsonl(path: Path, wanted: Sequence[str], encoding: str) -> Table:
    def records() -> Iterator[JsonValue]:
        with open_text(path, encoding, newline=None) as file:
            scanner = JsonScanner(file, path)
            while scanner.peek():
                yield next_record(scanner, path)

    return table_of_records(path, wanted, records, lambda record: json_fields(record.written))


def read_json_array(path: Path, wanted: Sequence[str], encoding: str) -> Table:
    def records() -> Iterator[JsonValue]:
        with open_text(path, encoding, newline=None) as file:
            scanner = JsonScanner(file, path)
            # A whole array may be on one line, so rows are numbered by their position.
            for number, _ in enumerate(scanner.items("[", "]"), 1):
                if scanner.peek() == '"':
                    _, text, written, _ = scanner.value()
                    yield JsonValue(number, {"text": text}, f'{{"text":{written}}}', "")
                else:
                    yield next_record(scanner, path)._replace(line=number)
            scanner.finish()

    return table_of_records(path, wanted, records, lambda record: json_fields(record.written))


def next_record(scanner: JsonScanner, path: Path) -> JsonValue:
    record = scanner.value()
    if not isinstance(record.parsed, dict):
        raise NivaradiError(f"{path}, line {record.line}: each row must be a JSON object.")
    return record


def table_of_records(
    path: Path,
    wanted: Sequence[str],
    records: Callable[[], Iterator[JsonValue]],
    cells_of: Callable[[JsonValue], dict[str, str]],
) -> Table:
    """Any record may bring a new field, so the header takes a pass of its own."""
    types: dict[str, set[type]] = {}
    nested_types: dict[str, set[type]] = {}
    for record in records():
        for name, value in record.parsed.items():
            types.setdefault(name, set()).add(type(value))
        for name in wanted:
            if (value := PLAIN.get(record.parsed, name)) is not None:
                nested_types.setdefault(name, set()).add(type(value))
        if len(types) > _MAX_FIELDS:
            raise NivaradiError(f"{path} has more than the limit of {_MAX_FIELDS:,} fields.")
    if not (header := list(types)):
        raise NivaradiError(f"{path} is empty.")
    is_container = {
        name: bool(seen & {dict, list}) and seen <= {dict, list, type(None)}
        for name, seen in (nested_types | types).items()
    }
    rows = (
        Row(record.line, [cells.get(name, _MISSING) for name in header])
        for record in records()
        for cells in [cells_of(record)]
    )
    return Table(path, header, rows, is_container=is_container)


def write_jsonl(file: IO[str], header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    for row in rows:
        file.write(json_object(dict(zip(header, row, strict=True))) + "\n")


def write_json_array(file: IO[str], header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    file.write("[")
    for number, row in enumerate(rows):
        file.write((",\n" if number else "\n") + json_object(dict(zip(header, row, strict=True))))
    file.write("\n]\n")
