"""What the text commands tell the person at the terminal. All of it goes to standard error."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from threading import Thread
from time import perf_counter

import typer

from nivaradi.bot.cli.common import printable
from nivaradi.bot.cli.sinks import Answered, describe_flags
from nivaradi.bot.errors import NivaradiError
from nivaradi.bot.files import Row
from nivaradi.processors import Result


class Report:
    def __init__(self, show_diff: bool, show_flags: bool) -> None:
        self.counts: Counter[str] = Counter()
        self._show_diff = show_diff
        self._show_flags = show_flags
        self._started = perf_counter()

    def watch(self, answered: Answered) -> Iterator[tuple[list[Row], list[Result]]]:
        for rows, results in answered:
            self.counts["messages"] += len(results)
            self.counts["changed"] += sum(bool(result.edits) for result in results)
            self.counts["flagged"] += sum(bool(result.flags) for result in results)
            self.counts["failed"] += sum(bool(result.errors) for result in results)
            yield rows, results
            for row, result in zip(rows, results, strict=True):
                self._remark(row.line, result)

    def summarize(self, title_rows: int) -> None:
        counts, seconds = self.counts, perf_counter() - self._started
        title = f" Lines left out above the header: {title_rows}." if title_rows else ""
        noun = "message" if counts["messages"] == 1 else "messages"
        _say(
            f"{counts['messages']:,} {noun} in {seconds:.1f} s: {counts['changed']:,} changed, "
            f"{counts['flagged']:,} flagged, {counts['failed']:,} with errors.{title}"
        )

    def _remark(self, line: int, result: Result) -> None:
        for error in result.errors:
            _say(f"nivaradi: line {line}: {error.reason}")
        if self._show_diff and result.edits:
            _say(f"{line}: {_diff(result)}")
        if self._show_flags and result.flags:
            _say(f"{line}: flagged as {printable(describe_flags(result))}")


@contextmanager
def progress_bar(answered: Answered, count_rows: Callable[[], int]) -> Iterator[Answered]:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task("Working", total=None)

        def measure() -> None:
            # Any fault in the file is for the real pass to report.
            with suppress(NivaradiError):
                bar.update(task, total=count_rows())

        def advancing() -> Answered:
            for rows, results in answered:
                yield rows, results
                bar.advance(task, len(rows))

        Thread(target=measure, daemon=True).start()
        yield advancing()


def _diff(result: Result) -> str:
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


def _say(text: str) -> None:
    typer.echo(text, err=True)
