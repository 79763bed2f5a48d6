"""The five text commands, which differ only in the stages that they run."""

import os
import stat
import sys
from collections.abc import Generator
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from nivaradi.bot.cli import sinks, sources
from nivaradi.bot.cli.common import (
    ConfigOption,
    EncodingOption,
    JsonOption,
    ModelsOption,
    read_settings,
)
from nivaradi.bot.cli.report import Report, progress_bar
from nivaradi.bot.errors import NivaradiError
from nivaradi.bot.files import Format, Row, format_of, is_on_disk, open_output
from nivaradi.bot.runner import Runner
from nivaradi.processors import Message, Options, Result

if TYPE_CHECKING:
    from nivaradi.bot.settings import Settings

_STDIN, _STDOUT = 0, 1
SUMMARIES = {
    "fix": "Turn Singlish into Sinhala, correct English, and flag abuse.",
    "translate": "Turn Singlish into Sinhala.",
    "correct": "Correct English grammar and spelling.",
    "normalize": "Tidy Unicode, stretched letters and chat spellings.",
    "moderate": "Flag abuse, spam and blocked words.",
}


def process_text(
    context: typer.Context,
    texts: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[TEXT]...", help="Without any, lines are read from standard input."
        ),
    ] = None,
    input_path: Annotated[
        Path | None,
        typer.Option("--input", "-i", metavar="FILE", help="Text, CSV, TSV, JSON Lines or xlsx."),
    ] = None,
    output_path: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Its ending gives its format."),
    ] = None,
    column: Annotated[
        str | None, typer.Option(metavar="NAME", help="The column that holds the text.")
    ] = None,
    sheet: Annotated[
        str | None, typer.Option(metavar="NAME", help="The sheet of a workbook to read.")
    ] = None,
    encoding: EncodingOption = "utf-8",
    as_json: JsonOption = False,
    diff: Annotated[bool, typer.Option("--diff", help="Show each change in colour.")] = False,
    keep_english: Annotated[
        bool, typer.Option("--keep-english", help="Leave English words in Singlish as typed.")
    ] = False,
    tokenized: Annotated[
        bool, typer.Option("--tokenized", help="Read and write benchmark-style English tokens.")
    ] = False,
    models: ModelsOption = None,
    config: ConfigOption = None,
) -> None:
    input_path, output_path = (None if p == Path("-") else p for p in (input_path, output_path))
    _check_arguments(bool(texts), input_path, output_path, bool(column or sheet), as_json)
    settings = read_settings(config, models)
    keep_english = keep_english or settings.translation.keep_english
    options = settings.options(
        context.info_name or "", keep_english=keep_english, tokenized=tokenized
    )
    if input_path:
        open_source = partial(sources.from_file, input_path, column, sheet, encoding)
    elif texts:
        open_source = partial(sources.from_arguments, texts)
    else:
        open_source = partial(sources.from_standard_input, encoding)
    source = open_source()
    kind = format_of(output_path) if output_path else source.format
    if kind is Format.XLSX and not output_path:
        kind = Format.CSV

    at_terminal = sys.stderr.isatty()
    flags_unseen = options.rewrite and kind is Format.TEXT and not as_json
    report = Report(diff, show_flags=flags_unseen and at_terminal and not output_path)
    with ExitStack() as stack:
        file = stack.enter_context(open_output(output_path))
        answers = stack.enter_context(closing(_answer(settings, options, source, bool(texts))))
        answered: sinks.Answered = report.watch(answers)
        if at_terminal and is_on_disk(file) and input_path and input_path.is_file() and not diff:
            bar = progress_bar(answered, lambda: sum(map(len, open_source().batches)))
            answered = stack.enter_context(bar)
        if as_json:
            sinks.write_json(file, answered)
        elif kind is Format.TEXT:
            sinks.write_text(file, answered, source, options)
        else:
            sinks.write_columns(file, answered, source, options, kind)
    if input_path or output_path:
        report.summarize(source.title_rows)
    if report.counts["failed"]:
        raise typer.Exit(1)


def _check_arguments(
    has_texts: bool, input_path: Path | None, output_path: Path | None, picks: bool, as_json: bool
) -> None:
    if has_texts and input_path:
        raise NivaradiError("Give either TEXT or --input, not both.")
    if picks and not input_path:
        raise NivaradiError("--column and --sheet choose from a file, so they need --input.")
    if as_json and output_path and format_of(output_path) not in (Format.TEXT, Format.JSONL):
        raise NivaradiError(f"--json writes JSON Lines, which does not belong in {output_path}.")
    if not has_texts and _is_one_file(input_path or _STDIN, output_path or _STDOUT):
        raise NivaradiError(f"{output_path or 'The output'} is the input. Write to another file.")


def _is_one_file(*places: Path | int) -> bool:
    """By name or by redirection. A terminal may be both read and written."""
    try:
        source, target = map(os.stat, places)
    except OSError:
        return False
    return stat.S_ISREG(source.st_mode) and os.path.samestat(source, target)


def _answer(
    settings: "Settings", options: Options, source: sources.Source, few: bool
) -> Generator[tuple[list[Row], list[Result]]]:
    batches = (
        (rows, [Message(str(row.cells[source.column]), str(row.line), options) for row in rows])
        for rows in source.batches
    )
    if few:
        # Starting a worker would take longer than the work.
        runner = Runner(settings)
        yield from ((rows, runner.run(messages)) for rows, messages in batches)
    else:
        from nivaradi.bot.engine.background import BackgroundEngine

        with closing(
            BackgroundEngine(settings.changed("pipeline", stages=options.stages))
        ) as engine:
            yield from engine.stream(batches)
