"""Parquet files, read and written a batch at a time. Needs the `parquet` extra."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime, time, timedelta
from itertools import count, islice
from pathlib import Path
from typing import IO, Any

from nivaradi.bot.errors import NivaradiError
from nivaradi.bot.files.cells import typed_cell, value_of
from nivaradi.bot.files.nesting import Nesting
from nivaradi.bot.files.table import Row, Table

try:
    import pyarrow as pa
    import pyarrow.parquet as pq
except ModuleNotFoundError:
    raise NivaradiError(
        "Parquet needs pyarrow, from the parquet extra: run pip install '.[parquet]' in "
        "Nivaradi's checkout."
    ) from None

MAX_ROW_GROUP_BYTES = 4 * 2**30
_BATCH_ROWS = 1024
# A row group is held in memory until it is written.
_GROUP_ROWS, _GROUP_BYTES = 16 * _BATCH_ROWS, 4 * 2**20
_READ_BUFFER = 2**20
_ARROW_TYPES = {
    str: pa.string(),
    int: pa.int64(),
    float: pa.float64(),
    bool: pa.bool_(),
    datetime: pa.timestamp("us"),
    time: pa.time64("us"),
    timedelta: pa.duration("us"),
}
_STRUCTS = Nesting[Any](
    lambda kind: {field.name: field.type for field in kind} if pa.types.is_struct(kind) else None,
    lambda _, fields: pa.struct(fields),
)


def read_parquet(path: Path, wanted: Sequence[str]) -> Table:
    with _open(path) as file:
        schema = file.schema_arrow
    types = {field.name: field.type for field in schema}
    found = {name: _STRUCTS.get(types, name) for name in [*types, *wanted]}
    is_container = {name: pa.types.is_nested(t) for name, t in found.items() if t is not None}

    def rows() -> Iterator[Row]:
        numbers = count(1)
        with _open(path) as file:
            for batch in _batches(file):
                for cells in zip(*map(_cells, batch.columns), strict=True):
                    yield Row(next(numbers), list(cells))

    return Table(path, schema.names, rows(), is_container=is_container)


def write_parquet(
    file: IO[bytes],
    header: Sequence[str],
    rows: Iterable[Sequence[str]],
    types: Mapping[int, type],
    source: Path | None,
) -> None:
    """Write the rows in groups.

    Args:
        types: The type of each column, by position. Any other column holds strings.
        source: The Parquet file that the rows came from. Its columns are copied, since Python's
            values cannot carry every Arrow type, unless `types` turns one of numbers into text.
    """
    schema, originals = pa.schema([]), iter(list[Any]())
    if source:
        with _open(source) as opened:
            schema = opened.schema_arrow
        originals = _fixed_batches(source)
    copied = {at for at, kind in enumerate(schema.types) if at not in types or _can_hold_text(kind)}
    fields = [
        schema.field(at) if at in copied else pa.field(name, _ARROW_TYPES[types.get(at, str)])
        for at, name in enumerate(header)
    ]
    schema = pa.schema(fields, schema.metadata)

    def batches() -> Iterator[Any]:
        remaining = iter(rows)
        while batch := list(islice(remaining, _BATCH_ROWS)):
            original = next(originals, None)
            if source and (original is None or len(original) != len(batch)):
                raise NivaradiError(f"{source} changed while it was being read.")
            columns = [
                _copied(original.column(at), cells)
                if original is not None and at in copied
                else _built(cells, fields[at].type)
                for at, cells in enumerate(zip(*batch, strict=True))
            ]
            yield pa.Table.from_arrays(columns, schema=schema)

    with pq.ParquetWriter(file, schema) as writer:
        for group in _row_groups(batches()):
            writer.write_table(group)


def infer_types(rows: Iterable[Sequence[str]]) -> dict[int, type]:
    """The type that all the values of each column share. A mixed column holds strings."""
    seen: defaultdict[int, set[type]] = defaultdict(set)
    too_long_for_float = set()
    for row in rows:
        for at, cell in enumerate(row):
            # Neither an empty cell of a sheet nor a JSON null says anything about the type.
            if not cell and (type(cell) is str or value_of(cell) is None):
                continue
            kind = type(value := value_of(cell))
            if kind is int and abs(value) > 2**53:
                too_long_for_float.add(at)
            is_code = kind is int and (cell != str(value) or abs(value) >= 2**63)
            seen[at].add(kind if kind in _ARROW_TYPES and not is_code else str)
    for at in seen.keys() - too_long_for_float:
        if float in seen[at]:
            seen[at].discard(int)
    return {at: kinds.pop() if len(kinds) == 1 else str for at, kinds in seen.items()}


@contextmanager
def _open(path: Path) -> Iterator[Any]:
    try:
        # With a buffer and no reading ahead, a large row group is streamed page by page.
        with pq.ParquetFile(path, buffer_size=_READ_BUFFER, pre_buffer=False) as file:
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            if any(group.total_byte_size > MAX_ROW_GROUP_BYTES for group in groups):
                raise NivaradiError(f"{path} has a row group larger than the limit of 4 GiB.")
            yield file
    except (OSError, OverflowError, ValueError, pa.ArrowException) as error:
        raise NivaradiError(f"Cannot read {path} as Parquet: {error}") from error


def _batches(file: Any) -> Iterator[Any]:
    # One call for all groups would fail on a nested column whose dictionary differs among them.
    for group in range(file.num_row_groups):
        yield from file.iter_batches(_BATCH_ROWS, row_groups=[group], use_threads=False)


def _fixed_batches(path: Path) -> Iterator[Any]:
    """Tables of `_BATCH_ROWS` rows, wherever the row groups end."""
    with _open(path) as file:
        held: list[Any] = []
        for batch in _batches(file):
            held.append(batch)
            if sum(map(len, held)) >= _BATCH_ROWS:
                table = pa.Table.from_batches(held)
                yield table.slice(0, _BATCH_ROWS)
                held = [part for part in table.slice(_BATCH_ROWS).to_batches() if len(part)]
        if held:
            yield pa.Table.from_batches(held)


def _row_groups(tables: Iterable[Any]) -> Iterator[Any]:
    held, size = [], 0
    for table in tables:
        held.append(table)
        size += table.nbytes
        if size >= _GROUP_BYTES or len(held) * _BATCH_ROWS >= _GROUP_ROWS:
            yield pa.concat_tables(held)
            held, size = [], 0
    if held:
        yield pa.concat_tables(held)


def _cells(column: Any) -> list[str]:
    if pa.types.is_float32(column.type):
        # Widening would turn 0.1 into 0.10000000149011612.
        column = column.cast(pa.string()).cast(pa.float64())
    try:
        values = column.to_pylist()
    except (OverflowError, ValueError):
        # Python's dates have no nanoseconds, and no year past 9999.
        values = column.cast(pa.string()).to_pylist()
    return list(map(typed_cell, values))


def _copied(column: Any, cells: Sequence[str]) -> Any:
    """The original column, unless masking has changed a string in it."""
    if not _can_hold_text(column.type) or _cells(column) == list(cells):
        return column
    if pa.types.is_dictionary(column.type):
        return pa.array(map(value_of, cells), column.type.value_type).cast(column.type)
    return pa.array(map(value_of, cells), column.type)


def _can_hold_text(kind: Any) -> bool:
    return not (pa.types.is_primitive(kind) or pa.types.is_decimal(kind))


def _built(cells: Sequence[str], kind: Any) -> Any:
    if kind != pa.string():
        return pa.array([value_of(cell) if cell else None for cell in cells], kind)
    # Half an emoji has no UTF-8, so it is written as JSON would write it.
    texts = [
        cell.encode(errors="backslashreplace") if cell or value_of(cell) is not None else None
        for cell in cells
    ]
    return pa.array(texts, kind)
