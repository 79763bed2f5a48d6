"""Builds a routing model from word counts."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from nivaradi.models.folder import Manifest, Source, writing
from nivaradi.models.hashing import Floats, ngram_buckets
from nivaradi.models.routing.acronyms import save_acronyms
from nivaradi.models.routing.corpus import frequencies
from nivaradi.models.routing.origins import (
    COST_STEPS_PER_NAT,
    FIRST_FOREIGN,
    FORMAT_VERSION,
    KIND,
    LONGEST_NGRAM,
    MAX_COST,
    NAME,
    SINHALA,
    WEIGHT_STEPS_PER_NAT,
    WordOrigins,
    checksums,
)

Counts = Mapping[str, int]

_BUCKET_BITS = 16
_LEXICON_BYTES = 2_100_000
_SPELLING_SAMPLES = 120_000
_COMMONEST_UNSEEN_WORD = 2e-6
"""A short word is likely by its letters, but were it in use it would have been counted."""
_BATCH = 2048
_LEARNING_RATE = 0.08
# The share of running words, in chat, that no list will hold: typos, inflections, rare names.
_UNSEEN_ENGLISH, _UNSEEN_SINHALA, _UNSEEN_NAMES, _UNSEEN_FOREIGN = 0.03, 0.08, 0.35, 0.25


def train(
    counts: Sequence[Counts],
    acronyms: Iterable[str],
    out: Path,
    sources: list[Source],
    seed: int = 0,
) -> None:
    """`counts` are the words of English, Sinhala, names, and then each foreign language."""
    unseen = [_UNSEEN_ENGLISH, _UNSEEN_SINHALA, _UNSEEN_NAMES]
    unseen += [_UNSEEN_FOREIGN] * (len(counts) - FIRST_FOREIGN)
    weights = _fit_spelling(counts, np.random.default_rng(seed))
    spelling = WordOrigins(
        keys=np.zeros(0, np.uint32),
        costs=np.zeros((0, len(counts)), np.uint8),
        rarities=np.zeros(0, np.uint8),
        weights=(weights * WEIGHT_STEPS_PER_NAT).round().clip(-127, 127).astype(np.int8),
        unseen=np.log(unseen),
    )
    recipe = {"words_by_origin": [len(origin) for origin in counts]}
    manifest = Manifest(
        kind=KIND, format_version=FORMAT_VERSION, recipe=recipe, seed=seed, sources=sources
    )
    with writing(out, manifest) as folder:
        _with_lexicon(spelling, counts).save(folder)
        save_acronyms(folder, acronyms)


def _fit_spelling(counts: Sequence[Counts], random: np.random.Generator) -> Floats:
    """Multinomial logistic regression by AdaGrad (Duchi et al. 2011), with the origins balanced.

    It is only asked about words outside the lexicon, so rare words count nearly as much as common.
    It is written in NumPy so that `train routing` needs no train extra.
    """
    words: list[str] = []
    samples = min(_SPELLING_SAMPLES, 20 * max(map(len, counts)))
    for origin in counts:
        chances = np.fromiter(origin.values(), float) ** 0.25
        vocabulary = list(origin)
        drawn = random.choice(len(vocabulary), samples, p=chances / chances.sum())
        words += [vocabulary[index] for index in drawn]
    weights = np.zeros((2**_BUCKET_BITS, len(counts)))
    squares = np.ones_like(weights)
    for batch in np.array_split(random.permutation(len(words)), len(words) // _BATCH + 1):
        buckets, starts = ngram_buckets([words[i] for i in batch], LONGEST_NGRAM, _BUCKET_BITS)
        features, starts = buckets.ravel(), starts * LONGEST_NGRAM
        errors = _softmax(np.add.reduceat(weights[features], starts))  # [batch, origins]
        errors[np.arange(len(batch)), batch // samples] -= 1
        errors = errors.repeat(np.diff(starts, append=len(features)), axis=0)
        gradient = np.stack([np.bincount(features, e, len(weights)) for e in errors.T], axis=1)
        gradient[0] = 0
        squares += gradient**2
        weights -= _LEARNING_RATE * gradient / np.sqrt(squares)
    return weights


def _with_lexicon(spelling: WordOrigins, counts: Sequence[Counts]) -> WordOrigins:
    """Blend counts with spelling, and keep the words for which the counts matter most."""
    words = sorted(set().union(*counts))
    shares = [frequencies(origin) for origin in counts]
    counted = np.array([[share.get(word, 0) for word in words] for share in shares]).T
    chunks = (words[start : start + 50_000] for start in range(0, len(words), 50_000))
    scores = np.concatenate([spelling.spelling_scores(chunk) for chunk in chunks])
    unseen = np.exp(spelling.unseen)
    # Bayes: P(word | origin) = P(origin | word) P(word) / P(origin), where origins are equal.
    chances = np.minimum(_chance_spellings(words), _COMMONEST_UNSEEN_WORD)
    spelt = _softmax(scores) * len(counts) * chances[:, None] * unseen
    blended = counted * (1 - unseen) + spelt
    # A word seen only a few times in comments may well be a name.
    rare = np.minimum(blended[:, SINHALA], _COMMONEST_UNSEEN_WORD)
    blended[:, NAME] += rare * np.minimum(0.15 + 3 * _softmax(scores)[:, NAME], 1)
    costs, guessed = _costs(blended), _costs(spelt)
    # English and Singlish are most of what is read, so their words come first.
    use = counted[:, :3].sum(axis=1) * 10 + counted[:, 3:].sum(axis=1)
    harm = np.abs(np.minimum(costs, 12) - np.minimum(guessed, 12))[:, :3].sum(axis=1)
    harm += guessed[np.arange(len(words)), costs.argmin(axis=1)]
    kept = np.argsort(-use * harm, kind="stable")[: _LEXICON_BYTES // (len(counts) + 5)]
    keys, first = np.unique(checksums([words[index] for index in kept]), return_index=True)
    rarities = -np.log(blended[kept[first]].max(axis=1))
    return replace(spelling, keys=keys, costs=_bytes(costs[kept[first]]), rarities=_bytes(rarities))


def _bytes(nats: Floats) -> NDArray[np.uint8]:
    return (nats * COST_STEPS_PER_NAT).round().clip(max=255).astype(np.uint8)


def _chance_spellings(words: Sequence[str]) -> Floats:
    """P(word) under letter trigrams counted over the words of every origin."""
    buckets, starts = ngram_buckets(words, 3, 22)
    whole = buckets[:, 2] > 0
    pairs, triples = (np.bincount(buckets[:, order], whole)[buckets[:, order]] for order in (1, 2))
    letters = np.where(whole, np.log((triples + 0.05) / (pairs + 2)), 0)
    chances: Floats = np.exp(np.add.reduceat(letters, starts) + np.log(pairs[starts] / len(words)))
    return chances


def _costs(likelihoods: Floats) -> Floats:
    logs = np.log(likelihoods + 1e-300)
    costs: Floats = np.minimum(logs.max(axis=1, keepdims=True) - logs, MAX_COST)
    return costs


def _softmax(scores: Floats) -> Floats:
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    shares: Floats = powers / powers.sum(axis=1, keepdims=True)
    return shares
