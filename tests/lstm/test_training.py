import subprocess
from itertools import product

import numpy as np
import pytest

from nivaradi.bot.files import read_records
from nivaradi.models.errors import NivaradiError
from nivaradi.models.folder import read_manifest
from nivaradi.models.lstm.inference import DecoderState, greedy_decode
from nivaradi.models.lstm.model import LstmTranslator
from nivaradi.models.lstm.settings import Architecture
from nivaradi.models.lstm.training.batches import PairBatch
from nivaradi.models.lstm.vocabulary import START, pad
from nivaradi.plugins.lstm.pairs import read_pairs
from nivaradi.plugins.lstm.train import train_lstm
from tests.lstm import toy
from tests.support import NIVARADI, run_cli


@pytest.mark.training
def test_recovers_a_toy_mapping_on_sentences_it_never_saw(toy_model):
    unseen = toy.sentences()[1]
    lines = run_cli("translate", "--model", toy_model, stdin="\n".join(unseen)).stdout.splitlines()
    assert sum(map(str.__eq__, lines, map(toy.translated, unseen))) >= 16


@pytest.mark.training
def test_records_its_curves_and_its_recipe(toy_model):
    curves = [row.cells for row in read_records(toy_model / "curves.tsv", ["loss", "dev_loss"])]
    assert len(curves) == 14
    assert (np.float32(curves[-1]) < np.float32(curves[0]) / 4).all()
    manifest = read_manifest(toy_model)
    assert manifest.recipe.items() >= {"architecture": "teacher-forcing", "pairs": 320}.items()
    assert manifest.scores["training_accuracy"] > 95
    assert manifest.scores["wer on held-out rows"] < 15


@pytest.mark.training
def test_without_dev_a_trial_is_scored_on_pairs_that_it_never_saw(tmp_path, capsys):
    # Each pair has its own words, so a model can get one right only by having seen it.
    rows = [f"mama{a}{b}\tම{chr(0xD9A + n)}" for n, (a, b) in enumerate(product("abcde", "fghi"))]
    (path := tmp_path / "pairs.tsv").write_text("\n".join([*rows, "👍\tහරි"]), "utf-8")
    train_lstm(path, tmp_path / "model", normalize=False, size=32, epochs=25, batch_size=4)
    manifest = read_manifest(tmp_path / "model")
    assert manifest.recipe["pairs"] == 20
    assert manifest.scores["training_accuracy"] > 90
    assert manifest.scores["wer on held-out rows"] == 100
    assert "pairs.tsv, line 21: it has no words to translate" in capsys.readouterr().out


@pytest.mark.training
def test_a_killed_run_resumes_to_the_same_model(toy_model, toy_pairs, toy_test, tmp_path, capsys):
    out = tmp_path / "model"
    files = ["--pairs", toy_pairs, "--dev", toy_test, "--out", out]
    command = [*NIVARADI, "train", "lstm", *files, *toy.OPTIONS]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert "epoch 4 of 14\n" in process.stderr
        process.kill()
    assert not out.exists()
    train_lstm(toy_pairs, out, dev=toy_test, **toy.SMALL)
    assert "epoch 3 of 14: resumed" in capsys.readouterr().err
    assert read_manifest(out).checksums == read_manifest(toy_model).checksums
    assert list(tmp_path.iterdir()) == [out]


@pytest.mark.parametrize("architecture", [Architecture.PLAIN, Architecture.ATTENTION])
@pytest.mark.training
def test_the_baselines_learn_without_teacher_forcing(architecture, toy_pairs, toy_test, tmp_path):
    train_lstm(toy_pairs, tmp_path, architecture, False, dev=toy_test, **toy.SMALL)
    unseen = toy.sentences()[1]
    made = LstmTranslator.load(tmp_path).translate([sentence.split() for sentence in unseen])
    assert (
        sum(words == toy.translated(s).split() for words, s in zip(made, unseen, strict=True)) >= 10
    )


@pytest.mark.parametrize("attention", [False, True])
@pytest.mark.training
def test_numpy_computes_what_keras_does(attention):
    from nivaradi.models.lstm.training.network import Seq2Seq

    network = Seq2Seq(20, 30, 8, attention)
    random = np.random.default_rng(0)
    network.set_weights([random.normal(size=weight.shape) for weight in network.get_weights()])
    weights = network.to_numpy()
    batch = PairBatch(pad([[4, 5, 6, 7], [8], [9, 1]]), np.full((3, 5), 4, np.int32))
    assert batch.previous(None).tolist() == [[START, 4, 4, 4, 4]] * 3

    previous = batch.previous(weights)
    expected = np.reshape(network([batch.sources, previous, np.arange(15)]), (3, 5, 30))
    decoder = DecoderState(weights, batch.sources)
    logits = np.stack([decoder.step(words) for words in previous.T], axis=1)
    np.testing.assert_allclose(logits, expected, atol=1e-4)
    # Without teacher forcing, the decoder reads what Keras itself guessed a step before.
    assert (previous[:, 1:] == expected.argmax(axis=2)[:, :-1]).all()
    assert (greedy_decode(weights, pad([[8]]), 4, stop_at_end=False) == previous[1, 1:]).all()


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        ("", "pairs.tsv is empty"),
        ("source\ttarget\n", "pairs.tsv has no pairs"),
        ("මම\tmama\nහෙට\theta\n", "pairs.tsv has no pairs"),
        ("mama\nheta\n", "pairs.tsv, line 1: there must be two columns"),
        ("mama\nheta\tහෙට\nada\tඅද\n", "pairs.tsv, line 1: the row has fewer cells"),
        ("mama\tමම\nheta\nada\tඅද\n", "pairs.tsv, line 2: the target is empty"),
        ("a\tb\nmama\tමම\n\n \tහෙට\n", "pairs.tsv, line 4: the source is empty"),
        ("mama\tමම\nada\tඅද\nheta\tහෙට\tඑන්න\n", "pairs.tsv, line 3: the row has 3 cells"),
        ("mama\tමම\n" + "heta " * 201 + "\tහෙට\n", "pairs.tsv, line 2: a sentence has over 200"),
    ],
)
def test_refuses_bad_pairs_before_training(tmp_path, content, fault):
    path = tmp_path / "pairs.tsv"
    path.write_text(content, "utf-8")
    with pytest.raises(NivaradiError, match=fault):
        train_lstm(path, tmp_path / "model")
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("header", ["", "typed\tmeant\tnote\n"])
def test_a_pair_is_its_words_less_what_stays_in_place(tmp_path, header):
    path = tmp_path / "pairs.tsv"
    path.write_text(
        f'{header}@amal  "Heta" එන්න, 5 Dialog 👍\t@amal "හෙට" එන්න, 5 Dialog 👍\tx\n', "utf-8"
    )
    assert [row.words for row in read_pairs(path, "utf-8")[0]] == [
        (["heta", "dialog"], ["හෙට", "dialog"])
    ]


@pytest.mark.parametrize(
    "content",
    [
        "Translated\tRomanized\nමම\tmama\n",
        "id\tsource\ttarget\n7\tmama\tමම\n",
        "source\treviewer\ttarget\nmama\tAmal\tමම\n",
    ],
)
def test_a_header_can_name_other_columns(tmp_path, content):
    (path := tmp_path / "pairs.tsv").write_text(content, "utf-8")
    assert [row.words for row in read_pairs(path, "utf-8")[0]] == [(["mama"], ["මම"])]
