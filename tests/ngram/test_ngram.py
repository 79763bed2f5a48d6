import random
from math import log10

import numpy as np
import pytest

from nivaradi.models import ngram
from nivaradi.models.ngram import trie
from nivaradi.models.ngram.backoff import mix
from nivaradi.models.ngram.kneser_ney import estimate

WORDS = ["a", "මම", "exactly8", "ප්‍රශ්නය", *(f"w{n}" for n in range(30))]


def corpus(seed, words=WORDS, size=400):
    rng = random.Random(seed)
    zipf = [1 / rank for rank in range(1, len(words) + 1)]
    return [rng.choices(words, zipf, k=rng.randrange(9)) for _ in range(size)]


def probability(model, *words):
    ids = [model.words.index(word) if word in model.words else 0 for word in words]
    return model.probabilities(np.array([ids[-len(model.levels) :]]))[0]


MODELS = {
    "bigram": lambda: estimate(corpus(1), 2),
    "trigram": lambda: estimate(corpus(1)),
    "pruned": lambda: estimate(corpus(1), 4, max_ngrams=200),
    "closed vocabulary": lambda: estimate(corpus(1), vocabulary=set(WORDS[:9])),
    "one word": lambda: estimate([["a"]], 4),
    "mixed": lambda: mix([estimate(corpus(1)), estimate(corpus(2, ["x", *WORDS[:5]]))], [3, 1]),
}


@pytest.fixture(params=MODELS)
def model(request):
    return MODELS[request.param]()


def test_every_context_sums_to_one(model):
    for context in [["<s>"], ["<s>", "a"], ["a", "a", "මම"], ["w29", "unseen"]]:
        total = sum(probability(model, *context, word) for word in model.words)
        assert total == pytest.approx(1)


def test_kenlm_reads_the_same_scores(model, tmp_path):
    trie.write(model, tmp_path / "lm")
    loaded = ngram.load(tmp_path / "lm")
    for sentence in corpus(3, [*WORDS, "x", "unseen"], 40):
        words = ["<s>", *sentence, "</s>"]
        expected = [log10(probability(model, *words[: n + 1])) for n in range(1, len(words))]
        scores = [score for score, _, _ in loaded.full_scores(" ".join(sentence))]
        assert scores == pytest.approx(expected, abs=0.02)


def test_a_file_reads_back(model, tmp_path):
    trie.write(model, tmp_path / "lm")
    copy = trie.read(tmp_path / "lm", ["spare", *model.words])
    assert copy.words == model.words
    for ours, theirs in zip(model.levels, copy.levels, strict=True):
        assert theirs.keys.tolist() == ours.keys.tolist()
        assert theirs.probability == pytest.approx(ours.probability, rel=0.02)
        assert theirs.backoff == pytest.approx(ours.backoff, rel=0.02)


def test_matches_a_worked_example():
    # "b" follows one word and "</s>" one, "a" one: each keeps 0.5/3, and 1.5/3 is spread over 5.
    model = estimate([["a", "b"], ["a", "b"]], 2)
    assert probability(model, "b") == pytest.approx(0.5 / 3 + 0.5 / 5)
    assert probability(model, "a", "b") == pytest.approx(1 / 2 + probability(model, "b") / 2)


def test_a_word_seen_in_one_context_only_is_unlikely_elsewhere():
    model = estimate([["sri", "lanka"]] * 20 + [[word, "tea"] for word in WORDS[:5]])
    assert probability(model, "new", "tea") > probability(model, "new", "lanka")


def test_pruning_keeps_to_the_limit_and_spares_what_matters():
    model = estimate(corpus(1) + [["sri", "lanka"]] * 20, max_ngrams=50)
    assert 40 <= sum(len(level.keys) for level in model.levels[1:]) <= 50
    assert probability(model, "sri", "lanka") > 0.1
