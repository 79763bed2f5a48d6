"""The verdicts of `train routing` and `train normalization`."""

from itertools import product

import pytest

from nivaradi.bot.errors import NivaradiError
from nivaradi.models.folder import read_manifest
from nivaradi.plugins.normalize.commands import train_normalization
from nivaradi.plugins.route.commands import train_routing

ENGLISH = ["we they you people", "want need like hate", "tea rice books work"]
SINGLISH = ["mama api oya eya", "heta ada iye dan", "yanawa enawa kanawa bonawa"]


def write(path, lines):
    path.write_text("".join(f"{line}\n" for line in lines), "utf-8")
    return path


def sentences(slots):
    return [*map(" ".join, product(*map(str.split, slots)))]


@pytest.fixture
def english(tmp_path):
    return write(tmp_path / "english.txt", sentences(ENGLISH))


@pytest.fixture
def singlish(tmp_path):
    return write(tmp_path / "singlish.txt", sentences(SINGLISH))


@pytest.fixture
def others(tmp_path):
    return write(tmp_path / "names.txt", ["Nimal"]), [write(tmp_path / "other.txt", ["hola"])]


def test_a_small_router_is_told_how_far_it_falls_short(english, singlish, others, tmp_path, capsys):
    train_routing(english, singlish, *others, tmp_path / "model")
    printed = capsys.readouterr().out
    assert "accuracy on held-out rows (26)" in printed
    assert "clearly worse on general text" in printed
    scores = read_manifest(tmp_path / "model").scores
    assert scores["accuracy on held-out rows"] > 90 > scores["accuracy on general text"]


def test_rows_of_dev_that_were_trained_on_are_not_scored(
    english, singlish, others, tmp_path, capsys
):
    rows = ["text,language", "We want  tea,english", "tea we want,english"]
    train_routing(english, singlish, *others, tmp_path / "model", write(tmp_path / "dev.csv", rows))
    printed = capsys.readouterr().out
    assert "in the training data, and not scored: 1" in printed
    assert "accuracy on held-out rows (1)" in printed


def test_short_forms_that_spoil_common_words_are_refused_unless_forced(tmp_path):
    table, out = write(tmp_path / "own.csv", ["short,full", "to,two"]), tmp_path / "model"
    with pytest.raises(NivaradiError, match="clearly worse on general text"):
        train_normalization(out, table)
    assert not out.exists()
    train_normalization(out, table, force=True)
    assert out.exists()


def test_keeping_a_short_form_is_no_loss(tmp_path, capsys):
    train_normalization(tmp_path / "model", keep=write(tmp_path / "keep.txt", ["u", "pls", "thx"]))
    printed = capsys.readouterr().out
    assert "No rows could be held out" in printed
    assert "not clearly different on general text" in printed


def test_short_forms_that_can_have_no_effect_are_named(tmp_path, capsys):
    rows = ["short,full", "lec,lecturer", "w/o,without", "Lec,lecture", "lec,lecture"]
    dev = [f"the lec is in hall {n},the lecture is in hall {n}" for n in range(9)]
    dev = write(tmp_path / "dev.csv", ["original,normalized", *dev])
    train_normalization(tmp_path / "model", write(tmp_path / "own.csv", rows), dev=dev)
    printed = capsys.readouterr().out
    assert "not learnt: 2\n" in printed
    assert "own.csv, line 2: line 5 gives lec another meaning" in printed
    assert "own.csv, line 3: w/o is not one word" in printed
    assert "clearly better on held-out rows" in printed


def test_a_new_normalizer_is_scored_on_english_that_it_has_not_read(english, singlish, tmp_path):
    sinhala = write(tmp_path / "sinhala.txt", ["මම හෙට යනවා"])
    train_normalization(tmp_path / "model", english=english, singlish=singlish, sinhala=sinhala)
    scores = read_manifest(tmp_path / "model").scores
    assert scores["wer on general text"] > scores["wer on held-out rows"] == 0
