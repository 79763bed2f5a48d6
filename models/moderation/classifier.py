"""Scores texts with a trained network, and names the words behind each score."""

from collections.abc import Sequence
from dataclasses import fields
from itertools import pairwise
from pathlib import Path

import numpy as np

from nivaradi.models.folder import verify
from nivaradi.models.hashing import Floats, WordMemo
from nivaradi.models.logistic import Array
from nivaradi.models.moderation.features import features
from nivaradi.models.moderation.network import Batch, Network

FORMAT_VERSION = 1

_WORDS_AT_ONCE = 2000
"""Keeps the features of one huge message from taking huge memory."""


class Classifier:
    def __init__(
        self, table: np.ndarray, scales: Array, network: Network, calibration: Array
    ) -> None:
        """A bucket's vector is its row of `table` [buckets, width] times its scale [buckets]."""
        self.table = table
        self.scales = scales
        self.network = network
        self.calibration = calibration
        self.bits = len(table).bit_length() - 1
        self._memo = WordMemo(self._vectors, table.shape[1])

    @classmethod
    def load(cls, folder: Path, kind: str) -> "Classifier":
        verify(folder, kind, FORMAT_VERSION)

        def read(name: str) -> np.ndarray:
            return np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r"))

        # Double precision, so that a score does not depend on the size of its batch.
        network = Network(*(read(field.name).astype(float) for field in fields(Network)))
        return cls(read("table"), read("scales"), network, read("calibration"))

    def save(self, folder: Path) -> None:
        arrays = {"table": self.table, "scales": self.scales, "calibration": self.calibration}
        for name, array in (arrays | vars(self.network)).items():
            np.save(folder / f"{name}.npy", array)

    def score(self, texts: Sequence[Sequence[str]]) -> tuple[Array, list[Array]]:
        """Each text's log-odds, and the scores of its words. With no words, the odds are nil."""
        lengths = np.array([*map(len, texts)], np.intp)
        scores = np.full(len(texts), -np.inf)
        word_scores: Array = np.zeros(0)
        if words := [word for text in texts for word in text]:
            done = self.network.forward(self._memo.rows(words), Batch(lengths[lengths > 0]))
            slope, offset = self.calibration
            scores[lengths > 0], word_scores = done.scores * slope + offset, done.word_scores
        bounds = pairwise([0, *lengths.cumsum().tolist()])
        return scores, [word_scores[start:end] for start, end in bounds]

    def _vectors(self, words: list[str]) -> Floats:
        vectors = []
        for first in range(0, len(words), _WORDS_AT_ONCE):
            buckets, starts = features(words[first : first + _WORDS_AT_ONCE], self.bits)
            sums = np.add.reduceat(self.table[buckets] * self.scales[buckets, None], starts)
            vectors.append(sums / np.sqrt(np.diff(starts, append=len(buckets)))[:, None])
        return np.concatenate(vectors)
