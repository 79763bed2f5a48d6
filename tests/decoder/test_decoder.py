import random

import numpy as np
import pytest

from nivaradi.models import ngram
from nivaradi.models.decoder import Arc, Decoder
from nivaradi.models.decoder.mert import coordinate_descent
from nivaradi.models.ngram import trie
from nivaradi.models.ngram.kneser_ney import estimate

TEXT = ["we drink tea", "we drink milk", "they drank tea", "the tee is green", "we play"] * 3
WORDS = sorted({word for line in TEXT for word in line.split()})


@pytest.fixture(scope="module")
def language_model(tmp_path_factory):
    path = tmp_path_factory.mktemp("decoder") / "lm"
    trie.write(estimate(line.split() for line in TEXT), path)
    return ngram.load(path)


def arc(text, score=0.0, span=1, features=()):
    return Arc(text, tuple(text.split()), score, features, span)


def every_path(lattice):
    if not lattice:
        return [[]]
    return [[first, *rest] for first in lattice[0] for rest in every_path(lattice[first.span :])]


def test_context_outweighs_a_small_preference(language_model):
    lattice = [[arc("we")], [arc("drink")], [arc("tee"), arc("tea", -0.3)]]
    assert [a.text for a in Decoder(language_model).best(lattice)] == ["we", "drink", "tea"]


def test_an_empty_lattice_has_an_empty_path(language_model):
    assert Decoder(language_model).best([]) == []


@pytest.mark.parametrize("seed", range(20))
def test_a_wide_search_agrees_with_trying_every_path(language_model, seed):
    rng = random.Random(seed)
    lattice = [
        [
            arc(" ".join(rng.choices(WORDS, k=rng.randrange(3))), -rng.random(), min(span, left))
            for span in (1, 1, 2)
        ]
        for left in range(5, 0, -1)
    ]

    def score(path):
        return sum(a.score for a in path) + language_model.score(" ".join(a.text for a in path))

    ranked = sorted(map(score, every_path(lattice)), reverse=True)
    decoder = Decoder(language_model, beam=500, margin=99)
    assert score(decoder.best(lattice)) == pytest.approx(ranked[0], abs=1e-4)
    assert [value for value, _ in decoder.n_best(lattice)] == pytest.approx(ranked, abs=1e-4)


def test_tuning_finds_the_weight_that_picks_the_right_candidates():
    # (language model score, edit distance): errors. A near change is right, and a far one wrong.
    pools = [{(-5, 0): [1], (-3, 1): [0]}, {(-5, 0): [0], (-2, 4): [1]}]

    def tuned(l2_penalty):
        return coordinate_descent(pools, np.zeros(1), lambda counts: counts[0], l2_penalty)[0]

    assert -2 < tuned(0) < -0.75
    assert tuned(l2_penalty=100) == 0
