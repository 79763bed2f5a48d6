"""Each recipe runs on a tiny data folder, and writes a model that opens.

Three things would need a download, so stand-ins take their place: the English speller's word lists
from npm and Debian, the tagger's pretrained encoder, and ERRANT's table in the phrase-based report.
"""

import json
from dataclasses import replace

import pytest

from nivaradi.bot.cli.common import open_pipeline
from nivaradi.models.folder import BUNDLED, read_manifest


def assert_like_the_shipped(folder, kind):
    assert set(read_manifest(folder).checksums) == set(read_manifest(BUNDLED / kind).checksums)
    assert not open_pipeline(None, [folder]).process("mama heta enawa. He go home.").errors


@pytest.fixture
def short_word_lists(monkeypatch):
    import wordfreq

    def frequencies(language, *_):
        return {f"{language}{stem}": 1e-6 for stem in ("alpha", "beta", "gamma")}

    monkeypatch.setattr(wordfreq, "get_frequency_dict", frequencies)


@pytest.fixture
def eager():
    """For a step or two, building TensorFlow's graph takes longer than running without one."""
    import keras
    import tensorflow

    tensorflow.config.run_functions_eagerly(True)
    yield
    tensorflow.config.run_functions_eagerly(False)
    # The tagger's recipe sets bfloat16 for the whole process.
    keras.config.set_dtype_policy("float32")


def test_inputs(run_script, data, tmp_path):
    run_script("ops.recipes.inputs", data)
    with pytest.raises(SystemExit, match=r"conll13\.m2 is missing"):
        run_script("ops.recipes.inputs", tmp_path)


@pytest.mark.training("wordfreq")
def test_routing(run_script, data, tmp_path, short_word_lists):
    run_script("ops.recipes.routing", data, tmp_path)
    assert_like_the_shipped(tmp_path, "routing")


def test_normalization(run_script, data, tmp_path):
    run_script("ops.recipes.normalization", data, tmp_path)
    assert_like_the_shipped(tmp_path, "normalization")


@pytest.mark.training("wordfreq")
def test_english_spelling(run_script, data, tmp_path, short_word_lists):
    from ops.recipes.english import HERE, WORD_LISTS

    own = [path for path in WORD_LISTS if path.is_relative_to(HERE)]
    run_script(
        "ops.recipes.english", "spelling", data, tmp_path, WORD_LISTS=own, software_terms=list
    )
    assert_like_the_shipped(tmp_path, "spelling")


@pytest.mark.training
def test_english_tagger(run_script, data, tmp_path, eager, thin_out, monkeypatch):
    from tests.english.test_training import write_tiny_roberta

    write_tiny_roberta(base := tmp_path / "base")
    monkeypatch.setattr("nivaradi.models.tagger.training.train.PRETRAINED", str(base))
    thin_out("ops.recipes.english_splits.read_records", 100)
    sizes = dict.fromkeys(["PRETRAINING_STEPS", "FINE_TUNING_STEPS"], 2)
    sizes |= dict.fromkeys(["REHEARSAL_PAIRS", "HELD_OUT_PAIRS"], 5)
    for step in ("pretrain", "fine-tune", "calibrate"):
        run_script("ops.recipes.english", step, data, tmp_path / "tagger", **sizes)
    assert_like_the_shipped(tmp_path / "tagger", "tagger")


@pytest.mark.training
def test_singlish(run_script, data, tmp_path, eager, thin_out):
    thin_out("ops.recipes.singlish.read_lines", 200)
    sizes = {"HELD_OUT": 20, "YOUTUBE_LINES": 100, "FOLDS": 2, "TYPINGS": 1}
    run_script("ops.recipes.singlish", data, tmp_path, **sizes)
    assert_like_the_shipped(tmp_path, "singlish")


@pytest.mark.training("gensim", "tensorflow")
def test_moderation(run_script, data, tmp_path, eager, thin_out):
    from ops.recipes.moderation import SCHEDULES

    for reader in ("texts.read_records", "abuse_sets.expand", "spam_sets.expand"):
        thin_out(f"ops.recipes.moderation_data.{reader}", 100)
    schedules = {kind: replace(schedule, epochs=1) for kind, schedule in SCHEDULES.items()}
    run_script("ops.recipes.moderation", data, tmp_path, SCHEDULES=schedules)
    for kind in schedules:
        assert_like_the_shipped(tmp_path / kind, kind)


@pytest.mark.training
def test_lstm(run_script, data, tmp_path, eager, thin_out):
    from ops.recipes import lstm

    thin_out("ops.recipes.lstm.read_records", 500)
    paper_model = {name: lstm.ROWS[name] for name in lstm.ROWS if name.startswith("teacher")}
    sizes = ["--size=4", "--epochs=1"]
    rows = {"ROWS": paper_model, "EVERYDAY_EPOCHS": {"teacher-forcing": 1}}
    run_script("ops.recipes.lstm", data, tmp_path, *sizes, **rows)
    report = json.loads((tmp_path / "everyday-students.json").read_bytes())
    assert [row["model"] for row in report["models"]] == ["everyday-teacher-forcing", "shipped"]
    assert (tmp_path / "lstm-curves.png").exists()


@pytest.mark.training("gensim")
def test_phrase_gec_and_its_report(run_script, data, tmp_path):
    work = tmp_path / "work"
    run_script("ops.recipes.phrase_gec", data, work, "spelling", "--phrases=50", "--dimension=8")
    (results,) = work.iterdir()
    stand_in = {"print_types": lambda *_: None}
    printed = run_script("ops.recipes.phrase_gec_report", data, results, tmp_path, **stand_in)
    assert printed.count("| weakest adapted forward 1 before |") == 2
    assert (tmp_path / "phrase-gec-iterations.png").exists()
