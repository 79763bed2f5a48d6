"""`nivaradi train spelling` and `nivaradi train tagger`."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import Annotated, NamedTuple

import typer

from nivaradi.bot.cli.common import (
    EncodingOption,
    OutOption,
    SeedOption,
    report_progress,
    start_tensorflow,
    training_progress,
)
from nivaradi.bot.cli.verdict import EvaluationSet, ForceOption, hold_out, judged, unseen_rows
from nivaradi.bot.errors import NivaradiError
from nivaradi.bot.files import read_lines, read_records, read_texts
from nivaradi.models.folder import BUNDLED, MANIFEST, Source
from nivaradi.plugins.correct.evaluation import Benchmark

_TEXT_HELP = "Correct English, a sentence a line. Repeat it for more files."
_PAIRS_HELP = "An .m2 file, or a table with the columns source and target."
_SHIPPED, _NOTHING = "shipped", "none"
_MOST_VALIDATION_ROWS = 300
# A target that keeps less of its source than this is a paraphrase, or belongs to another row.
_LEAST_SIMILARITY = 0.45

DevOption = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help=f"Score on this, and hold nothing out. {_PAIRS_HELP}"),
]


class CorrectionRow(NamedTuple):
    source: str
    target: str
    place: str = ""


def train_spelling(
    out: OutOption,
    text: Annotated[list[Path] | None, typer.Option(metavar="FILE", help=_TEXT_HELP)] = None,
    words: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="More words that are right.")
    ] = None,
    misspellings: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="A table with the columns wrong and right."),
    ] = None,
    base: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="What to add to: `shipped`, or a spelling model's folder. With `none`, the "
            "language model is built from --text too, which takes millions of words.",
        ),
    ] = _SHIPPED,
    dev: DevOption = None,
    force: ForceOption = False,
    encoding: EncodingOption = "utf-8",
) -> None:
    """Teach the speller your words, and how they are misspelt."""
    from nivaradi.models.spelling.adaptation import adapt
    from nivaradi.models.spelling.training import train

    text, words, misspellings = text or [], words or [], misspellings or []
    if not (text or words or misspellings):
        raise NivaradiError(
            "There is nothing to learn from. Give --text, --words or --misspellings."
        )
    lines = _sentences(text, encoding)
    listed = [word for line in _sentences(words, encoding) for word in line.split()]
    typos = [row for path in misspellings for row in _table(path, ["wrong", "right"], encoding)]
    pairs = [(row.source, row.target) for row in typos]
    sources = [Source(path.name) for path in (*text, *words, *misspellings)]
    seen, unseen = (lines, []) if dev else hold_out(lines, str)
    held = [*_with_typos(unseen)]
    if dev:
        held = unseen_rows([*_corrections(dev, encoding)], lines, lambda row: row.target)
    start = {_SHIPPED: BUNDLED / "spelling", _NOTHING: None}.get(base, Path(base))
    with judged(out, _scored(held), _general(), base=start, force=force) as run:
        for own, folder in [(lines, run.folder), *[(seen, run.trial_folder)] * bool(unseen)]:
            if start:
                unused = adapt(start, own, listed, pairs, folder, sources)
                run.unused_rows = [(typos[index].place, why) for index, why in unused.items()]
            else:
                train(own, listed, pairs, folder, sources, report_progress)


def train_tagger(
    out: OutOption,
    text: Annotated[list[Path] | None, typer.Option(metavar="FILE", help=_TEXT_HELP)] = None,
    pairs: Annotated[list[Path] | None, typer.Option(metavar="FILE", help=_PAIRS_HELP)] = None,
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
        typer.Option(min=1, help="By default, enough to read the text once or the pairs 20 times."),
    ] = None,
    rate: Annotated[float | None, typer.Option(min=0, help="The peak learning rate.")] = None,
    bfloat16: Annotated[
        bool, typer.Option("--bfloat16", help="Faster on GPUs, and on CPUs that have bfloat16.")
    ] = False,
    dev: DevOption = None,
    force: ForceOption = False,
    seed: SeedOption = 0,
    encoding: EncodingOption = "utf-8",
) -> None:
    """Learn grammar from errors made up in --text, from corrected --pairs, or from both.

    Run the same command again to resume it from its last checkpoint.
    """
    text, pairs = text or [], pairs or []
    if not text and not pairs:
        raise NivaradiError("There is nothing to learn from. Give --text, --pairs or both.")
    lines = _sentences(text, encoding)
    given = [row for path in pairs for row in _corrections(path, encoding)]
    unusable = {row: reason for row in given if (reason := _why_unusable(row))}
    rows = [row for row in given if row not in unusable]
    if not lines and not rows:
        raise NivaradiError(f"There is no sentence to learn from. {' '.join({*unusable.values()})}")
    if dev:
        held = unseen_rows([*_corrections(dev, encoding)], [*map(_source, rows), *lines], _source)
    else:
        rows, held = hold_out(rows, _source, seed)
    rows, validation = _split_for_validation(rows, seed)
    folder = BUNDLED / "tagger" if base == _SHIPPED or (pairs and not base) else Path(base or "-")
    start = folder if (folder / MANIFEST).exists() else None

    start_tensorflow()
    from nivaradi.models.tagger.training.data import TaggerData
    from nivaradi.models.tagger.training.rehearsal import REHEARSAL, VALIDATION, shipped_pairs
    from nivaradi.models.tagger.training.train import TaggerRecipe, train
    from nivaradi.plugins.correct.calibrating import recalibrate
    from nivaradi.processors.correct.calibration import CorrectedText

    general_validation = [CorrectionRow(*pair) for pair in shipped_pairs(VALIDATION)]
    rehearsal = [CorrectionRow(*pair) for pair in shipped_pairs(REHEARSAL)] if start else []
    data = TaggerData(
        lines,
        _in_words(rows),
        _in_words(rehearsal),
        validation=[_in_words(validation), _in_words(general_validation)] if start else [],
    )
    recipe = TaggerRecipe(base, steps, rate, seed, bfloat16)
    sources = [Source(path.name) for path in (*text, *pairs)]
    with judged(out, _scored(held), _general(), base=start, force=force) as run:
        run.unused_rows += [(row.place, reason) for row, reason in unusable.items()]
        with training_progress() as advance:
            train(data, recipe, run.folder, sources, report_progress, advance)
        report_progress("Calibrating")
        own, general = (
            [CorrectedText([row.source], [[row.target]]) for row in part]
            for part in (validation, general_validation)
        )
        recalibrate(run.folder, start or BUNDLED / "tagger", own, general)


def _source(row: CorrectionRow) -> str:
    return row.source


def _split_for_validation(
    rows: list[CorrectionRow], seed: int
) -> tuple[list[CorrectionRow], list[CorrectionRow]]:
    """A tenth decides when to stop, and calibrates. The verdict's rows can do neither."""
    _, fifth = hold_out(rows, _source, seed + 1)
    sources = {row.source for row in fifth[::2][:_MOST_VALIDATION_ROWS]}
    return [r for r in rows if r.source not in sources], [r for r in rows if r.source in sources]


def _why_unusable(row: CorrectionRow) -> str | None:
    from rapidfuzz.distance import Indel

    from nivaradi.models.spelling.words import split
    from nivaradi.models.tagger.training.batches import ROW_LENGTH

    if max(len(split(row.source)), len(split(row.target))) > ROW_LENGTH - 2:
        return "It is too long. Give one sentence a row."
    if Indel.normalized_similarity(row.source.lower(), row.target.lower()) < _LEAST_SIMILARITY:
        return "The target is not a correction of the source."
    return None


def _in_words(rows: Sequence[CorrectionRow]) -> list[tuple[list[str], list[str]]]:
    from nivaradi.models.spelling.words import split

    return [(split(row.source), split(row.target)) for row in rows]


def _scored(rows: Sequence[CorrectionRow]) -> EvaluationSet:
    benchmark = Benchmark([r.source for r in rows], [[r.target] for r in rows], tokenized=False)
    return EvaluationSet(len(rows), benchmark.error_measures)


def _general() -> EvaluationSet:
    from nivaradi.models.tagger.training.rehearsal import GENERAL, shipped_pairs

    return _scored([CorrectionRow(*pair) for pair in shipped_pairs(GENERAL)])


def _with_typos(lines: Sequence[str]) -> Iterator[CorrectionRow]:
    """Each line as it is, and again with a letter missing from its longest word."""
    random = Random(0)
    for line in lines:
        yield CorrectionRow(line, line)
        word = max(filter(str.isalpha, line.split()), key=len, default="")
        if len(word) > 4:
            at = random.randrange(1, len(word) - 1)
            yield CorrectionRow(line.replace(word, word[:at] + word[at + 1 :], 1), line)


def _sentences(paths: list[Path], encoding: str) -> list[str]:
    return [line for path in paths for line in read_texts(path, encoding) if line.strip()]


def _table(path: Path, columns: list[str], encoding: str) -> Iterator[CorrectionRow]:
    for row in read_records(path, columns, encoding):
        first, second = (cell.strip() for cell in row.cells)
        if not first or not second:
            raise NivaradiError(f"{path}, line {row.line}: {' and '.join(columns)} both need text.")
        yield CorrectionRow(first, second, f"{path}, line {row.line}")


def _corrections(path: Path, encoding: str) -> Iterator[CorrectionRow]:
    from nivaradi.models.scores.m2 import read_m2
    from nivaradi.models.spelling.words import from_tokens, join

    if ".m2" not in path.suffixes:
        yield from _table(path, ["source", "target"], encoding)
        return
    for number, sentence in enumerate(read_m2(read_lines(path, encoding), str(path)), 1):
        source = join(from_tokens(sentence.source))
        for annotations in sentence.annotations:
            target = join(from_tokens(sentence.corrected(annotations)))
            yield CorrectionRow(source, target, f"{path}, sentence {number}")
