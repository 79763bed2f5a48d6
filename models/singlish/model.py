"""The files of a Singlish model. The large ones are memory-mapped, so workers share them."""

import json
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, TypeVar

import kenlm
import numpy as np
from marisa_trie import RecordTrie, Trie

from nivaradi.models import ngram
from nivaradi.models.folder import verify
from nivaradi.models.logistic import Array
from nivaradi.models.singlish.calibration import Calibration
from nivaradi.models.singlish.glossary import Glossary, read_glossary
from nivaradi.models.singlish.lexicon import Lexicon
from nivaradi.models.singlish.search import Channel

Part = TypeVar("Part")

KIND = "singlish"
FORMAT_VERSION = 2
"""Format 1 has no rescorer, clause memory or pronunciations. It is served by its first pass."""

LANGUAGE = "language.lm"
SINHALA_SPELLING = "sinhala-syllables.lm"
LATIN_SPELLING = "latin-letters.lm"
ENGLISH = "english.marisa"
CANDIDATES = "readings.marisa"
NEIGHBOURS = "neighbours.marisa"
GLOSSARY = "glossary.tsv"
WEIGHTS = "weights.json"
CLAUSES = "clauses.marisa"
PRONUNCIATIONS = "pronunciations.marisa"
RESCORER = "rescorer.npz"
GENERAL_SET = "general.tsv"
"""Pairs that training never sees, which show what an adapted model has forgotten."""
CALIBRATION = "calibration.json"


@dataclass
class SinglishModel:
    lexicon: Lexicon
    channel: Channel
    language: kenlm.Model  # of words, Sinhala and English
    sinhala_spelling: kenlm.Model  # of the syllables of a word outside the lexicon
    latin_spelling: kenlm.Model  # of the letters of a brand, or of English that is badly spelt
    english: RecordTrie  # word -> [(cost,)]
    candidates: Trie  # each frequent typed word, and "that word<TAB>numbers<TAB>a candidate"
    neighbours: Trie  # "a frequent word less one letter<TAB>that word"
    glossary: Glossary
    weights: dict[str, float]  # of the first pass's features
    clauses: Trie  # "an English clause<TAB>its Sinhala"
    pronunciations: Trie  # "an English word<TAB>its sound in Sinhala letters"
    rescorer: dict[str, Array]  # the network's weights, if it has one
    calibration: Calibration

    @classmethod
    def open(cls, folder: Path) -> "SinglishModel":
        return cls(
            _load_arrays(Lexicon, folder),
            _load_arrays(Channel, folder),
            ngram.load(folder / LANGUAGE),
            ngram.load(folder / SINHALA_SPELLING),
            ngram.load(folder / LATIN_SPELLING),
            RecordTrie("B").mmap(str(folder / ENGLISH)),
            _optional(folder / CANDIDATES, _map_trie, Trie()),
            _optional(folder / NEIGHBOURS, _map_trie, Trie()),
            read_glossary(folder / GLOSSARY),
            json.loads((folder / WEIGHTS).read_bytes()),
            _optional(folder / CLAUSES, _map_trie, Trie()),
            _optional(folder / PRONUNCIATIONS, _map_trie, Trie()),
            _optional(folder / RESCORER, _load_network, {}),
            _optional(folder / CALIBRATION, Calibration.read, Calibration()),
        )


def load(folder: Path) -> SinglishModel:
    verify(folder, KIND, FORMAT_VERSION)
    return SinglishModel.open(folder)


def save_arrays(arrays: Lexicon | Channel, folder: Path) -> None:
    for field in fields(arrays):
        np.save(_array_path(type(arrays), field.name, folder), getattr(arrays, field.name))


def _optional(path: Path, read: Callable[[Path], Part], default: Part) -> Part:
    return read(path) if path.exists() else default


def _map_trie(path: Path) -> Trie:
    return Trie().mmap(str(path))


def _load_network(path: Path) -> dict[str, Array]:
    with np.load(path) as arrays:
        return dict(arrays)


def _load_arrays(kind: type[Any], folder: Path) -> Any:
    paths = (_array_path(kind, field.name, folder) for field in fields(kind))
    # A plain view, since indexing the memmap subclass is several times slower.
    return kind(*(np.asarray(np.load(path, mmap_mode="r")) for path in paths))


def _array_path(kind: type[Any], name: str, folder: Path) -> Path:
    return folder / f"{kind.__name__.lower()}.{name}.npy"
