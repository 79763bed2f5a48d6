"""Turns the results for a pandas or Polars column into a data frame of the same library."""

from collections.abc import Callable, Sequence
from typing import Any

from nivaradi.bot.columns import result_columns
from nivaradi.processors import Options, Result

# Each column's type and values, by name.
_Columns = dict[str, tuple[Any, list[Any]]]


def to_frame(column: Any, process: Callable[[Any], Sequence[Result]], options: Options) -> Any:
    """The column, masked if the options say so, and then the columns that the CLI adds."""
    libraries = {
        kind.__module__.partition(".")[0]
        for kind in type(column).__mro__
        if kind.__name__ == "Series"
    }
    if not libraries & {"pandas", "polars"}:
        raise TypeError(f"Give one column, a pandas or Polars Series, not {type(column).__name__}.")
    name = "text" if column.name in (None, "") else str(column.name)
    results = process(column)
    columns: _Columns = {
        added.name: (added.value_type, [added.value(result) for result in results])
        for added in result_columns(name, options, taken=[name])
    }
    if options.mask:
        masked = [
            result.original if result.original or isinstance(cell, str) else None
            for cell, result in zip(column, results, strict=True)
        ]
        columns = {name: (str, masked)} | columns
    return (_pandas_frame if "pandas" in libraries else _polars_frame)(column, name, columns)


def _pandas_frame(column: Any, name: str, columns: _Columns) -> Any:
    import pandas as pd

    frame = column.to_frame(name)
    for added, (kind, values) in columns.items():
        frame[added] = pd.Series(values, dtype=float if kind is float else None).array
    return frame


def _polars_frame(column: Any, name: str, columns: _Columns) -> Any:
    import polars as pl

    added = [pl.Series(title, values, dtype=kind) for title, (kind, values) in columns.items()]
    return column.to_frame(name).with_columns(added)
