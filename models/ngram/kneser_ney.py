"""Interpolated modified Kneser-Ney estimation (Chen and Goodman, 1998), with pruning."""

from array import array
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np

from nivaradi.models.ngram import BEGIN, END, UNKNOWN
from nivaradi.models.ngram.backoff import BackoffModel, Floats, Ints, unigram_model, vocabulary_of

_SMALL_TEXT_DISCOUNTS = (0.0, 0.5, 1.0, 1.5)


@dataclass
class _Counts:
    """The distinct n-grams of one length."""

    seen: Ints  # how often
    ends_at: Ints  # the place in the text of one occurrence's last word
    context: Ints  # the row, a level below, of the n-gram less its last word
    rest: Ints  # and of the n-gram less its first word


def estimate(
    sentences: Iterable[Sequence[str]],
    order: int = 3,
    *,
    vocabulary: Container[str] | None = None,
    max_ngrams: int | None = None,
) -> BackoffModel:
    """Estimate a model of order 2 or more. KenLM loads up to order 6.

    Words outside `vocabulary` count as <unk>. `max_ngrams` bounds the n-grams of two words or
    more: those that add most to the likelihood of the text stay.
    """
    words, text = _encode(sentences, vocabulary)
    begin = words.index(BEGIN)
    levels = _count(text, len(words), begin, order)

    probabilities, gains = [np.array([1 / len(words)])], []
    for length, level in enumerate(levels, 1):
        counts = level.seen
        if length < order:
            # Continuation counts: the distinct words that it follows. None comes before <s>.
            follows = np.bincount(levels[length].rest, minlength=len(counts))
            counts = np.where(follows > 0, follows, counts)
        discounts = _discounts(counts)
        totals = np.bincount(level.context, counts)[level.context]
        discounted_mass = np.bincount(level.context, discounts)[level.context]
        backed_off = discounted_mass / totals * probabilities[-1][level.rest]
        probabilities.append((counts - discounts) / totals + backed_off)
        gains.append((level.seen - discounts) * np.log(probabilities[-1] / backed_off))

    model = unigram_model(words, probabilities[1])
    for length, kept in enumerate(_prune(levels[1:], gains[1:], max_ngrams), 2):
        ngrams = text[levels[length - 1].ends_at[kept, None] + np.arange(1 - length, 1)]
        model.add_level(ngrams, probabilities[length][kept])
    return model


def _encode(
    sentences: Iterable[Sequence[str]], vocabulary: Container[str] | None
) -> tuple[list[str], Ints]:
    first_seen: defaultdict[str, int] = defaultdict(count().__next__)
    text = array("i")
    for sentence in sentences:
        text.extend(map(first_seen.__getitem__, (BEGIN, *sentence, END)))
    if not text:
        raise ValueError("a language model needs at least one sentence")
    words = vocabulary_of(w for w in first_seen if vocabulary is None or w in vocabulary)
    ids = {word: index for index, word in enumerate(words)}
    return words, np.array([ids.get(word, ids[UNKNOWN]) for word in first_seen])[text]


def _count(text: Ints, size: int, begin: int, order: int) -> list[_Counts]:
    nowhere = np.zeros(size, np.int64)
    levels = [_Counts(np.bincount(text[text != begin], minlength=size), nowhere, nowhere, nowhere)]
    rows, ends = text.copy(), np.arange(len(text))  # rows[i]: the n-gram that ends at i
    for length in range(2, order + 1):
        ends = ends[text[ends - length + 2] != begin]
        keys, inverse, seen = np.unique(
            rows[ends] * size + text[ends - length + 1], return_inverse=True, return_counts=True
        )
        ends_at = np.empty_like(keys)
        ends_at[inverse] = ends
        levels.append(_Counts(seen, ends_at, rows[ends_at - 1], keys // size))
        rows[ends] = inverse
    return levels


def _discounts(counts: Ints) -> Floats:
    n1, n2, n3, n4 = np.bincount(np.minimum(counts, 5), minlength=5)[1:5]
    discounts = _SMALL_TEXT_DISCOUNTS
    if n1 and n2 and n3 and n4:
        y = n1 / (n1 + 2 * n2)
        fitted = (0.0, y, 2 - 3 * y * n3 / n2, 3 - 4 * y * n4 / n3)
        if min(fitted[1:]) > 0:
            discounts = fitted
    return np.array(discounts)[np.minimum(counts, 3)]


def _prune(levels: list[_Counts], gains: list[Floats], limit: int | None) -> list[Ints]:
    """The rows to keep of each level. An n-gram is worth at least any longer one that needs it."""
    for index in range(len(levels) - 1, 0, -1):
        np.maximum.at(gains[index - 1], levels[index].context, gains[index])
        np.maximum.at(gains[index - 1], levels[index].rest, gains[index])
    pooled = np.concatenate(gains)
    fits = limit is None or len(pooled) <= limit
    floor = -np.inf if fits else np.sort(pooled)[::-1][limit]
    return [np.flatnonzero(gain > floor) for gain in gains]
