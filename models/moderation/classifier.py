"""A calibrated text classifier: an 8-bit table of n-gram embeddings under a small CNN."""

from collections.abc import Sequence
from dataclasses import fields
from itertools import pairwise
from pathlib import Path

import numpy as np

from nivaradi.models.folder import verify
from nivaradi.models.hashing import Floats, WordCache
from nivaradi.models.logistic import Array, sigmoid
from nivaradi.models.moderation.features import features
from nivaradi.models.moderation.network import TextCnn

FORMAT_VERSION = 2
"""Format 1 has one output, no max-pooled term, and other features for links and amounts."""

REHEARSAL = "rehearsal.txt.xz"
"""In a shipped model's folder: general text, to mix in when it is fine-tuned."""
GENERAL = "general.tsv"
"""Beside it: labelled rows that no training has seen, which show what fine-tuning forgot."""

CHAT, COMMENTS, GATE = MIXTURE = range(3)
"""A model with three outputs is a mixture of experts (Jacobs et al. 1991), and gives one score.

Group chat and public comments are labelled by different standards, so each has an output. The
gate is the probability that a text is a comment, and weighs the two.
"""

_WORDS_AT_ONCE = 2000
"""Bounds the memory that the features of one huge message take."""


class TextClassifier:
    def __init__(
        self, table: np.ndarray, scales: Array, network: TextCnn, calibration: Array
    ) -> None:
        """A bucket's embedding is its row of `table` [buckets, width] times its scale [buckets].

        `calibration` [2, outputs] holds the slopes and the intercepts of Platt scaling.
        """
        self.table = table
        self.scales = scales
        self.network = network
        self.calibration = calibration
        self.bits = len(table).bit_length() - 1
        self.outputs = calibration.shape[1]
        self.is_mixture = self.outputs == len(MIXTURE)
        self._format_1 = False
        self._word_cache = WordCache(self._vectors, table.shape[1])

    @classmethod
    def quantized(cls, embeddings: Array, network: TextCnn, calibration: Array) -> "TextClassifier":
        scales = (np.abs(embeddings).max(axis=1) / 127 + 1e-6).astype(np.float16)
        table = (embeddings / scales[:, None]).round().clip(-127, 127).astype(np.int8)
        return cls(table, scales, network, calibration)

    @classmethod
    def load(cls, folder: Path, kind: str) -> "TextClassifier":
        format_1 = verify(folder, kind, FORMAT_VERSION).format_version == 1

        def read(name: str) -> np.ndarray:
            if name == "pooled" and format_1:
                return np.zeros((len(read("heads")), 1))
            return np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r"))

        # Double precision, so that a score does not depend on the size of its batch.
        network = TextCnn(*(read(field.name).astype(float) for field in fields(TextCnn)))
        model = cls(read("table"), read("scales"), network, read("calibration").reshape(2, -1))
        model._format_1 = format_1
        return model

    def save(self, folder: Path) -> None:
        arrays = {"table": self.table, "scales": self.scales, "calibration": self.calibration}
        for name, array in (arrays | vars(self.network)).items():
            np.save(folder / f"{name}.npy", array)

    def embeddings(self, buckets: np.ndarray | slice = slice(None)) -> Array:
        embeddings: Array = self.table[buckets] * self.scales[buckets, None].astype(np.float32)
        return embeddings

    def logits(
        self, texts: Sequence[Sequence[str]], mixed: bool = True
    ) -> tuple[Array, list[Array]]:
        """Calibrated logits [texts, outputs], and each text's word logits [words, outputs].

        A mixture gives one column, if `mixed`. A text with no words gets minus infinity.
        """
        lengths = np.array([*map(len, texts)], np.intp)
        mixed &= self.is_mixture
        logits = np.full((len(texts), 1 if mixed else self.outputs), -np.inf)
        word_logits: Array = logits[:0]
        if words := [word for text in texts for word in text]:
            sizes = lengths[lengths > 0]
            raw, word_logits = self.network.logits(self._word_cache.rows(words), sizes)
            slopes, intercepts = self.calibration
            scores = raw * slopes + intercepts
            if mixed:
                gates = sigmoid(scores[:, GATE])
                scores, word_logits = _mix(scores, gates), _mix(word_logits, gates.repeat(sizes))
            logits[lengths > 0] = scores
        bounds = pairwise([0, *lengths.cumsum().tolist()])
        return logits, [word_logits[start:end] for start, end in bounds]

    def _vectors(self, words: list[str]) -> Floats:
        vectors = []
        for first in range(0, len(words), _WORDS_AT_ONCE):
            buckets, starts = features(
                words[first : first + _WORDS_AT_ONCE], self.bits, self._format_1
            )
            sums = np.add.reduceat(self.embeddings(buckets), starts)
            vectors.append(sums / np.sqrt(np.diff(starts, append=len(buckets)))[:, None])
        return np.concatenate(vectors)


def _mix(logits: Array, gates: Array) -> Array:
    mixed: Array = (1 - gates) * logits[:, CHAT] + gates * logits[:, COMMENTS]
    return mixed[:, None]
