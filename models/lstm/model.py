"""A trained LSTM translator: its vocabularies, its weights and its model folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

import msgspec
import numpy as np

from nivaradi.models.folder import verify
from nivaradi.models.lstm.inference import Weights, greedy_decode
from nivaradi.models.lstm.normalization import normalize_words
from nivaradi.models.lstm.vocabulary import END, UNKNOWN, Words, WordVocabulary, pad

KIND = "lstm"
FORMAT_VERSION = 1
CURVES = "curves.tsv"
_WORDS = "words.json"
_WEIGHTS = "weights.npz"
_BATCH_SIZE = 64


class _Stored(msgspec.Struct):
    source: list[str]
    target: list[str]
    spellings: dict[str, str] | None
    longest_source: int
    longest_target: int


@dataclass
class LstmTranslator:
    source: WordVocabulary
    target: WordVocabulary
    spellings: dict[str, str] | None
    """None for a model that was trained without normalization."""
    longest_source: int
    longest_target: int
    weights: Weights

    @classmethod
    def load(cls, folder: Path) -> "LstmTranslator":
        verify(folder, KIND, FORMAT_VERSION)
        stored = msgspec.json.decode((folder / _WORDS).read_bytes(), type=_Stored)
        with np.load(folder / _WEIGHTS) as arrays:
            weights = dict(arrays)
        sides = WordVocabulary(stored.source), WordVocabulary(stored.target)
        return cls(*sides, stored.spellings, stored.longest_source, stored.longest_target, weights)

    def save(self, folder: Path) -> None:
        sides = list(self.source.words), list(self.target.words)
        stored = _Stored(*sides, self.spellings, self.longest_source, self.longest_target)
        (folder / _WORDS).write_bytes(msgspec.json.encode(stored))
        np.savez(folder / _WEIGHTS, allow_pickle=False, **self.weights)

    def encode(self, words: Words) -> list[int]:
        if self.spellings is not None:
            words = normalize_words(words, self.spellings, self.source)
        return self.source.encode(words)

    def translate(self, sentences: Sequence[Words]) -> list[list[str | None]]:
        """Lower-case words in and out, with None for a word that the model cannot name.

        A sentence with no known word gives nothing, since the decoder could only invent.
        """
        sources = [self.encode(words) for words in sentences]
        readable = [at for at, source in enumerate(sources) if set(source) - {UNKNOWN}]
        readable.sort(key=lambda at: len(sources[at]))
        translations: list[list[str | None]] = [[] for _ in sentences]
        for first in range(0, len(readable), _BATCH_SIZE):
            batch = readable[first : first + _BATCH_SIZE]
            predictions = greedy_decode(
                self.weights, pad([sources[at] for at in batch]), self.longest_target
            )
            for at, ids in zip(batch, predictions.tolist(), strict=True):
                translations[at] = self.target.decode(takewhile(END.__ne__, ids))
        return translations
