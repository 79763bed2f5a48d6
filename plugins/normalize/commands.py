"""`nivaradi train normalization` and `nivaradi evaluate normalization`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from nivaradi.bot.cli.common import ConfigOption, EncodingOption, JsonOption, OutOption
from nivaradi.bot.cli.comparison import ComparedModelsOption, open_systems, print_side_by_side
from nivaradi.bot.cli.verdict import EvaluationSet, ForceOption, hold_out, judged
from nivaradi.bot.errors import NivaradiError
from nivaradi.bot.files import Row, read_filled, read_texts
from nivaradi.models.folder import BUNDLED, Source, check_replaceable

if TYPE_CHECKING:
    from nivaradi.bot.pipeline import Pipeline
    from nivaradi.models.scores.bootstrap import Measured

GENERAL_SET = BUNDLED / "normalization" / "test.tsv"


def _file(description: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(metavar="FILE", help=description)
    return option


def train_normalization(
    out: OutOption,
    shorthand: Annotated[
        Path | None, _file("A table: short, full and, if wanted, after and before.")
    ] = None,
    keep: Annotated[Path | None, _file("Words and names never to rewrite.")] = None,
    english: Annotated[Path | None, _file("Edited English text.")] = None,
    singlish: Annotated[Path | None, _file("Romanized Sinhala, as people type it.")] = None,
    sinhala: Annotated[Path | None, _file("Text in Sinhala script.")] = None,
    misspellings: Annotated[Path | None, _file("A table: wrong, right.")] = None,
    dev: Annotated[Path | None, _file("Score on this table of original and normalized.")] = None,
    force: ForceOption = False,
    encoding: EncodingOption = "utf-8",
) -> None:
    """Add your own short forms to the shipped model, or build a new one from three corpora."""
    from nivaradi.models.normalization.training import NormalizationCorpus, extend, train

    def rows(path: Path | None, *columns: str, optional: Sequence[str] = ()) -> list[Row]:
        return list(read_filled(path, columns, encoding, optional)) if path else []

    def lines(path: Path) -> list[str]:
        if not (texts := list(filter(str.strip, read_texts(path, encoding)))):
            raise NivaradiError(f"{path} has no text to learn from.")
        return texts

    check_replaceable(out)
    numbered = rows(shorthand, "short", "full", optional=("after", "before"))
    short_forms, kept = [row.cells for row in numbered], lines(keep) if keep else []
    paths = (english, singlish, sinhala, shorthand, misspellings, keep)
    sources = [Source(path.name) for path in paths if path]
    held_out = _read_pairs(dev, encoding) if dev else []
    corpus = trial = None
    if english and singlish and sinhala:
        typos = [row.cells for row in rows(misspellings, "wrong", "right")]
        edited = lines(english)
        corpus = NormalizationCorpus(
            edited, lines(singlish), lines(sinhala), short_forms, typos, kept
        )
        if not dev and (parts := hold_out(edited, str))[1]:
            print(
                "With no --dev, the held-out rows are edited English: they show false alarms only."
            )
            trial, held_out = replace(corpus, english=parts[0]), [[line, line] for line in parts[1]]
    elif english or singlish or sinhala or misspellings or not (short_forms or keep):
        raise NivaradiError(
            "To add to the shipped model, give only rows of --shorthand or words to --keep. "
            "A new model needs all of --english, --singlish and --sinhala."
        )

    general = _general_rows([*kept, *(row[0] for row in short_forms)])
    base = None if corpus else GENERAL_SET.parent
    with judged(out, *map(_evaluation_set, (held_out, general)), base=base, force=force) as run:
        run.unused_rows += [(f"{shorthand}, line {line}", why) for line, why in _unused(numbered)]
        if trial:
            train(trial, run.trial_folder, sources)
        if corpus:
            train(corpus, run.folder, sources)
        else:
            extend(short_forms, kept, run.folder, sources)


def evaluate_normalization(
    file: Annotated[Path, typer.Argument(help="A table with the columns original and normalized.")],
    models: ComparedModelsOption = None,
    config: ConfigOption = None,
    encoding: EncodingOption = "utf-8",
    as_json: JsonOption = False,
) -> None:
    """Precision and recall of the changes, ignoring case, and how much right text is changed."""
    rows = _read_pairs(file, encoding)
    print_side_by_side(open_systems(config, models), partial(_score, rows), as_json)


def _read_pairs(path: Path, encoding: str) -> list[list[str]]:
    if not (rows := [row.cells for row in read_filled(path, ["original", "normalized"], encoding)]):
        raise NivaradiError(f"{path} has no rows to score.")
    return rows


def _general_rows(entries: Sequence[str]) -> list[list[str]]:
    """Without the rows whose short form the user keeps or redefines, which is no forgetting."""
    from nivaradi.models.scores.wer import words_of

    overruled = {word for entry in entries for word in words_of(entry)}
    return [
        [original, normalized]
        for original, normalized in _read_pairs(GENERAL_SET, "utf-8")
        if overruled.isdisjoint(set(words_of(original)) - set(words_of(normalized)))
    ]


def _evaluation_set(rows: Sequence[Sequence[str]]) -> EvaluationSet:
    from nivaradi.models.scores.wer import word_errors_by_sentence

    def measure(pipeline: Pipeline) -> dict[str, Measured]:
        originals, references = zip(*rows, strict=True)
        outputs = [result.text for result in pipeline.process_many(originals, "normalize")]
        return {"wer": word_errors_by_sentence(references, outputs)}

    return EvaluationSet(len(rows), measure, lower_is_better=True)


def _unused(short_forms: Sequence[Row]) -> Iterator[tuple[int, str]]:
    """The line of each short form that can have no effect, and the reason."""
    from nivaradi.processors.tokens import LATIN, tokenize

    last = {row.cells[0].lower(): row for row in short_forms if not any(row.cells[2:])}
    for line, (short, full, *context) in short_forms:
        if [(token.text, token.kind) for token in tokenize(short, ())] != [(short, LATIN)]:
            yield line, f"{short} is not one word in Latin letters"
        elif not any(context) and (winner := last[short.lower()]).cells[1] != full:
            yield line, f"line {winner.line} gives {short} another meaning"


def _score(rows: Sequence[Sequence[str]], pipeline: Pipeline) -> dict[str, float]:
    results = pipeline.process_many((row[0] for row in rows), "normalize")
    made = [_changes(result.original, result.text) for result in results]
    wanted = [_changes(*row) for row in rows]
    right = sum(len(ours & theirs) for ours, theirs in zip(made, wanted, strict=True))
    needless = [bool(ours) for ours, theirs in zip(made, wanted, strict=True) if not theirs]
    return {
        "messages": len(rows),
        "precision": right / max(sum(map(len, made)), 1),
        "recall": right / max(sum(map(len, wanted)), 1),
        "right_messages_changed": sum(needless) / max(len(needless), 1),
    }


def _changes(before: str, after: str) -> set[tuple[int, str]]:
    """Each changed word's position, with what it became."""
    old, new = before.lower().split(), after.lower().split()
    changes: set[tuple[int, str]] = set()
    for tag, start, end, first, last in SequenceMatcher(None, old, new, False).get_opcodes():
        if tag == "equal":
            continue
        if end - start == last - first:
            changes.update(enumerate(new[first:last], start))
        else:
            changes.add((start, " ".join(new[first:last])))
    return changes
