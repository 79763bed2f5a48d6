"""Pretrains the embedding table on unlabelled text, so that it knows words with no label.

Word vectors are skip-gram's (Mikolov et al. 2013). Shuffling each translated sentence into its
original puts Sinhala and English in one space (Vulić and Moens 2015).
"""

from collections import Counter
from collections.abc import Iterable
from itertools import chain
from random import Random
from sys import intern
from typing import NamedTuple

import numpy as np
from gensim.models import Word2Vec

from nivaradi.models.moderation.features import WORD, forms
from nivaradi.models.moderation.training.batches import feature_matrix


class WordVectors(NamedTuple):
    words: np.ndarray
    counts: np.ndarray
    vectors: np.ndarray


def skip_gram(
    sinhala: Iterable[str], english: Iterable[str], translations: Iterable[str], width: int
) -> WordVectors:
    """Each line of `translations` holds one sentence in both languages."""
    random = Random(0)
    corpora = [
        [[*map(intern, WORD.findall(line.lower()))] for line in lines]
        for lines in (sinhala, english, translations)
    ]
    in_sinhala, in_english = (Counter(chain.from_iterable(corpus)) for corpus in corpora[:2])
    counts = in_sinhala + in_english
    # A Sinhala word goes by its phonetic key, so that it has one vector in both scripts.
    keys = {
        word: forms(word)[0 if 10 * in_english[word] > in_sinhala[word] else 1]
        for word, count in counts.items()
        if count > 1
    }
    corpora[2] = [random.sample(words, len(words)) for words in corpora[2] * 3]
    sentences = [[keys[word] for word in words if word in keys] for words in chain(*corpora)]
    random.shuffle(sentences)
    settings = {"window": 4, "min_count": 4, "sample": 1e-4, "negative": 4, "alpha": 0.04}
    model = Word2Vec(sentences, vector_size=width, sg=1, epochs=4, workers=1, **settings)
    words = [word for word, key in keys.items() if key in model.wv and len(word) < 30]
    vectors = model.wv[[keys[word] for word in words]]
    return WordVectors(np.array(words), np.array([counts[word] for word in words]), vectors)


def embedding_table(known: WordVectors, bits: int, width: int) -> np.ndarray:
    """A table whose n-gram sums give each word the principal components of its vector."""
    centred = known.vectors - known.vectors.mean(axis=0)
    targets = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -width:]
    targets /= np.linalg.norm(targets, axis=1, keepdims=True)
    words = feature_matrix(known.words.tolist(), bits)
    # Rare words are many, and would crowd the common ones out of the buckets.
    weights = np.sqrt(np.minimum(known.counts, 10_000, dtype=np.float32))[:, None]
    # Ridge regression, by gradient descent with momentum and a step size for each bucket.
    steps = 1 / (words.T @ (weights * words.sum(axis=1)[:, None]) + 1).astype(np.float32)
    table = np.zeros((2**bits, width), np.float32)
    velocity = np.zeros_like(table)
    for _ in range(40):
        descent = words.T @ (weights * (targets - words @ table)) - 0.3 * table
        velocity = 0.88 * velocity + descent * steps
        table += velocity
    return table
