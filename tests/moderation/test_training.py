import json
from pathlib import Path

import numpy as np
import pytest

from nivaradi.bot.pipeline import Pipeline
from nivaradi.bot.settings import Settings
from nivaradi.models.errors import NivaradiError
from nivaradi.models.folder import read_manifest
from nivaradi.models.moderation.network import TextCnn
from nivaradi.plugins.moderate.rows import read_labelled
from tests.support import run_cli


def table(path, *rows):
    lines = (f"{text}\t{label}\n" for text, label in [("text", "label"), *rows])
    path.write_text("".join(lines), encoding="utf-8")
    return path


def accuracies(rows, *models):
    done = run_cli("evaluate", "moderation", rows, *(f"--model={m}" for m in models), "--json")
    return [model["scores"]["accuracy"] for model in json.loads(done.stdout)["models"]]


@pytest.mark.training
def test_a_few_marks_are_learnt_and_the_rest_is_kept(tmp_path):
    marks = [
        ("kottu night at our place, come and taste it", "TRUE"),
        ("good morning friends have a blessed day", "1.0"),
        ("You won a free iPhone! Claim it at the office", "0.0"),
    ]
    unusable = [("", 1), ("see you there", 1), ("See you there", 0)]
    rows, model = table(tmp_path / "rows.tsv", *marks, *unusable), tmp_path / "model"
    done = run_cli("train", "spam", rows, "--out", model)
    assert done.stdout.splitlines()[:4] == [
        "Rows that were set aside or not learnt: 3",
        f"  {rows}, line 5: it has no word",
        f"  {rows}, line 6: {rows}, line 7 gives the same text the other label",
        f"  {rows}, line 7: {rows}, line 6 gives the same text the other label",
    ]
    assert "tensorflow" not in done.stderr.lower()
    kept = [("Earn $900 a day from home, DM me now", 1), ("good morning, see you at the office", 0)]
    assert accuracies(table(rows, *marks, *kept), "shipped", model) == [0.4, 1]
    advert = run_cli("moderate", "--json", "--model", model, "Bike for sale, 20k. Call 0700000000")
    assert [flag["kind"] for flag in json.loads(advert.stdout)["flags"]] == ["advert"]


@pytest.mark.training
def test_a_model_that_comes_out_worse_is_not_written(tmp_path):
    insults = [f"you are a {a} {b}" for a in ("useless", "stupid") for b in ("idiot", "moron")]
    rows = table(tmp_path / "rows.tsv", *((text, 0) for text in insults))
    dev = table(tmp_path / "dev.tsv", *((f"{text} {n}", 1) for text in insults for n in range(5)))
    done = run_cli("train", "abuse", rows, "--dev", dev, "--out", tmp_path / "model", check=False)
    assert done.returncode
    assert "clearly worse on held-out rows" in done.stderr
    assert not (tmp_path / "model").exists()


@pytest.mark.training
def test_a_model_is_trained_from_scratch_and_scored_on_held_out_rows(tmp_path):
    lines = ((f"lot{n} of {('apples', 'pears')[n % 2]} today", n % 2) for n in range(600))
    rows, model = table(tmp_path / "rows.tsv", *lines), tmp_path / "model"
    done = run_cli("train", "spam", rows, "--from-scratch", "--out", model)
    assert read_manifest(model).scores["macro-F1 on held-out rows"] == 100
    assert "tensorflow" not in done.stderr.lower()


@pytest.mark.training
def test_the_network_in_keras_agrees_with_its_twin():
    from nivaradi.models.moderation.training.network import KerasTextCnn

    random = np.random.default_rng(0)
    shapes = [(3, 12, 4), (3, 4), (4, 4), (4,), (4, 2)]
    network = TextCnn(*(random.normal(0, 0.4, shape) for shape in shapes))
    for lengths in map(np.array, ([1, 9, 3], [2])):
        vectors = random.normal(size=(lengths.sum(), 4))
        in_keras = KerasTextCnn(network)(vectors, np.arange(len(lengths)).repeat(lengths))
        for theirs, ours in zip(in_keras, network.logits(vectors, lengths), strict=True):
            assert theirs.numpy() == pytest.approx(ours, abs=1e-4)


@pytest.mark.parametrize(
    ("text", "scores"),
    [
        ("buy pears for $400 at https://pears.example/a", [0.949]),
        ("pears, call 0700000000", [0.932]),
        ("apples at https://apples.example/a", []),
    ],
)
def test_a_folder_of_format_1_scores_as_it_did(text, scores):
    """Release 0.1.0 wrote the folder, and gave these scores."""
    folder = Path(__file__).with_name("format-1-spam")
    pipeline = Pipeline(Settings().with_overrides("pipeline", models=(folder,)))
    assert [flag.score for flag in pipeline.process(text, "moderate").flags] == scores


def test_rows_without_words_are_refused(tmp_path):
    rows = table(tmp_path / "rows.tsv", ("", 1), ("--", 0))
    done = run_cli("train", "abuse", rows, "--out", tmp_path / "model", check=False)
    assert "line 2: it has no word" in done.stderr


def test_a_set_with_one_label_can_score_full_marks(tmp_path):
    rows = table(tmp_path / "rows.tsv", ("see you soon", 0))
    assert json.loads(run_cli("evaluate", "moderation", rows, "--json").stdout)["macro_f1"] == 1


@pytest.mark.parametrize("labels", ["1 0", "1.0 0.0", "TRUE FALSE", "True False", "Yes no"])
def test_labels_are_read_as_programs_save_them(tmp_path, labels):
    rows = table(tmp_path / "rows.tsv", *zip("ab", labels.split(), strict=True))
    assert [row.label for row in read_labelled(rows, "utf-8")] == [True, False]


@pytest.mark.parametrize("label", ["maybe", "", "0.7", "2", "-1", "nan"])
def test_a_bad_label_is_named_with_its_line(tmp_path, label):
    with pytest.raises(NivaradiError, match=f"line 2: the label must be 1 or 0.* not '{label}'"):
        read_labelled(table(tmp_path / "rows.tsv", ("hello", label)), "utf-8")
