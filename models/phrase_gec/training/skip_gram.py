"""Trains phrase embeddings by skip-gram (Mikolov et al. 2013), and word classes by fastText."""

from collections.abc import Iterator, Sequence

import numpy as np
from gensim.models import Doc2Vec, FastText, Word2Vec
from gensim.models.doc2vec_inner import train_document_dbow
from scipy.cluster.vq import kmeans2

from nivaradi.models.ngram.backoff import Ints
from nivaradi.models.phrase_gec.segmentation import Words
from nivaradi.models.phrase_gec.settings import MIN_COUNT
from nivaradi.models.phrase_gec.training import word_ids
from nivaradi.models.phrase_gec.training.embeddings import Embeddings

_WINDOW = 5
_NEGATIVES = 5
_EPOCHS = 5
# Each n-gram is fitted to this many of its context words, in steps that shrink.
_CONTEXTS = 600
_LEARNING_RATES = (0.1, 0.04, 0.01)
_CLASSES = 200
_CLUSTERED_WORDS = 20_000


def embed(sentences: Sequence[Words], limit: int, dimension: int, seed: int) -> Embeddings:
    """Up to `limit` phrases of each length.

    As in Artetxe et al. (2018), an n-gram predicts the words around it but never moves their
    vectors. That is how a paragraph vector is inferred, so gensim's routine for those does it.
    """
    # More than one worker would make the result depend on timing.
    settings = {"vector_size": dimension, "negative": _NEGATIVES, "seed": seed, "workers": 1}
    model = Word2Vec(
        sentences, sg=1, window=_WINDOW, min_count=MIN_COUNT, epochs=_EPOCHS, **settings
    )
    frozen = Doc2Vec(dm=0, **settings)
    frozen.wv, frozen.syn1neg, frozen.cum_table = model.wv, model.syn1neg, model.cum_table

    words, text = word_ids.encode(sentences)
    spellings, lock = np.array(words, object), np.ones(1, np.float32)
    phrases, vectors = model.wv.index_to_key[:limit], list(model.wv.vectors[:limit])
    for ngram, contexts in _frequent_ngrams(text, limit, np.random.default_rng(seed)):
        vector = np.mean([model.wv[word] for word in spellings[ngram]], axis=0, keepdims=True)
        for rate, share in zip(_LEARNING_RATES, contexts, strict=True):
            train_document_dbow(
                frozen,
                spellings[share].tolist(),
                [0],
                rate,
                learn_hidden=False,
                doctag_vectors=vector,
                doctags_lockf=lock,
            )
        phrases.append(word_ids.spell(words, ngram))
        vectors.append(vector[0])
    return Embeddings(phrases, np.array(vectors))


def word_classes(sentences: Sequence[Words], seed: int) -> dict[str, str]:
    """Clusters of fastText vectors. The narrow window makes them follow grammar more than topic."""
    settings = {
        "vector_size": 50,
        "window": 1,
        "epochs": 3,
        "bucket": 2**17,
        "min_n": 4,
        "max_n": 5,
    }
    vectors = FastText(sentences, sg=1, min_count=2, seed=seed, workers=1, **settings).wv
    points = vectors.get_normed_vectors()
    frequent = points[:_CLUSTERED_WORDS]
    # Starting from the commonest words gives the function words, where errors are, fine classes.
    centres = kmeans2(frequent, frequent[:_CLASSES], minit="matrix")[0]
    nearest = (points @ centres.T - (centres**2).sum(axis=1) / 2).argmax(axis=1)
    return dict(zip(vectors.index_to_key, map(str, nearest.tolist()), strict=True))


def _frequent_ngrams(
    text: Ints, limit: int, random: np.random.Generator
) -> Iterator[tuple[Ints, Ints]]:
    """Bigrams and trigrams, each with a sample of the words around it: (rates, words)."""
    sentence = np.cumsum(text == word_ids.BOUNDARY)
    # Skip-gram draws the width of its window, so a nearer word is picked more often.
    gaps = np.repeat(np.arange(_WINDOW), np.arange(_WINDOW, 0, -1))
    shape = (len(_LEARNING_RATES), _CONTEXTS // len(_LEARNING_RATES))
    for length, ids in list(enumerate(word_ids.ngram_ids(text, 3), 1))[1:]:
        counts, places = np.bincount(ids), np.argsort(ids, kind="stable")
        firsts, offsets = np.cumsum(counts) - counts, np.concatenate([-1 - gaps, length + gaps])
        commonest = 1 + np.argsort(-counts[1:], kind="stable")[:limit]
        for ngram in commonest[counts[commonest] >= MIN_COUNT]:
            draws = random.integers(counts[ngram] * len(offsets), size=shape)
            at = places[firsts[ngram] + draws // len(offsets)]
            near = np.clip(at + offsets[draws % len(offsets)], 0, len(text) - 1)
            around = np.where(sentence[near] == sentence[at], text[near], word_ids.BOUNDARY)
            yield text[at[0, 0] : at[0, 0] + length], around
