"""`nivaradi train lstm`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from nivaradi.bot.cli.common import EncodingOption, OutOption, SeedOption, report_progress
from nivaradi.bot.errors import NivaradiError
from nivaradi.models.folder import Source, check_replaceable
from nivaradi.models.lstm.settings import Architecture, LstmSettings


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
        Path | None, typer.Option(metavar="FILE", help="Pairs to measure after each epoch.")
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
    seed: SeedOption = LstmSettings.seed,
    encoding: EncodingOption = "utf-8",
) -> None:
    """Learn Singlish to Sinhala with a word-level LSTM. Run it again to resume."""
    from nivaradi.models.lstm.dictionary import english_dictionary, shipped_entries
    from nivaradi.plugins.lstm.pairs import read_pairs, read_two_columns

    if dictionaries and not normalize:
        raise NivaradiError("--dictionary has no use with --no-normalize.")
    check_replaceable(out)
    examples = read_pairs(pairs, encoding)
    held_out = read_pairs(dev, encoding) if dev else []
    dictionaries = dictionaries or []
    entries = [row.cells for path in dictionaries for row in read_two_columns(path, encoding)]
    dictionary = english_dictionary(entries or shipped_entries()) if normalize else None

    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    from nivaradi.models.lstm.training import ParallelCorpus, train

    sources = [Source(path.name) for path in [pairs, *dictionaries]]
    settings = LstmSettings(architecture, size, vocabulary, epochs, batch_size, seed)
    train(ParallelCorpus(examples, held_out, dictionary, sources), settings, out, report_progress)
