"""`nivaradi train singlish` and `nivaradi evaluate translation`, on a model of a few sentences."""

import json
import shutil
from pathlib import Path

import pytest

from nivaradi.models.folder import BUNDLED, read_manifest
from nivaradi.models.singlish.training.model_counts import ModelCounts
from tests.support import run_cli

TEXT = ["මම ගෙදර යනවා", "අපි බත් කනවා", "මම වතුර බොනවා", "අපි හෙට පාසල් යනවා", "පොත් එක හොඳයි"] * 3
PAIRS = [("romanized", "translated"), ("mama gedara yanawa", "මම ගෙදර යනවා")]


def table(path, rows):
    path.write_text("".join("\t".join(row) + "\n" for row in rows), "utf-8")
    return path


def translate(model, *texts):
    return run_cli("translate", "--model", model, *texts).stdout.splitlines()


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    folder = tmp_path_factory.mktemp("singlish")
    text = table(folder / "text.txt", [[line] for line in TEXT])
    comments = table(folder / "comments.txt", [["api bath kanawa"], ["mama wathura bonawa"]] * 3)
    pairs = table(folder / "pairs.tsv", PAIRS)
    options = ["--text", text, "--comments", comments, "--pairs", pairs, "--out", folder / "model"]
    tuning = table(folder / "tune.tsv", [("romanized", "transliterated"), ("api kanawa", "අපි කනවා")])
    run_cli("train", "singlish", "--from-scratch", "--tune", tuning, *options)
    return folder / "model"


def test_a_new_model_reads_words_that_no_pair_showed_it(small):
    assert translate(small, "api heta wathura bonawa") == ["අපි හෙට වතුර බොනවා"]
    assert [source.name for source in read_manifest(small).sources] == [
        "pairs.tsv",
        "text.txt",
        "comments.txt",
    ]


def test_adapting_learns_pairs_text_and_glossary_and_forgets_nothing(small, tmp_path):
    pairs = table(tmp_path / "pairs.tsv", [PAIRS[0], ("gdr", "ගෙදරට"), ("song", "ගීතය")])
    text = table(tmp_path / "text.txt", [["මම කිරිබත් කනවා"]] * 3)
    glossary = table(tmp_path / "glossary.tsv", [("english", "sinhala"), ("Sprint", "වටය")])
    options = ["--pairs", pairs, "--text", text, "--glossary", glossary, "--out", tmp_path / "out"]
    done = run_cli("train", "singlish", "--base", small, *options)

    typed = [
        "mama gdr yanawa",
        "api kiribath kanawa",
        "sprint eka hodai",
        "song eka hodai",
        "api bath kanawa",
    ]
    assert translate(tmp_path / "out", *typed) == [
        "මම ගෙදරට යනවා",
        "අපි කිරිබත් කනවා",
        "වටය හොඳයි",
        "ගීතය හොඳයි",
        "අපි බත් කනවා",
    ]
    assert "No rows could be held out" in done.stdout
    assert "wer on general text" in done.stdout
    assert "Working out the candidates" in done.stderr


def test_untidy_pairs_do_not_outvote_the_model_and_are_named(small, tmp_path):
    rows = [
        *[("mama gedara yanawa", "මම නිවසට යනවා")] * 5,
        ("api bath kanawa", "හෙට වතුර බොනවා"),
        ("pth", "පොත්"),
        ("pth", "පොත"),
        ("api heta pansal yanawa", "අපි හෙට පන්සල් යනවා"),
    ]
    pairs = table(tmp_path / "pairs.tsv", [("romanized", "expected"), *rows])
    done = run_cli(
        "train", "singlish", "--base", small, "--pairs", pairs, "--out", tmp_path / "out"
    )

    typed = ["mama gedara yanawa", "api bath kanawa", "pth eka hodai", "api pansal yanawa"]
    assert translate(tmp_path / "out", *typed) == [
        "මම ගෙදර යනවා",
        "අපි බත් කනවා",
        "පොත එක හොඳයි",
        "අපි පන්සල් යනවා",
    ]
    assert "line 7: its two sides do not match" in done.stdout
    assert "line 8: a later row gives this word another spelling" in done.stdout
    assert "line 10" not in done.stdout


def test_a_translation_that_pairs_use_consistently_is_learnt(small, tmp_path):
    verbs = [("yanawa", "යනවා"), ("kanawa", "කනවා"), ("bonawa", "බොනවා"), ("hodai", "හොඳයි")]
    rows = [
        (f"{who} {when} price eka {verb}".strip(), f"{subject} {adverb} ගාණ {action}")
        for who, subject in [("mama", "මම"), ("api", "අපි")]
        for when, adverb in [("heta", "හෙට"), ("gedara", "ගෙදර"), ("", "")]
        for verb, action in verbs
    ]
    pairs = table(tmp_path / "pairs.tsv", [PAIRS[0], *rows])
    run_cli("train", "singlish", "--base", small, "--pairs", pairs, "--out", tmp_path / "out")
    assert translate(tmp_path / "out", "mama price ekata yanawa") == ["මම ගාණට යනවා"]
    assert read_manifest(tmp_path / "out").scores["wer on held-out rows"] == 0


def test_pairs_that_keep_english_can_still_spell_out_one_word(small, tmp_path):
    rows = [(f"card eka {word} hodai", f"කාඩ් එක {word} හොඳයි") for word in ("song", "bank", "price")]
    pairs = table(tmp_path / "pairs.tsv", [("romanized", "transliterated"), *rows])
    run_cli("train", "singlish", "--base", small, "--pairs", pairs, "--out", tmp_path / "out")
    assert translate(tmp_path / "out", "--keep-english", "card eka video hodai") == [
        "කාඩ් එක video හොඳයි"
    ]


def test_a_format_1_folder_is_served_and_adapted_with_its_rulings(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("format1.tar.xz"), old := tmp_path / "old")
    assert read_manifest(old).format_version == 1
    typed, expected = ["mama gdr yanawa", "sprint eka hodai"], ["මම ගෙදරට යනවා", "වටය හොඳයි"]
    assert translate(old, *typed) == expected

    pairs = table(tmp_path / "pairs.tsv", [PAIRS[0], *[("api gdr yanawa", "අපි ගෙදර යනවා")] * 15])
    run_cli("train", "singlish", "--base", old, "--pairs", pairs, "--out", tmp_path / "new")
    assert translate(tmp_path / "new", *typed) == expected


def test_the_shipped_model_holds_all_that_adapting_needs():
    counts = ModelCounts.recover(BUNDLED / "singlish")
    assert counts.taught["mn", "මන්"] > 0
    assert counts.sinhala["මම"] > counts.sinhala["මාමා"]
    assert {"මම", "video"} < set(counts.language.words)


def test_the_shipped_model_is_under_35_mb():
    assert sum(path.stat().st_size for path in (BUNDLED / "singlish").iterdir()) < 35e6


@pytest.mark.parametrize(
    ("row", "fault"),
    [
        (("mama",), "line 3: translated is empty"),
        (("මම", "mama"), "line 3: romanized has no Latin letters"),
        (("mama", "gedara"), "line 3: translated has no Sinhala script"),
        (("mama", "මම", "spare"), "line 3"),
    ],
)
def test_a_malformed_row_is_refused_by_its_line(tmp_path, row, fault):
    pairs = table(tmp_path / "pairs.tsv", [*PAIRS, row])
    done = run_cli("train", "singlish", "--pairs", pairs, "--out", tmp_path / "out", check=False)
    assert done.returncode
    assert fault in done.stderr
    assert not (tmp_path / "out").exists()


def test_evaluation_picks_the_column_that_fits(tmp_path):
    rows = [
        ("romanized", "translated", "transliterated"),
        ("service eka godak hodai neda", "සේවාව ගොඩක් හොඳයි නේද", "service එක ගොඩක් නරකයි නේද"),
    ]
    command = ["evaluate", "translation", table(tmp_path / "dev.tsv", rows), "--json"]
    translated = json.loads(run_cli(*command).stdout)
    assert (translated["wer"], round(translated["bleu"])) == (0, 100)
    assert json.loads(run_cli(*command, "--keep-english").stdout)["wer"] == pytest.approx(20)


def test_evaluation_refuses_a_row_without_its_reference(tmp_path):
    (rows := tmp_path / "rows.csv").write_text("romanized,translated\nmama,මම\noya,\n")
    done = run_cli("evaluate", "translation", rows, check=False)
    assert "line 3: translated is empty" in done.stderr
