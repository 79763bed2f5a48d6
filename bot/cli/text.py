"""The `fix`, `translate`, `correct`, `normalize` and `moderate` commands."""

import os
import stat
import sys
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from nivaradi.bot.cli import sinks, sources, terminal
from nivaradi.bot.cli.common import (
    ConfigOption,
    EncodingOption,
    JsonOption,
    ModelsOption,
    read_settings,
)
from nivaradi.bot.cli.masking import mask_row
from nivaradi.bot.cli.sources import ProcessedBatches, ProcessedRow, TextInput
from nivaradi.bot.cli.statistics import RunStatistics
from nivaradi.bot.errors import NivaradiError
from nivaradi.bot.files import Format, format_of, open_output
from nivaradi.bot.files.formats import DOCUMENTS, check_writable
from nivaradi.bot.files.writing import is_on_disk
from nivaradi.bot.runner import Runner
from nivaradi.processors import Options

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
        typer.Option(
            "--input",
            "-i",
            metavar="FILE",
            help="Text, CSV, TSV, JSON, xlsx, Parquet, subtitles or a chat export.",
        ),
    ] = None,
    output_path: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Its ending gives its format."),
    ] = None,
    columns: Annotated[
        list[str] | None,
        typer.Option(
            "--column", metavar="NAME", help="A column of text, or a field as a.b. Can be repeated."
        ),
    ] = None,
    sheet: Annotated[
        str | None, typer.Option(metavar="NAME", help="The sheet of a workbook to read.")
    ] = None,
    encoding: EncodingOption = "utf-8",
    as_json: JsonOption = False,
    diff: Annotated[bool, typer.Option("--diff", help="Show each change in colour.")] = False,
    report_path: Annotated[
        Path | None,
        typer.Option("--report", metavar="FILE.html", help="Write a page about the run."),
    ] = None,
    no_formula_guard: Annotated[
        bool,
        typer.Option("--no-formula-guard", help="For CSV or TSV that no spreadsheet will open."),
    ] = False,
    mask: Annotated[
        bool, typer.Option("--mask", help="Hide phone, NIC and card numbers, and e-mail addresses.")
    ] = False,
    keep_english: Annotated[
        bool, typer.Option("--keep-english", help="Leave English words in Singlish as typed.")
    ] = False,
    spell_english: Annotated[
        bool, typer.Option("--spell-english", help="Write them in Sinhala letters, as they sound.")
    ] = False,
    tokenized: Annotated[
        bool, typer.Option("--tokenized", help="Read and write benchmark-style English tokens.")
    ] = False,
    models: ModelsOption = None,
    config: ConfigOption = None,
) -> None:
    input_path, output_path = (None if p == Path("-") else p for p in (input_path, output_path))
    _check_arguments(bool(texts), input_path, output_path, bool(columns or sheet), as_json)
    if report_path:
        _check_report(report_path, input_path, output_path)
    if keep_english and spell_english:
        raise NivaradiError("Give either --keep-english or --spell-english, not both.")
    settings = read_settings(config, models)
    # A switch that is left out must not undo its setting.
    switches = {"keep_english": keep_english, "spell_english": spell_english, "mask": mask}
    chosen = {name: True for name, is_on in switches.items() if is_on}
    command = context.info_name or ""
    options = settings.options(command, tokenized=tokenized, **chosen)
    source = sources.open_input(texts or [], input_path, columns or [], sheet, encoding)
    kind = Format.JSONL if as_json else sinks.output_format(output_path, source, options)

    at_terminal = sys.stderr.isatty()
    show_flags = options.rewrite and kind is Format.TEXT and at_terminal and not output_path
    run = RunStatistics(detailed=bool(report_path))
    with ExitStack() as stack:
        report = stack.enter_context(open_output(report_path)) if report_path else None
        file = stack.enter_context(open_output(output_path))
        processed = stack.enter_context(closing(_process(settings, options, source, bool(texts))))
        batches: ProcessedBatches = _observe(processed, source, run, diff, show_flags)
        if options.mask and kind not in DOCUMENTS:
            batches = ([mask_row(row, source, options) for row in batch] for batch in batches)
        if at_terminal and is_on_disk(file) and input_path and input_path.is_file() and not diff:
            bar = terminal.progress_bar(batches, lambda: sum(1 for _ in source.reread()))
            batches = stack.enter_context(bar)
        if as_json:
            sinks.write_json(file, batches, source)
        else:
            run.guarded_cells = sinks.write(
                file, batches, source, options, kind, not no_formula_guard
            )
        if report:
            from nivaradi.bot.cli.report import render_report

            report.write(render_report(run, command, source, options))
    if input_path or output_path or report_path:
        terminal.print_summary(run, source)
    if run.failed:
        raise typer.Exit(1)


def _check_arguments(
    has_texts: bool, input_path: Path | None, output_path: Path | None, selects: bool, as_json: bool
) -> None:
    if has_texts and input_path:
        raise NivaradiError("Give either TEXT or --input, not both.")
    if selects and not input_path:
        raise NivaradiError("--column and --sheet choose from a file, so they need --input.")
    if output_path:
        check_writable(output_path, None if as_json else input_path)
        if format_of(output_path) not in (Format.TEXT, Format.JSONL) and as_json:
            raise NivaradiError(
                f"--json writes JSON Lines, which does not belong in {output_path}."
            )
    if not has_texts and _is_one_file(input_path or _STDIN, output_path or _STDOUT):
        raise NivaradiError(f"{output_path or 'The output'} is the input. Write to another file.")


def _check_report(path: Path, input_path: Path | None, output_path: Path | None) -> None:
    if path.suffix.lower() not in (".html", ".htm"):
        raise NivaradiError(f"--report writes a web page, so {path} must end in .html.")
    is_output = output_path is not None and output_path.resolve() == path.resolve()
    if is_output or _is_one_file(input_path or _STDIN, path) or _is_one_file(_STDOUT, path):
        raise NivaradiError(f"{path} is the input or the output. Give the report its own file.")


def _is_one_file(*places: Path | int) -> bool:
    """By name or by redirection. A terminal may be both read and written."""
    try:
        source, target = map(os.stat, places)
    except OSError:
        return False
    return stat.S_ISREG(source.st_mode) and os.path.samestat(source, target)


def _process(
    settings: "Settings", options: Options, source: TextInput, in_process: bool
) -> Generator[list[ProcessedRow]]:
    batches = ((rows, source.messages(rows, options)) for rows in source.batches)
    if in_process:
        # For a few arguments, starting a worker would take longer than the work.
        runner = Runner(settings)
        yield from (source.attach(rows, runner.run(messages)) for rows, messages in batches)
    else:
        from nivaradi.bot.engine.background import BackgroundEngine

        with closing(
            BackgroundEngine(settings.with_overrides("pipeline", stages=options.stages))
        ) as engine:
            yield from (source.attach(rows, results) for rows, results in engine.stream(batches))


def _observe(
    batches: ProcessedBatches,
    source: TextInput,
    run: RunStatistics,
    show_diff: bool,
    show_flags: bool,
) -> Iterator[list[ProcessedRow]]:
    """Pass each batch on to be written, and then count it and show its errors."""
    for batch in batches:
        yield batch
        for row in batch:
            for column, result in zip(source.columns, row.results, strict=True):
                place = f"{row.line}, {column.name}" if len(source.columns) > 1 else str(row.line)
                run.add(place, result)
                terminal.print_notes(place, source.unit, result, show_diff, show_flags)
