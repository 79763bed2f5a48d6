"""Adds shared words and character trigrams to small-corpus embeddings (not in the paper)."""

from zlib import crc32

import numpy as np

from nivaradi.models.phrase_gec.training.embeddings import Embeddings

_BUCKETS, _DIMENSION = 2**16, 100
_SPELLING_SHARE = 0.3


def with_words_of(side: Embeddings, other: Embeddings) -> Embeddings:
    """Both sides are English and lie in one space, so one can supply words that the other lacks."""
    words = side.words
    known, end = set(words), len(words)
    borrowed = {word: at for at, word in enumerate(other.words) if word not in known}
    return Embeddings(
        [*words, *borrowed, *side.phrases[end:]],
        np.insert(side.vectors, end, other.vectors[list(borrowed.values())], axis=0),
    )


def with_spelling(embeddings: Embeddings, seed: int) -> Embeddings:
    """Unit vectors whose cosines come in part from the letter trigrams in common.

    In a million words, "problem" and "problems" are too rare to become neighbours by use alone.
    """
    basis = np.random.default_rng(seed).standard_normal((_BUCKETS, _DIMENSION), np.float32)
    spelling = np.array([basis[_trigrams(phrase)].sum(axis=0) for phrase in embeddings.phrases])
    spelling /= np.linalg.norm(spelling, axis=1, keepdims=True)
    parts = [(1 - _SPELLING_SHARE) ** 0.5 * embeddings.vectors, _SPELLING_SHARE**0.5 * spelling]
    return Embeddings(embeddings.phrases, np.hstack(parts))


def _trigrams(phrase: str) -> list[int]:
    padded = f"  {phrase.lower()}"
    return [crc32(padded[at : at + 3].encode()) % _BUCKETS for at in range(len(phrase))]
