"""`nivaradi train lstm`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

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
from nivaradi.models.folder import BUNDLED, Source, check_replaceable
from nivaradi.models.lstm.settings import Architecture, LstmSettings
from nivaradi.plugins.translate.evaluation import measure

if TYPE_CHECKING:
    from nivaradi.plugins.lstm.pairs import ParallelRow

_NEGLIGIBLE_SHARE = 0.05
"""Held-out rows that are less of the corpus than this are not worth a second training."""


def train_lstm(
    pairs: Annotated[
        Path, typer.Option(metavar="FILE", help="A table that starts with source and target.")
    ],
    out: OutOption,
    architecture: Annotated[
        Architecture, typer.Option(help="The paper's model, or one of its two baselines.")
    ] = LstmSettings.architecture,
    normalize: Annotated[
        bool, typer.Option(help="Respell slang, misspellings and rare spellings in the source.")
    ] = True,
    dictionaries: Annotated[
        list[Path] | None,
        typer.Option(
            "--dictionary",
            metavar="FILE",
            help="A table of misspellings or slang, and what they mean, in place of the shipped "
            "normalizer's. Repeat it for each.",
        ),
    ] = None,
    dev: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Pairs for the curves and the verdict.")
    ] = None,
    epochs: Annotated[
        int | None, typer.Option(min=1, show_default="40, or more for a few hundred pairs")
    ] = None,
    size: Annotated[
        int, typer.Option(min=1, max=2048, help="Of the embeddings and the LSTMs.")
    ] = LstmSettings.size,
    vocabulary: Annotated[
        int, typer.Option(min=1, help="The most words that either side knows.")
    ] = LstmSettings.vocabulary,
    batch_size: Annotated[int, typer.Option(min=1)] = LstmSettings.batch_size,
    force: ForceOption = False,
    seed: SeedOption = LstmSettings.seed,
    encoding: EncodingOption = "utf-8",
) -> None:
    """Learn Singlish to Sinhala with a word-level LSTM. Run it again to resume."""
    from nivaradi.models.lstm.dictionary import english_dictionary, shipped_entries
    from nivaradi.models.singlish.model import GENERAL_SET, KIND
    from nivaradi.plugins.lstm.pairs import read_pairs, read_two_columns

    if dictionaries and not normalize:
        raise NivaradiError("--dictionary has no use with --no-normalize.")
    check_replaceable(out)
    rows, wordless = read_pairs(pairs, encoding)
    dev_rows = read_pairs(dev, encoding)[0] if dev else []
    dictionaries = dictionaries or []
    entries = [row.cells for path in dictionaries for row in read_two_columns(path, encoding)]
    dictionary = english_dictionary(entries or shipped_entries()) if normalize else None
    if dev:
        training, held_out = rows, unseen_rows(dev_rows, map(_source, rows), _source)
    else:
        training, held_out = hold_out(rows, _source, seed)

    start_tensorflow()
    from nivaradi.models.lstm.training.train import ParallelCorpus, train

    sources = [Source(path.name) for path in [pairs, *dictionaries]]
    settings = LstmSettings(architecture, size, vocabulary, epochs, batch_size, seed)
    corpus = ParallelCorpus(_words(training), _words(dev_rows), dictionary, sources)
    general, _ = read_pairs(BUNDLED / KIND / GENERAL_SET, "utf-8")
    with judged(out, *map(_evaluation_set, (held_out, general)), base=None, force=force) as run:
        run.unused_rows += [
            (f"{pairs}, line {n}", "it has no words to translate") for n in wordless
        ]
        corpora = {run.folder: corpus}
        if len(training) < (1 - _NEGLIGIBLE_SHARE) * len(rows):
            corpora = {run.trial_folder: corpus, run.folder: replace(corpus, pairs=_words(rows))}
        for folder, each in corpora.items():
            with training_progress() as advance:
                train(each, settings, folder, report_progress, advance)


def _source(row: ParallelRow) -> str:
    return " ".join(row.words[0])


def _words(rows: Sequence[ParallelRow]) -> list[tuple[list[str], list[str]]]:
    return [row.words for row in rows]


def _evaluation_set(rows: Sequence[ParallelRow]) -> EvaluationSet:
    pairs = [row.texts for row in rows]
    return EvaluationSet(len(rows), partial(measure, pairs=pairs), lower_is_better=True)
