"""`nivaradi chat`, `nivaradi pairs` and `nivaradi marks`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing, contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from nivaradi.bot.cli.common import ConfigOption, ModelsOption, printable, read_settings
from nivaradi.bot.errors import NivaradiError

if TYPE_CHECKING:
    from nivaradi.bot.chat.store.database import Database

pairs = typer.Typer(help="Review and export what members gave with /teach.", no_args_is_help=True)
marks = typer.Typer(help="Export the reports that admins marked.", no_args_is_help=True)

DatabaseOption = Annotated[
    Path | None,
    typer.Option("--database", metavar="FILE", help="Use this file, not chat.database."),
]
Numbers = Annotated[list[int], typer.Argument(metavar="ID...", help="From `nivaradi pairs list`.")]
Destination = Annotated[Path, typer.Argument(metavar="FILE", help="Such as rows.tsv.")]


class MarkKind(StrEnum):
    ABUSE = "abuse"
    SPAM = "spam"


def chat(
    database: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Keep the chat's state here. By default none is kept."),
    ] = None,
    config: ConfigOption = None,
    models: ModelsOption = None,
) -> None:
    """Talk to the chat bot in the terminal, as a member or an admin, with no token."""
    from nivaradi.plugins.chat.console import run_console

    run_console(read_settings(config, models), database)


@pairs.command("list")
def list_pairs(
    approved: Annotated[bool, typer.Option("--approved", help="List the approved ones.")] = False,
    database: DatabaseOption = None,
    config: ConfigOption = None,
) -> None:
    """List the pairs that are waiting, each with its id."""
    from nivaradi.bot.chat.store import training

    with _opened(database, config) as opened:
        for number, pair in training.pairs(opened, approved).items():
            print(number, *map(printable, pair), sep="\t")


@pairs.command("approve")
def approve_pairs(
    numbers: Numbers, database: DatabaseOption = None, config: ConfigOption = None
) -> None:
    """Approve pairs for export."""
    from nivaradi.bot.chat.store import training

    with _opened(database, config) as opened:
        training.approve(opened, _known(opened, numbers))
    typer.echo(f"Approved {len(set(numbers))}.", err=True)


@pairs.command("reject")
def reject_pairs(
    numbers: Numbers, database: DatabaseOption = None, config: ConfigOption = None
) -> None:
    """Erase pairs."""
    from nivaradi.bot.chat.store import training

    with _opened(database, config) as opened:
        training.reject(opened, _known(opened, numbers))
    typer.echo(f"Erased {len(set(numbers))}.", err=True)


@pairs.command("export")
def export_pairs(
    path: Destination, database: DatabaseOption = None, config: ConfigOption = None
) -> None:
    """Write the approved pairs for `nivaradi train singlish --pairs`."""
    from nivaradi.bot.chat.store import training

    with _opened(database, config) as opened:
        rows = dict.fromkeys(training.pairs(opened, approved=True).values())
    _write(path, ["romanized", "translated"], [list(row) for row in rows])


@marks.command("export")
def export_marks(
    path: Destination,
    kind: Annotated[
        MarkKind, typer.Option(help="The model that the rows are for.")
    ] = MarkKind.ABUSE,
    database: DatabaseOption = None,
    config: ConfigOption = None,
) -> None:
    """Write marked messages for `nivaradi train abuse` or `spam`: 1 for one, 0 for a wrong flag."""
    from nivaradi.bot.chat.store import training
    from nivaradi.bot.chat.store.cases import Mark

    with _opened(database, config) as opened:
        marked = training.marks(opened, Mark(kind))
    _write(path, ["text", "label"], [[text, str(int(label))] for text, label in marked.items()])


@contextmanager
def _opened(path: Path | None, config: Path | None) -> Iterator[Database]:
    from nivaradi.bot.chat.settings import ChatSettings
    from nivaradi.bot.chat.store import expire
    from nivaradi.bot.chat.store.database import connect

    settings = read_settings(config).section(ChatSettings)
    if not (path := path or settings.database).exists():
        raise NivaradiError(f"There is no chat database at {path}. Name it with --database.")
    with closing(connect(path)) as database:
        # The bot may have been down for a while. Another file may have other rules for its text.
        if path == settings.database:
            expire(database, settings)
        yield database


def _known(database: Database, numbers: list[int]) -> list[int]:
    from nivaradi.bot.chat.store import training

    known = training.pairs(database, approved=True) | training.pairs(database, approved=False)
    if unknown := [number for number in numbers if number not in known]:
        raise NivaradiError(f"There is no pair {unknown[0]}, so nothing was changed.")
    return numbers


def _write(path: Path, header: list[str], rows: list[list[str]]) -> None:
    from nivaradi.bot.files import Format, format_of, open_output, write_table

    kind = format_of(path)
    with open_output(path) as file:
        write_table(file, Format.TSV if kind is Format.TEXT else kind, header, rows)
    typer.echo(f"Wrote {len(rows)} to {path}.", err=True)
