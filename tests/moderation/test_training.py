import json

import pytest

from nivaradi.models.errors import NivaradiError
from nivaradi.plugins.moderate.rows import read_labelled
from tests.support import run_cli


def table(path, *rows):
    path.write_text("".join(f"{text}\t{label}\n" for text, label in [("text", "label"), *rows]))
    return path


def test_a_few_marks_change_their_own_verdicts_and_no_others(tmp_path):
    marks, check = tmp_path / "marks.tsv", tmp_path / "check.tsv"
    marks.write_text("text\tlabel\nyou blorfnik\t1\nhello you muppet donkey\t0\n")
    kept = "you are a useless idiot\t1\nkari ponnaya\t1\nsee you soon\t0\nmama enawa\t0\n"
    check.write_text(marks.read_text() + kept)
    run_cli("train", "abuse", marks, "--out", tmp_path / "model")
    done = run_cli("evaluate", "moderation", check, "--model", tmp_path / "model", "--json")
    assert json.loads(done.stdout)["accuracy"] == 1


def test_a_model_is_trained_and_calibrated_from_scratch(tmp_path):
    rows = tmp_path / "rows.tsv"
    lines = (f"lot{n} of {('apples', 'pears')[n % 2]} today\t{n % 2}\n" for n in range(600))
    rows.write_text("text\tlabel\n" + "".join(lines))
    trained = run_cli("train", "spam", rows, "--from-scratch", "--out", tmp_path / "model")
    assert "Calibrating" in trained.stderr
    arguments = ["--kind", "spam", "--by", "label", "--model", tmp_path / "model", "--json"]
    scores = json.loads(run_cli("evaluate", "moderation", rows, *arguments).stdout)
    assert scores["accuracy:0"] == scores["accuracy:1"] == 1


def test_a_few_rows_are_learnt_however_sure_the_model_was_of_the_opposite(tmp_path):
    rows = table(
        tmp_path / "rows.tsv",
        ("kottu night at our place, come and taste it", "TRUE"),
        ("ape kade aluth badu awith", "1.0"),
        ("good morning friends have a blessed day", "1"),
        ("You won a free iPhone! Claim it at the office", "0.0"),
    )
    model = tmp_path / "model"
    assert "4 of the 4 rows" in run_cli("train", "spam", rows, "--out", model).stdout
    kept = table(tmp_path / "kept.tsv", ("Earn $900 a day from home, DM me now", 1), ("ok bye", 0))
    for file, shipped in ((rows, 0), (kept, 1)):
        done = run_cli(
            "evaluate", "moderation", file, "--model=shipped", "--model", model, "--json"
        )
        scores = {m["model"]: m["scores"]["accuracy"] for m in json.loads(done.stdout)["models"]}
        assert scores == {"shipped": shipped, str(model): 1}


def test_a_row_that_cannot_be_learnt_is_named(tmp_path):
    rows = table(tmp_path / "rows.tsv", ("you blorfnik", 1), ("", 1))
    assert run_cli("train", "spam", rows, "--out", tmp_path / "model").stdout.splitlines() == [
        "The model agrees with 1 of the 2 rows.",
        f"{rows}, line 3: not flagged",
    ]


def test_rows_without_words_are_refused(tmp_path):
    rows = table(tmp_path / "rows.tsv", ("", 1), ("--", 0))
    done = run_cli("train", "abuse", rows, "--out", tmp_path / "model", check=False)
    assert "No row has a word" in done.stderr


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
