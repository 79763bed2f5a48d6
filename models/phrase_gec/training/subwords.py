"""Adds spelling to embeddings. The paper has no such step: it is for corpora far smaller than its.

In a million words, "problem" and "problems" are seen too seldom to become neighbours by use alone.
"""

from zlib import crc32

import numpy as np

from nivaradi.models.phrase_gec.training.embeddings import Embeddings

_BUCKETS, _DIMENSION = 2**16, 100


def with_spelling(embeddings: Embeddings, share: float, seed: int) -> Embeddings:
    """Unit vectors of whose cosines `share` comes from the letter trigrams in common."""
    basis = np.random.default_rng(seed).standard_normal((_BUCKETS, _DIMENSION), np.float32)
    spelling = np.array([basis[_trigrams(phrase)].sum(axis=0) for phrase in embeddings.phrases])
    spelling /= np.linalg.norm(spelling, axis=1, keepdims=True)
    parts = [(1 - share) ** 0.5 * embeddings.vectors, share**0.5 * spelling]
    return Embeddings(embeddings.phrases, np.hstack(parts))


def _trigrams(phrase: str) -> list[int]:
    padded = f"  {phrase.lower()}"
    return [crc32(padded[at : at + 3].encode()) % _BUCKETS for at in range(len(phrase))]
