"""What the text commands show on standard error: errors, diffs, progress and the summary."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from threading import Thread

import typer

from nivaradi.bot.cli.common import printable
from nivaradi.bot.cli.sources import ProcessedBatches, TextInput
from nivaradi.bot.cli.statistics import RunStatistics
from nivaradi.bot.columns import describe_flags
from nivaradi.bot.errors import NivaradiError
from nivaradi.bot.files.formats import CHAT_EXPORTS
from nivaradi.processors import Result


def print_notes(place: str, unit: str, result: Result, show_diff: bool, show_flags: bool) -> None:
    for error in result.errors:
        _print(f"nivaradi: {unit} {printable(place)}: {error.reason}")
    if show_diff and result.edits:
        _print(f"{printable(place)}: {_word_diff(result)}")
    if show_flags and result.flags:
        _print(printable(f"{place}: flagged as {describe_flags(result)}"))


def print_summary(run: RunStatistics, source: TextInput) -> None:
    noun = "message" if run.messages == 1 else "messages"
    _print(
        f"{run.messages:,} {noun} in {run.seconds:.1f} s: {run.changed:,} changed, "
        f"{run.flagged:,} flagged, {run.failed:,} with errors."
    )
    for title, counts in (
        ("Languages", run.languages),
        ("Flags", run.flags),
        ("Errors", run.errors),
    ):
        if counts:
            _print(f"{title}: {', '.join(f'{n:,} {name}' for name, n in counts.most_common())}.")
    if source.format in CHAT_EXPORTS:
        _print(f"The input was read as {source.format}.")
    if source.title_rows:
        _print(f"Lines left out above the header: {source.title_rows}.")
    if run.guarded_cells:
        _print(
            f"Cells guarded with an apostrophe, as they could run as formulas: "
            f"{run.guarded_cells:,}. --no-formula-guard leaves them as they are."
        )


@contextmanager
def progress_bar(
    batches: ProcessedBatches, count_rows: Callable[[], int]
) -> Iterator[ProcessedBatches]:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task("Working", total=None)

        def set_total() -> None:
            # The main pass reports any error in the file.
            with suppress(NivaradiError):
                bar.update(task, total=count_rows())

        def advancing() -> ProcessedBatches:
            for batch in batches:
                yield batch
                bar.advance(task, len(batch))

        Thread(target=set_total, daemon=True).start()
        yield advancing()


def _word_diff(result: Result) -> str:
    """In the manner of `git diff --word-diff`, so that it still reads without its colours."""
    pieces = []
    cursor = 0
    for edit in result.edits:
        pieces.append(printable(result.original[cursor : edit.start]))
        if removed := result.original[edit.start : edit.end]:
            pieces.append(typer.style(f"[-{printable(removed)}-]", fg="red"))
        if edit.replacement:
            pieces.append(typer.style(f"{{+{printable(edit.replacement)}+}}", fg="green"))
        cursor = edit.end
    return "".join([*pieces, printable(result.original[cursor:])])


def _print(text: str) -> None:
    typer.echo(text, err=True)
