"""Starts the classifier's table from unlabelled text, so that it knows words with no label."""

from collections import Counter
from collections.abc import Iterable
from functools import cache
from random import Random

import numpy as np
from gensim.models import Word2Vec

from nivaradi.models.moderation.features import WORD, forms
from nivaradi.models.moderation.fitting import feature_matrix

SPELLING, SOUND = 0, 1


def pretrain(sinhala: Iterable[str], english: Iterable[str], bits: int, width: int) -> np.ndarray:
    """A table whose sums give each word its skip-gram vector.

    Sinhala is read by sound, so a word has one vector in both scripts.
    """
    form_of = cache(forms)
    counts: Counter[tuple[str, str]] = Counter()
    sentences = []
    for lines, form in ((sinhala, SOUND), (english, SPELLING)):
        for line in lines:
            words = WORD.findall(line.lower())
            sentences.append([form_of(word)[form] for word in words])
            counts.update(zip(words, sentences[-1], strict=True))
    Random(0).shuffle(sentences)
    settings = {"window": 4, "min_count": 4, "sample": 1e-4, "negative": 4, "alpha": 0.04}
    vectors = Word2Vec(sentences, vector_size=width, sg=1, epochs=3, workers=1, **settings).wv
    known = [pair for pair, count in counts.items() if count > 1 and pair[1] in vectors]
    targets = vectors[[key for _, key in known]]
    targets -= targets.mean(axis=0)
    targets /= np.linalg.norm(targets, axis=1, keepdims=True)

    words = feature_matrix([word for word, _ in known], bits)
    weights = np.log(np.float32([counts[pair] for pair in known]))[:, None]
    # Ridge regression, by gradient descent with momentum and a step for each bucket.
    steps = 1 / (words.T @ (weights * words.sum(axis=1)[:, None]) + 1).astype(np.float32)
    table = np.zeros((2**bits, width), np.float32)
    velocity = np.zeros_like(table)
    for _ in range(30):
        descent = words.T @ (weights * (targets - words @ table)) - 0.3 * table
        velocity = 0.85 * velocity + descent * steps
        table += velocity
    return table
