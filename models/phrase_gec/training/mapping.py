"""Unsupervised cross-lingual embedding mapping by self-learning: VecMap (Artetxe et al. 2018)."""

from typing import NamedTuple

import numpy as np

from nivaradi.models.ngram.backoff import Ints
from nivaradi.models.phrase_gec.training.embeddings import Embeddings, Vectors

_Dictionary = tuple[Ints, Ints]

_LEARNING_WORDS = 2000
_FINAL_WORDS = 8000
_NEIGHBOURHOOD = 10
_KEEP_PROBABILITIES = (0.1, 0.2, 0.4, 0.8, 1.0)
_PATIENCE = 5
# A start that works pairs about 70% of the shared words, and one that fails about 10%.
_ENOUGH_AGREEMENT = 0.5


class MappedEmbeddings(NamedTuple):
    source: Embeddings
    target: Embeddings
    agreement: float
    """Of the frequent words that both sides have, the share that the unsupervised start pairs."""


def map_embeddings(source: Embeddings, target: Embeddings, seed: int) -> MappedEmbeddings:
    """Both sides are English, so a failed start shows. Identical words then make a second one."""
    x, z = _normalized(source.vectors), _normalized(target.vectors)
    source_words, target_words = source.words, target.words
    size = min(_LEARNING_WORDS, len(source_words), len(target_words))
    places = {word: at for at, word in enumerate(target_words[:size])}
    shared = [(at, places[word]) for at, word in enumerate(source_words[:size]) if word in places]

    start = _induce(_similarity_distributions(x[:size]) @ _similarity_distributions(z[:size]).T)
    learned = _self_learn(x[:size], z[:size], start, np.random.default_rng(seed))
    agreement = (
        float(np.mean([learned[1][at] == same_word for at, same_word in shared])) if shared else 0.0
    )
    if agreement < _ENOUGH_AGREEMENT and 2 * len(shared) > size:
        learned = tuple(np.array(shared).T)

    rotated = x[: min(_FINAL_WORDS, len(source_words))] @ _rotation(x, z, learned)
    x, z = _reweighted(x, z, _induce(rotated @ z[: min(_FINAL_WORDS, len(target_words))].T))
    return MappedEmbeddings(Embeddings(source.phrases, x), Embeddings(target.phrases, z), agreement)


def _unit(vectors: Vectors) -> Vectors:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-12))


def _normalized(vectors: Vectors) -> Vectors:
    vectors = _unit(vectors)
    return _unit(vectors - vectors.mean(axis=0))


def _similarity_distributions(vectors: Vectors) -> Vectors:
    """Each word's sorted similarities to its own side, which no rotation changes."""
    u, s, _ = np.linalg.svd(vectors, full_matrices=False)
    return _normalized(np.sort((u * s) @ u.T))


def _self_learn(
    x: Vectors, z: Vectors, dictionary: _Dictionary, random: np.random.Generator
) -> _Dictionary:
    """Fit a rotation and a dictionary to each other in turn, with less and less noise."""
    best = -np.inf
    for keep in _KEEP_PROBABILITIES:
        stalled = 0
        while stalled < _PATIENCE:
            similarity = x @ _rotation(x, z, dictionary) @ z.T
            objective = similarity.max(axis=0).mean() + similarity.max(axis=1).mean()
            best, stalled = (objective, 0) if objective > best + 1e-4 else (best, stalled + 1)
            dictionary = _induce(similarity, random.random(similarity.shape, np.float32) > keep)
    return dictionary


def _rotation(x: Vectors, z: Vectors, dictionary: _Dictionary) -> Vectors:
    """The solution of the orthogonal Procrustes problem."""
    u, _, vt = np.linalg.svd(x[dictionary[0]].T @ z[dictionary[1]])
    return np.asarray(u @ vt)


def _induce(similarity: Vectors, dropped: np.ndarray | bool = False) -> _Dictionary:
    """Each source word's nearest target word, then the reverse, by CSLS, which penalizes hubs."""
    count = min(_NEIGHBOURHOOD, *similarity.shape)
    by_row, by_column = (
        np.partition(np.ascontiguousarray(matrix), -count)[:, -count:].mean(axis=1)
        for matrix in (similarity, similarity.T)
    )
    scaled = 2 * similarity - by_row[:, None] - by_column - np.float32(8) * dropped
    rows, columns = (np.arange(size) for size in similarity.shape)
    return np.append(rows, scaled.argmax(axis=0)), np.append(scaled.argmax(axis=1), columns)


def _reweighted(x: Vectors, z: Vectors, dictionary: _Dictionary) -> tuple[Vectors, Vectors]:
    """Whitening, orthogonal mapping, re-weighting and de-whitening."""
    whitenings = []
    for pairs in (x[dictionary[0]], z[dictionary[1]]):
        variances, axes = np.linalg.eigh(pairs.T @ pairs)
        whitenings.append(axes / np.sqrt(variances + 1e-3 * variances.mean()) @ axes.T)
    x, z = x @ whitenings[0], z @ whitenings[1]
    u, s, vt = np.linalg.svd(x[dictionary[0]].T @ z[dictionary[1]])
    x, z = (
        _unit(side @ ((rotation * np.sqrt(s)) @ rotation.T @ np.linalg.inv(whitening) @ rotation))
        for side, rotation, whitening in zip((x, z), (u, vt.T), whitenings, strict=True)
    )
    return x, z
