"""`nivaradi train spelling` and `nivaradi train tagger`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from nivaradi.bot.cli.common import EncodingOption, OutOption, SeedOption, report_progress
from nivaradi.bot.errors import NivaradiError
from nivaradi.bot.files import read_lines, read_records, read_texts
from nivaradi.models.folder import Source, check_replaceable

_TEXT_HELP = "Correct English, a sentence a line. Repeat it for more files."


def train_spelling(
    text: Annotated[list[Path], typer.Option(metavar="FILE", help=_TEXT_HELP)],
    out: OutOption,
    words: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="More words that are right.")
    ] = None,
    misspellings: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="A table with the columns wrong and right."),
    ] = None,
    encoding: EncodingOption = "utf-8",
) -> None:
    """Learn which words exist, how they follow each other, and how they are misspelt."""
    from nivaradi.models.spelling.training import train

    check_replaceable(out)
    words, misspellings = words or [], misspellings or []
    train(
        _sentences(text, encoding),
        [word for line in _sentences(words, encoding) for word in line.split()],
        [pair for path in misspellings for pair in _table(path, ["wrong", "right"], encoding)],
        out,
        [Source(path.name) for path in (*text, *words, *misspellings)],
        report_progress,
    )


def train_tagger(
    out: OutOption,
    text: Annotated[list[Path] | None, typer.Option(metavar="FILE", help=_TEXT_HELP)] = None,
    pairs: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE", help="An .m2 file, or a table with the columns source and target."
        ),
    ] = None,
    base: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Where to start: `shipped`, a tagger's folder, or a RoBERTa model's folder or "
            "name on Hugging Face. By default `shipped` with --pairs, else distilroberta-base.",
        ),
    ] = None,
    steps: Annotated[
        int | None,
        typer.Option(min=1, help="By default, enough to read the text once, or the pairs thrice."),
    ] = None,
    rate: Annotated[float | None, typer.Option(min=0, help="The peak learning rate.")] = None,
    bfloat16: Annotated[
        bool, typer.Option("--bfloat16", help="Faster on GPUs, and on CPUs that have bfloat16.")
    ] = False,
    seed: SeedOption = 0,
    encoding: EncodingOption = "utf-8",
) -> None:
    """Learn grammar from errors made up in --text, from corrected --pairs, or from both.

    Run the same command again to resume it from its last checkpoint.
    """
    text, pairs = text or [], pairs or []
    if not text and not pairs:
        raise NivaradiError("There is nothing to learn from. Give --text, --pairs or both.")
    check_replaceable(out)
    lines = _sentences(text, encoding)
    corrections = [pair for path in pairs for pair in _corrections(path, encoding)]
    from nivaradi.models.tagger.training.data import TaggerData
    from nivaradi.models.tagger.training.train import TaggerRecipe, train

    sources = [Source(path.name) for path in (*text, *pairs)]
    recipe = TaggerRecipe(base, steps, rate, seed, bfloat16)
    train(TaggerData(lines, corrections), recipe, out, sources, report_progress)


def _sentences(paths: list[Path], encoding: str) -> list[str]:
    return [line for path in paths for line in read_texts(path, encoding) if line.strip()]


def _table(path: Path, columns: list[str], encoding: str) -> Iterator[tuple[str, str]]:
    for row in read_records(path, columns, encoding):
        first, second = (cell.strip() for cell in row.cells)
        if not first or not second:
            raise NivaradiError(f"{path}, line {row.line}: {' and '.join(columns)} both need text.")
        yield first, second


def _corrections(path: Path, encoding: str) -> Iterator[tuple[list[str], list[str]]]:
    from nivaradi.models.scores.m2 import read_m2
    from nivaradi.models.spelling.words import from_tokens, split

    if ".m2" not in path.suffixes:
        for source, target in _table(path, ["source", "target"], encoding):
            yield split(source), split(target)
        return
    for sentence in read_m2(read_lines(path, encoding), str(path)):
        for annotations in sentence.annotations:
            yield from_tokens(sentence.source), from_tokens(sentence.corrected(annotations))
