"""The columns that results add to a table, for the command line and for data frames alike."""

from collections.abc import Callable, Collection
from functools import partial
from typing import NamedTuple

from nivaradi.bot.stages import producing
from nivaradi.processors import Options, Output, Result, flags

_DECIMALS = 4


class ResultColumn(NamedTuple):
    name: str
    value_type: type
    value: Callable[[Result], str | float | None]


def result_columns(source: str, options: Options, taken: Collection[str]) -> list[ResultColumn]:
    """The columns to add for the column named `source`. A name that is `taken` gets a number."""
    can_flag = bool(producing(Output.FLAGS, options.stages))
    columns = []
    if options.rewrite:
        columns.append(ResultColumn("clean", str, lambda result: result.text))
    if can_flag:
        columns.append(ResultColumn("flags", str, flags_cell))
    columns.append(ResultColumn("language", str, lambda result: result.language.value))
    if options.rewrite:
        columns.append(ResultColumn("confidence", float, _confidence))
    if can_flag:
        columns += [ResultColumn(kind, float, partial(_top_score, kind)) for kind in flags.KINDS]
    return [c._replace(name=_unused(f"{source.strip()}_{c.name}", taken)) for c in columns]


def describe_flags(result: Result) -> str:
    described = (f"{flag.kind} {flag.score:.2f}: {flag.reason}" for flag in result.flags)
    return " ".join("; ".join(described).split())


def flags_cell(result: Result) -> str:
    """A message that missed a stage must not pass for a clean one."""
    return describe_flags(result) or ("unchecked" if result.errors else "")


def _confidence(result: Result) -> float:
    return round(float(result.confidence), _DECIMALS)


def _top_score(kind: str, result: Result) -> float | None:
    if scores := [flag.score for flag in result.flags if flag.kind == kind]:
        return round(float(max(scores)), _DECIMALS)
    return None if result.errors else 0.0


def _unused(name: str, taken: Collection[str]) -> str:
    numbered = (f"{name}_{number}" for number in range(2, len(taken) + 2))
    return next(candidate for candidate in (name, *numbered) if candidate not in taken)
