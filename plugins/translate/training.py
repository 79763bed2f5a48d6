"""`nivaradi train singlish`."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

from nivaradi.bot.cli.common import (
    EncodingOption,
    OutOption,
    read_settings,
    report_progress,
    training_progress,
)
from nivaradi.bot.cli.verdict import EvaluationSet, ForceOption, hold_out, judged, unseen_rows
from nivaradi.bot.errors import NivaradiError
from nivaradi.bot.files import read_records, read_table, read_texts
from nivaradi.bot.resources import Resources
from nivaradi.models.folder import BUNDLED, Manifest, Source, check_replaceable, verify, writing
from nivaradi.plugins.translate.evaluation import measure

if TYPE_CHECKING:
    from nivaradi.models.singlish.training.data import SentencePair

_LONGEST_ROW = 2000
_KEEPS_ENGLISH = 0.25
"""With English in a greater share of its references, a file is taken not to translate."""
_REFERENCES = ("translated", "transliterated", "sinhala")


class _Row(NamedTuple):
    place: str
    pair: SentencePair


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
    force: ForceOption = False,
    encoding: EncodingOption = "utf-8",
) -> None:
    """Adapt the shipped Singlish model to your own pairs, text or glossary, or build a new one."""
    from dataclasses import replace

    from nivaradi.models.singlish.model import FORMAT_VERSION, GENERAL_SET, KIND
    from nivaradi.models.singlish.training.adaptation import UserData, adapt, count_steps, is_ruling

    paths = [path for group in (pairs, text, glossary, comments) for path in group or ()]
    if not paths:
        raise NivaradiError(
            "Give something to learn from: --pairs, --text, --glossary or --comments."
        )
    if from_scratch and (base or not text):
        raise NivaradiError("--from-scratch needs --text, and takes no --base.")
    check_replaceable(out)
    rows = [row for path in pairs or () for row in _rows(path, encoding)]
    data = UserData(
        pairs=[row.pair for row in rows],
        text=[line for path in text or () for line in _sinhala_lines(path, encoding)],
        comments=[line for path in comments or () for line in read_texts(path, encoding)],
        glossary=[
            pair for path in glossary or () for pair in _pairs(path, "english", "sinhala", encoding)
        ],
        tuning=_pairs(tune, "romanized", "transliterated", encoding) if tune else (),
    )
    trial = None
    if dev:
        given, learnt = [row.pair for row in _rows(dev, encoding)], map(_typed, data.pairs)
        held_out = unseen_rows(given, learnt, _typed)
    else:
        # A ruling is obeyed and not learnt, so holding one out would show nothing.
        sentences = [pair for pair in data.pairs if not is_ruling(pair)]
        rest, held_out = hold_out(sentences, _typed)
        trial = replace(data, pairs=[*rest, *filter(is_ruling, data.pairs)]) if held_out else None

    manifest = Manifest(kind=KIND, format_version=FORMAT_VERSION)
    base = None if from_scratch else base or BUNDLED / KIND
    if base:
        earlier = verify(base, KIND, FORMAT_VERSION)
        manifest.sources, manifest.recipe = earlier.sources, {"adapted_from": earlier.recipe}
    manifest.sources = [*manifest.sources, *(Source(path.name) for path in paths)]
    general = [row.pair for row in _rows(BUNDLED / KIND / GENERAL_SET, "utf-8")]
    slang = Resources(read_settings(None)).model("normalization").english_readings

    sets = _evaluation_set(held_out), _evaluation_set(general)
    with judged(out, *sets, base=base, force=force) as run, training_progress() as advance:
        progress = _by_steps(advance, count_steps(base, data) * (2 if trial else 1))
        if trial:
            with writing(run.trial_folder, manifest) as folder:
                adapt(base, trial, folder, slang, progress)
        with writing(run.folder, manifest) as folder:
            set_aside = adapt(base, data, folder, slang, progress)
        run.unused_rows += [(rows[index].place, set_aside[index]) for index in sorted(set_aside)]


def _typed(pair: SentencePair) -> str:
    return pair.romanized


def _by_steps(advance: Callable[[int, int], None], total: int) -> Callable[[str], None]:
    done = count()

    def start(step: str) -> None:
        advance(next(done), total)
        report_progress(step)

    return start


def _evaluation_set(pairs: Sequence[SentencePair]) -> EvaluationSet:
    """Against the translated references or, where those keep most English, with English kept."""
    translated = [(pair.romanized, pair.translated) for pair in pairs if pair.translated]
    scored = translated or [(pair.romanized, pair.transliterated) for pair in pairs]
    with_latin = sum(map(_has_english, (reference for _, reference in scored)))
    keep_english = not translated or with_latin > _KEEPS_ENGLISH * len(scored)
    return EvaluationSet(
        len(scored), lambda pipeline: measure(pipeline, scored, keep_english), lower_is_better=True
    )


def _has_english(text: str) -> bool:
    """Brands and acronyms stay in a translation too, but they have capitals."""
    return any(word.isascii() and word.isalpha() and word.islower() for word in text.split())


def _rows(path: Path, encoding: str) -> Iterator[_Row]:
    from nivaradi.models.singlish.training.data import SentencePair

    table = read_table(path, ["romanized"], encoding)
    others = [name for name in table.header if name.lower() != "romanized"]
    if not (columns := [*filter(table.has, _REFERENCES)] or others * (len(others) == 1)):
        raise NivaradiError(f"{path} needs a column named translated or transliterated.")
    for line, (romanized, *references) in _checked(path, ["romanized", *columns], encoding).items():
        named = dict(zip(columns, references, strict=True))
        kept = named.pop("transliterated", "")
        translated = next(filter(None, named.values()), "")
        yield _Row(f"{path}, line {line}", SentencePair(romanized, translated, kept))


def _pairs(path: Path, latin: str, sinhala: str, encoding: str) -> list[tuple[str, str]]:
    return [(left, right) for left, right in _checked(path, [latin, sinhala], encoding).values()]


def _checked(path: Path, columns: Sequence[str], encoding: str) -> dict[int, list[str]]:
    """By line: Latin letters and then their Sinhala, with single spaces."""
    rows = {}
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
        rows[line] = cells
    if not rows:
        raise NivaradiError(f"{path} has no rows.")
    return rows


def _sinhala_lines(path: Path, encoding: str) -> list[str]:
    if not (lines := [*filter(_has_sinhala, read_texts(path, encoding))]):
        raise NivaradiError(f"{path} has no text in Sinhala script.")
    return lines


def _has_sinhala(text: str) -> bool:
    return any("අ" <= letter <= "ෆ" for letter in text)
