"""The steps between a pretrained encoder and a served one."""

from random import Random

import numpy as np

from nivaradi.models.folder import BUNDLED
from nivaradi.models.tagger.model import Tagger
from nivaradi.models.tagger.training.pruning import pruned
from nivaradi.models.tagger.training.whitening import whitenings


def test_a_sentence_is_read_the_same_whatever_shares_its_call():
    tagger = Tagger(BUNDLED / "tagger")
    random = Random(0)
    words = "She he they go goes went to the a market Embilipitiya , because it is cheap".split()
    sentences = [random.choices(words, k=length) for length in (1, 30, 200, 7, 7, 60, 2)]
    for sentence, together in zip(sentences, tagger.predict(sentences), strict=True):
        (alone,) = tagger.predict([sentence])
        assert len(together.actions) == len(sentence)
        np.testing.assert_allclose(together.actions, alone.actions, atol=1e-5)
        np.testing.assert_allclose(together.insertions, alone.insertions, atol=1e-5)


def test_pruning_drops_the_neurons_that_others_repeat():
    random = np.random.default_rng(0)
    inputs = random.normal(size=(2000, 50)).astype(np.float32)
    widen = random.normal(size=(50, 50)).astype(np.float32)
    narrow = random.normal(size=(60, 8)).astype(np.float32)
    narrow[50:] *= 0.2
    weights = {
        "0.attend.weight": widen,
        "0.widen.weight": np.hstack([widen, widen[:, :10]]),
        "0.widen.bias": np.zeros(60, np.float32),
        "0.narrow.weight": narrow,
        "0.narrow.bias": np.ones(8, np.float32),
    }

    def neurons(layer):
        return np.maximum(inputs @ layer["0.widen.weight"] + layer["0.widen.bias"], 0)

    def output(layer):
        return neurons(layer) @ layer["0.narrow.weight"] + layer["0.narrow.bias"]

    smaller = pruned(weights, [{"0.narrow": part} for part in np.split(neurons(weights), 4)])
    np.testing.assert_array_equal(smaller["0.widen.weight"], widen)
    assert np.std(output(smaller) - output(weights)) < 0.03 * np.std(output(weights))


def test_whitening_brings_a_dominant_direction_down_to_the_rest():
    random = np.random.default_rng(0)
    values = random.normal(size=(1000, 64)).astype(np.float32)
    values += 50 * random.normal(size=(1000, 1)) * random.normal(size=64) / 8
    damped, gain = whitenings({"layer": values})["layer"]
    sizes = np.linalg.svd(gain * (values - values @ damped @ damped.T), compute_uv=False)
    assert sizes.max() < 2 * sizes.min()
