import json
import shutil

import pytest

from nivaradi.bot.cli.comparison import open_systems
from nivaradi.models.folder import BUNDLED
from nivaradi.models.scores.bleu import bleu, bleu_by_sentence
from nivaradi.models.scores.wer import word_error_rate, word_errors_by_sentence
from tests.support import run_cli


@pytest.mark.training
def test_compares_translators_with_the_first(toy_model, toy_test):
    models = ["--model", "shipped", "--model", toy_model]
    report = json.loads(run_cli("evaluate", "translation", toy_test, *models, "--json").stdout)
    assert [row["model"] for row in report["models"]] == ["shipped", str(toy_model)]
    assert "tok:none" in report["bleu_signature"]
    shipped, trained = (row["scores"] for row in report["models"])
    assert (shipped["wer"]["value"], "difference" in shipped["wer"]) == (
        pytest.approx(100, abs=15),
        False,
    )
    assert 70 < trained["bleu"]["low"] <= trained["bleu"]["value"] <= trained["bleu"]["high"]
    assert trained["wer"]["difference"]["high"] < -70
    assert trained["wer"]["difference"]["p"] < 0.01

    table = run_cli("evaluate", "translation", toy_test, *models).stdout.splitlines()
    assert table[0].split() == ["wer", "score", "interval", "difference", "interval", "p"]
    assert table[2].split()[:2] == [str(toy_model), f"{trained['wer']['value']:.2f}"]


def test_compares_a_corrector_with_a_file_of_output(tmp_path):
    pairs, unchanged = tmp_path / "pairs.tsv", tmp_path / "unchanged.txt"
    faulty, right = "We recieved the parcel today.", "We received the parcel today."
    pairs.write_text("source\ttarget\n" + f"{faulty}\t{right}\n{right}\t{right}\n" * 10, "utf-8")
    unchanged.write_text(f"{faulty}\n{right}\n" * 10, "utf-8")
    systems = ["--output", unchanged, "--model", "shipped"]
    report = json.loads(run_cli("evaluate", "correction", pairs, *systems, "--json").stdout)
    shipped = report["models"][1]["scores"]
    assert shipped["faulty_made_right"]["difference"]["value"] == 100
    assert shipped["correct_changed"]["difference"] == {"value": 0, "low": 0, "high": 0, "p": 1}
    assert shipped["gleu"]["difference"]["low"] > 0


@pytest.mark.training
def test_models_of_one_role_are_compared_and_others_serve_with_each(toy_model, tmp_path):
    one, other = str(toy_model), str(shutil.copytree(toy_model, tmp_path / "other"))
    router = str(BUNDLED / "routing")

    def systems(*models):
        opened = open_systems(None, models)
        return [[*map(str, system.pipeline.settings.pipeline.models)] for system in opened]

    assert systems() == [[]]
    assert systems(one, router) == [[one, router]]
    assert systems(one, router, "shipped") == [[one, router], []]
    assert systems(one, router, other) == [[router, one], [router, other]]


@pytest.mark.training
def test_shipped_means_shipped_whatever_the_settings_name(toy_model, monkeypatch):
    monkeypatch.setenv("NIVARADI_PIPELINE__MODELS", str(toy_model))
    [system] = open_systems(None, ["shipped"])
    assert system.pipeline.process("mama gedara yanawa", "translate").text == "මම ගෙදර යනවා"


def test_counts_by_sentence_add_up_to_the_corpus_scores():
    references = ["a b c d e", "f g h", "👍", "i j k l"]
    outputs = ["a b c x e", "", "y", "I j k, z l"]
    assert bleu_by_sentence(references, outputs).value == pytest.approx(bleu(references, outputs))
    expected = word_error_rate(references, outputs)
    assert word_errors_by_sentence(references, outputs).value == pytest.approx(expected)
