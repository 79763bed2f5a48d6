"""Builds the shipped normalization model: python -m ops.recipes.normalization DATA OUT"""

import sys
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from nivaradi.bot.files import read_lines, read_records
from nivaradi.models.folder import Source, copy_model, read_manifest
from nivaradi.models.normalization.training import NormalizationCorpus, train
from nivaradi.plugins.normalize.commands import GENERAL_SET
from ops.recipes.inputs import check_inputs

OWN = Path(__file__).with_suffix("")
INPUTS = (
    "english/text/*",
    "english/spelling/toefl.tsv",
    "english/spelling/wikipedia.tsv",
    "sinhala/romanized/comments.txt.xz",
    "sinhala/dictionary/names.tsv",
    "sinhala/dictionary/word-counts.tsv.xz",
)
SOURCES = [
    Source("English news, Wikipedia and dialogue", "see docs/normalization.md", "mixed"),
    Source("Romanized YouTube comments", "De Saa and Ranathunga 2020", "MIT"),
    Source("Romanized telecom comments", "Rathnayake et al. 2022", "MIT"),
    Source("Sinhala word counts", "Sinhala comments and news: see docs/routing.md", "mixed"),
    Source("Sri Lankan names", "University of Moratuwa; Maduka Jayalath", "none stated; MIT"),
    Source("List of common misspellings", "Wikipedia contributors", "CC BY-SA"),
    Source("TOEFL-Spell", "Flor, Fried and Rozovskaya 2019", "CC BY-SA 4.0"),
    Source("pyspellchecker's word list", "Tyler Barrus", "MIT"),
    Source("Short forms in ops/recipes/normalization", "Nivaradi, model-written", "Apache-2.0"),
]


def rows(path: Path, *columns: str) -> Iterator[list[str]]:
    return (row.cells for row in read_records(path, columns))


def main(data: Path, out: Path) -> None:
    check_inputs(data, *INPUTS)
    english, sinhala = data / "english", data / "sinhala"
    common_sinhala = islice(rows(sinhala / "dictionary/word-counts.tsv.xz", "sinhala"), 100_000)
    corpus = NormalizationCorpus(
        english=chain.from_iterable(map(read_lines, sorted(english.glob("text/*.txt.xz")))),
        singlish=read_lines(sinhala / "romanized/comments.txt.xz"),
        sinhala=chain.from_iterable(common_sinhala),
        shorthand=rows(OWN / "shorthand.tsv", "short", "full", "after", "before"),
        misspellings=chain(
            rows(english / "spelling/wikipedia.tsv", "wrong", "right"),
            rows(english / "spelling/toefl.tsv", "wrong", "right"),
        ),
        keep=read_lines(OWN / "keep.txt"),
        names=chain(
            chain.from_iterable(rows(sinhala / "dictionary/names.tsv", "romanized")),
            read_lines(OWN.with_name("routing") / "local-words.txt"),
        ),
    )
    train(corpus, out, SOURCES)
    copy_model(out, out, read_manifest(out), OWN / GENERAL_SET.name)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
