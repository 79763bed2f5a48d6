"""Word-level language identification: P(word | origin), for English, Sinhala, names and others.

Known words are in a lexicon. The rest are scored by their hashed character n-grams (feature
hashing: Weinberger et al. 2009).
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from nivaradi.models.folder import BUNDLED, verify
from nivaradi.models.hashing import Floats, ngram_buckets

KIND = "routing"
FORMAT_VERSION = 1

ENGLISH, SINHALA, NAME, FIRST_FOREIGN = range(4)
"""Columns. Each foreign language, or family of languages, has one from `FIRST_FOREIGN` on."""

LONGEST_NGRAM = 5
COST_STEPS_PER_NAT = 8
WEIGHT_STEPS_PER_NAT = 48
"""Costs and weights are stored in one byte each."""
MAX_COST = 20.0
"""No single word rules an origin out for good."""

_STRETCH = re.compile(r"(.)\1{2,}+(?=.)|(.)\2{2,}")
_LONGEST_WORD = 32
_RARITY_OF_UNSEEN = 15.0


def fold(word: str) -> str:
    """The form in which a word is counted and looked up."""
    return _STRETCH.sub(r"\1\1\2", word[:_LONGEST_WORD].lower().replace("’", "'"))


def checksums(words: Sequence[str]) -> NDArray[np.uint32]:
    return np.fromiter((crc32(word.encode(errors="replace")) for word in words), np.uint32)


@dataclass(frozen=True)
class WordOrigins:
    """A lexicon for the words that were counted, and letter sequences for all the others."""

    keys: NDArray[np.uint32]
    """[words] Sorted checksums."""
    costs: NDArray[np.uint8]
    """[words, origins] How far each origin's log-likelihood falls short of the best."""
    rarities: NDArray[np.uint8]
    """[words] Minus the log-likelihood of the best origin."""
    weights: NDArray[np.int8]
    """[buckets, origins] Summed over a word's letter sequences, they give log-likelihoods."""
    unseen: Floats
    """[origins] The log of the share of running words that the lexicon lacks."""

    @classmethod
    def load(cls, folder: Path | None = None) -> "WordOrigins":
        folder = folder or BUNDLED / KIND
        verify(folder, KIND, FORMAT_VERSION)
        arrays = (np.load(folder / f"{field.name}.npy", mmap_mode="r") for field in fields(cls))
        return cls(*map(np.asarray, arrays))

    def save(self, folder: Path) -> None:
        for field in fields(self):
            np.save(folder / f"{field.name}.npy", getattr(self, field.name))

    def likelihoods(self, words: Sequence[str]) -> Floats:
        """[words, origins] P(word | origin), scaled so that each word's best is 1."""
        return self.look_up(words)[0]

    def look_up(self, words: Sequence[str]) -> tuple[Floats, Floats]:
        """The `likelihoods`, and the factor [words] that makes probabilities of them."""
        folded = [fold(word) for word in words]
        keys = checksums(folded)
        rows = self.keys.searchsorted(keys).clip(max=len(self.keys) - 1)
        costs = self.costs[rows] / COST_STEPS_PER_NAT
        rarities = self.rarities[rows] / COST_STEPS_PER_NAT
        if unknown := np.flatnonzero(self.keys[rows] != keys).tolist():
            scores = self.spelling_scores([folded[index] for index in unknown]) + self.unseen
            costs[unknown] = scores.max(axis=1, keepdims=True) - scores
            rarities[unknown] = _RARITY_OF_UNSEEN
        return np.exp(-np.minimum(costs, MAX_COST)), np.exp(-rarities)

    def spelling_scores(self, folded: Sequence[str]) -> Floats:
        """[words, origins] Log-likelihoods by spelling alone, up to a constant for each word."""
        buckets, starts = ngram_buckets(folded, LONGEST_NGRAM, len(self.weights).bit_length() - 1)
        weights = self.weights.take(buckets.ravel(), axis=0)
        sums = np.add.reduceat(weights, starts * LONGEST_NGRAM, dtype=np.int32)
        return sums / WEIGHT_STEPS_PER_NAT
