"""`nivaradi train singlish`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from nivaradi.bot.cli.common import (
    EncodingOption,
    OutOption,
    open_pipeline,
    print_scores,
    read_settings,
    report_progress,
)
from nivaradi.bot.errors import NivaradiError
from nivaradi.bot.files import read_records, read_table, read_texts
from nivaradi.bot.resources import Resources
from nivaradi.models.folder import (
    BUNDLED,
    Manifest,
    Source,
    check_replaceable,
    read_manifest,
    verify,
    write_manifest,
    writing,
)
from nivaradi.plugins.translate.evaluation import score

if TYPE_CHECKING:
    from nivaradi.models.singlish.training.materials import SentencePair, TrainingData

_MOST_SCORED = 1000
_LONGEST_ROW = 2000
_REFERENCES = ("translated", "transliterated", "sinhala")


def _files(summary: str) -> Any:
    return typer.Option(metavar="FILE", help=f"{summary} Repeat it for each file.")


def train_singlish(
    out: OutOption,
    pairs: Annotated[
        list[Path] | None,
        _files("Words or sentences: the column romanized, and translated, transliterated or both."),
    ] = None,
    text: Annotated[list[Path] | None, _files("Text in Sinhala script.")] = None,
    glossary: Annotated[list[Path] | None, _files("The columns english and sinhala.")] = None,
    comments: Annotated[list[Path] | None, _files("Singlish without references.")] = None,
    dev: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Pairs to score on, and not to learn from.")
    ] = None,
    tune: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Pairs with transliterated, to tune the weights on."),
    ] = None,
    base: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Adapt this model, not the shipped one.")
    ] = None,
    from_scratch: Annotated[
        bool, typer.Option("--from-scratch", help="Start from nothing. It needs --text.")
    ] = False,
    encoding: EncodingOption = "utf-8",
) -> None:
    """Adapt the shipped Singlish model to your own pairs, text or glossary, or build a new one."""
    from nivaradi.models.singlish.model import FORMAT_VERSION, KIND
    from nivaradi.models.singlish.training.adaptation import adapt
    from nivaradi.models.singlish.training.knowledge import ModelCounts
    from nivaradi.models.singlish.training.materials import TrainingData
    from nivaradi.models.singlish.training.refinement import finish
    from nivaradi.models.singlish.training.scratch import learn

    paths = [path for group in (pairs, text, glossary, comments) for path in group or ()]
    if not paths:
        raise NivaradiError(
            "Give something to learn from: --pairs, --text, --glossary or --comments."
        )
    if from_scratch and (base or not text):
        raise NivaradiError("--from-scratch needs --text, and takes no --base.")
    check_replaceable(out)
    materials = TrainingData(
        chat=[line for path in text or () for line in _sinhala_lines(path, encoding)],
        comments=[line for path in comments or () for line in read_texts(path, encoding)],
        examples=[example for path in pairs or () for example in _examples(path, encoding)],
        glossary=[
            pair for path in glossary or () for pair in _pairs(path, "english", "sinhala", encoding)
        ],
        tuning=_pairs(tune, "romanized", "transliterated", encoding) if tune else (),
    )
    checks = [*_examples(dev, encoding)] if dev else _samples(materials)
    scores: dict[str, float] = {}
    slang = Resources(read_settings(None)).model("normalization").english_readings

    manifest = Manifest(kind=KIND, format_version=FORMAT_VERSION)
    if from_scratch:
        knowledge = learn(materials, slang, report_progress)
    else:
        base = base or BUNDLED / KIND
        earlier = verify(base, KIND, FORMAT_VERSION)
        manifest.sources, manifest.recipe = earlier.sources, {"adapted_from": earlier.recipe}
        scores |= _scores(base, checks, "before")
        report_progress("Reading the model")
        knowledge = ModelCounts.recover(base)
    knowledge = adapt(knowledge, materials, report_progress)
    manifest.sources = [*manifest.sources, *(Source(path.name) for path in paths)]
    with writing(out, manifest) as folder:
        finish(knowledge, materials, folder, slang, report_progress)

    scores |= _scores(out, checks, "after")
    record_scores(out, scores)
    if checks:
        print_scores({"scored_on": dev.name if dev else "a sample of the training data", **scores})


def record_scores(folder: Path, scores: Mapping[str, float]) -> None:
    """Scoring goes through the pipeline, which serves only a model that has its manifest."""
    manifest = read_manifest(folder)
    manifest.scores = {name: round(value, 2) for name, value in scores.items()}
    write_manifest(folder, manifest)


def _examples(path: Path, encoding: str) -> Iterator[SentencePair]:
    from nivaradi.models.singlish.training.materials import SentencePair

    table = read_table(path, ["romanized"], encoding)
    if not (columns := [*filter(table.has, _REFERENCES)]):
        raise NivaradiError(f"{path} needs a column named translated or transliterated.")
    for romanized, *references in _checked(path, ["romanized", *columns], encoding):
        named = dict(zip(columns, references, strict=True))
        translated = named.get("translated") or named.get("sinhala", "")
        yield SentencePair(romanized, translated, named.get("transliterated", ""))


def _pairs(path: Path, latin: str, sinhala: str, encoding: str) -> list[tuple[str, str]]:
    return [(left, right) for left, right in _checked(path, [latin, sinhala], encoding)]


def _checked(path: Path, columns: Sequence[str], encoding: str) -> list[list[str]]:
    """Rows of Latin letters and then their Sinhala, with single spaces."""
    rows = []
    for line, cells in read_records(path, columns, encoding):
        typed, *written = cells = [" ".join(cell.split()) for cell in cells]
        fault = None
        if not any(letter.isascii() and letter.isalpha() for letter in typed):
            fault = f"{columns[0]} has no Latin letters"
        elif not any(written):
            fault = f"{columns[1]} is empty"
        elif not any(map(_has_sinhala, written)) and typed.lower() not in map(str.lower, written):
            fault = f"{columns[1]} has no Sinhala script"
        elif max(map(len, cells)) > _LONGEST_ROW:
            fault = f"a cell has more than {_LONGEST_ROW:,} characters"
        if fault:
            raise NivaradiError(f"{path}, line {line}: {fault}.")
        rows.append(cells)
    if not rows:
        raise NivaradiError(f"{path} has no rows.")
    return rows


def _sinhala_lines(path: Path, encoding: str) -> list[str]:
    if not (lines := [*filter(_has_sinhala, read_texts(path, encoding))]):
        raise NivaradiError(f"{path} has no text in Sinhala script.")
    return lines


def _has_sinhala(text: str) -> bool:
    return any("අ" <= letter <= "ෆ" for letter in text)


def _samples(materials: TrainingData) -> list[SentencePair]:
    """What the model is taught, as pairs: text is romanized by rule."""
    from nivaradi.models.romanize import romanize
    from nivaradi.models.singlish.training.materials import SentencePair

    text = (SentencePair(romanize(line), line) for line in materials.chat)
    glossary = (SentencePair(*entry) for entry in materials.glossary)
    return [e for part in (materials.examples, glossary, text) for e in islice(part, _MOST_SCORED)]


def _scores(folder: Path, examples: Sequence[SentencePair], when: str) -> dict[str, float]:
    """Against the translated references or, where there are none, with English kept."""
    if not examples:
        return {}
    translated = [
        (example.romanized, example.translated) for example in examples if example.translated
    ]
    pairs = translated or [(example.romanized, example.transliterated) for example in examples]
    scores = score(open_pipeline(None, [folder]), pairs, keep_english=not translated)
    return {f"{name}_{when}": value for name, value in scores.items()}
