"""The files of a Singlish model. All that serving needs is mapped, so that workers share it."""

import json
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import kenlm
import numpy as np
from marisa_trie import RecordTrie, Trie

from nivaradi.models import ngram
from nivaradi.models.folder import verify
from nivaradi.models.singlish.glossary import Glossary, read_glossary
from nivaradi.models.singlish.lexicon import Lexicon
from nivaradi.models.singlish.search import Channel

KIND = "singlish"
FORMAT_VERSION = 1

LANGUAGE = "language.lm"
SINHALA_SPELLING = "sinhala-syllables.lm"
LATIN_SPELLING = "latin-letters.lm"
ENGLISH = "english.marisa"
READINGS = "readings.marisa"
NEIGHBOURS = "neighbours.marisa"
GLOSSARY = "glossary.tsv"
WEIGHTS = "weights.json"


@dataclass
class Model:
    lexicon: Lexicon
    channel: Channel
    language: kenlm.Model  # of words, Sinhala and English
    sinhala_spelling: kenlm.Model  # of the syllables of a word outside the lexicon
    latin_spelling: kenlm.Model  # of the letters of a brand, or of English that is badly spelt
    english: RecordTrie  # word -> [(cost,)]
    readings: Trie  # each word that people often type, and "that word<TAB>ranks<TAB>a reading"
    neighbours: Trie  # "a frequent word less one letter<TAB>that word"
    glossary: Glossary
    weights: dict[str, float]

    @classmethod
    def open(cls, folder: Path) -> "Model":
        return cls(
            _load_arrays(Lexicon, folder),
            _load_arrays(Channel, folder),
            ngram.load(folder / LANGUAGE),
            ngram.load(folder / SINHALA_SPELLING),
            ngram.load(folder / LATIN_SPELLING),
            RecordTrie("B").mmap(str(folder / ENGLISH)),
            Trie().mmap(str(folder / READINGS)),
            Trie().mmap(str(folder / NEIGHBOURS)),
            read_glossary(folder / GLOSSARY),
            json.loads((folder / WEIGHTS).read_bytes()),
        )


def load(folder: Path) -> Model:
    verify(folder, KIND, FORMAT_VERSION)
    return Model.open(folder)


def save_arrays(arrays: Lexicon | Channel, folder: Path) -> None:
    for field in fields(arrays):
        np.save(_array_path(type(arrays), field.name, folder), getattr(arrays, field.name))


def _load_arrays(kind: type[Any], folder: Path) -> Any:
    paths = (_array_path(kind, field.name, folder) for field in fields(kind))
    # A plain view, since indexing the memmap subclass is several times slower.
    return kind(*(np.asarray(np.load(path, mmap_mode="r")) for path in paths))


def _array_path(kind: type[Any], name: str, folder: Path) -> Path:
    return folder / f"{kind.__name__.lower()}.{name}.npy"
