"""Phrase table induction from cross-lingual embeddings (Artetxe et al. 2018).

These are Equations 1 and 2 of Katsumata and Komachi (2019).
"""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.sparse import csr_array
from scipy.special import logsumexp

from nivaradi.models.ngram.backoff import Floats, Ints
from nivaradi.models.phrase_gec.phrase_table import EMBEDDED, EPSILON, PhraseTable
from nivaradi.models.phrase_gec.training.embeddings import Embeddings, Vectors

_NEIGHBOURS = 100
# Unigrams, bigrams and trigrams. Taken as one, "is not" and its like crowd "are" out from "is".
_NEIGHBOURS_BY_LENGTH = (45, 40, 15)

_BLOCK = 256
_TEMPERATURE_SAMPLE = 300
# Below 0.012, exp(cosine / temperature) no longer fits in a float32.
_TEMPERATURES = (0.015, 0.3)


def induce(source: Embeddings, target: Embeddings, *, by_length: bool) -> PhraseTable:
    quotas = [(slice(0, len(target.phrases)), _NEIGHBOURS)]
    if by_length:
        starts = np.searchsorted([phrase.count(" ") for phrase in target.phrases], range(4))
        quotas = list(zip(map(slice, starts, starts[1:]), _NEIGHBOURS_BY_LENGTH, strict=True))
    nearest, forward, backward = _neighbours(source.vectors, target.vectors, quotas)
    rows, columns = np.arange(len(nearest)).repeat(nearest.shape[1]), nearest.ravel()
    forward, backward = forward.ravel(), backward.ravel()

    shape = (len(source.phrases) + 1, len(target.phrases) + 1)
    source_words, target_words = _words_of(source)[rows], _words_of(target)[columns]
    lexical_forward = _lexical(source_words, target_words, (rows, columns), forward, shape)
    lexical_backward = _lexical(target_words, source_words, (columns, rows), backward, shape[::-1])

    places: dict[str, int] = {}
    source_places, target_places = (
        np.array([places.setdefault(phrase, len(places)) for phrase in side.phrases])
        for side in (source, target)
    )
    scores = np.stack([forward, backward, lexical_forward, lexical_backward], axis=1)
    pairs = source_places[rows], target_places[columns]
    return PhraseTable.build(list(places), *pairs, scores, EMBEDDED)


def fit_temperature(source: Vectors, target: Vectors) -> float:
    """The temperature at which a phrase is likeliest, given its nearest one on the other side."""
    cases = []
    for given, produced in ((source, target), (target, source)):
        sample = np.arange(0, len(produced), max(1, len(produced) // _TEMPERATURE_SAMPLE))
        cosines = given[(produced[sample] @ given.T).argmax(axis=1)] @ produced.T
        cases.append(cosines - cosines[np.arange(len(sample)), sample, None])

    def negative_log_likelihood(temperature: float) -> float:
        return float(sum(logsumexp(gaps / np.float32(temperature), 1).mean() for gaps in cases))

    return float(
        minimize_scalar(negative_log_likelihood, bounds=_TEMPERATURES, options={"xatol": 1e-3}).x
    )


def _neighbours(
    source: Vectors, target: Vectors, quotas: list[tuple[slice, int]]
) -> tuple[Ints, Floats, Floats]:
    """Each source phrase's nearest targets, with log10 φ(target|source) and φ(source|target)."""
    temperature = np.float32(fit_temperature(source, target))
    nearest, weights, row_totals, column_totals = [], [], [], np.zeros(len(target))
    for start in range(0, len(source), _BLOCK):
        block = source[start : start + _BLOCK] / temperature @ target.T
        np.exp(block, out=block)
        row_totals.append(block.sum(axis=1, keepdims=True))
        column_totals += block.sum(axis=0)
        nearest.append(np.hstack([part.start + _largest(block[:, part], n) for part, n in quotas]))
        weights.append(np.take_along_axis(block, nearest[-1], axis=1))
    places, weight = np.vstack(nearest), np.vstack(weights)
    forward, backward = weight / np.vstack(row_totals), weight / column_totals[places]
    return places, np.log10(forward), np.log10(backward)


def _largest(rows: Vectors, count: int) -> Ints:
    return np.argpartition(rows, -min(count, rows.shape[1]))[:, -count:]


def _words_of(side: Embeddings) -> Ints:
    """(phrases, 3): where each word is among the phrases. -1 pads; one past the end is unknown."""
    places = {word: at for at, word in enumerate(side.words)}
    split = ([places.get(word, len(side.phrases)) for word in p.split()] for p in side.phrases)
    return np.array([[*words, -1, -1][:3] for words in split], np.int32)


def _lexical(
    given: Ints, produced: Ints, pairs: tuple[Ints, Ints], scores: Floats, shape: tuple[int, int]
) -> Floats:
    """Equation 2: each produced word takes its likeliest given word, or else ε."""
    floor = np.log10(EPSILON)
    likely = scores > floor
    above_floor = csr_array((scores[likely] - floor, (pairs[0][likely], pairs[1][likely])), shape)
    total = np.zeros(len(given))
    for word in produced.T:
        best = np.zeros(len(given))
        for origin in given.T:
            if (both := np.flatnonzero((word >= 0) & (origin >= 0))).size:
                best[both] = np.maximum(best[both], above_floor[origin[both], word[both]])
        total += (word >= 0) * (best + floor)
    return total
