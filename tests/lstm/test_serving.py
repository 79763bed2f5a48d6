import shutil
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nivaradi.bot.cli.common import open_pipeline
from nivaradi.models.lstm.alignment import align
from nivaradi.processors.edits import apply_edits
from tests.lstm import toy
from tests.support import environment, run_cli
from tests.web.server import serving

IN_PLACE = ["https://a.lk/x", "@amal", "`mama`", "👍", "10mb", ",", "\n", "සුබ", "漢"]


@pytest.fixture(scope="module")
def served(toy_model):
    return open_pipeline(None, [toy_model])


@pytest.mark.parametrize("command", ["translate", "fix"])
@pytest.mark.training
def test_words_become_edits_and_all_else_stays(served, command):
    result = served.process("@amal  Mama, `x` gedara 👍 yanawa!\nheta https://a.lk/x enna", command)
    assert result.text == "@amal  රතු, `x` නිල් 👍 කොළ!\nසුදු https://a.lk/x කළු"
    typed = [result.original[edit.start : edit.end] for edit in result.edits]
    assert typed == ["Mama", "gedara", "yanawa", "heta", "enna"]


@pytest.mark.parametrize(
    ("typed", "options", "text"),
    [
        ("mama vathura bonawaa", {}, "රතු දම් අළු"),
        ("mama 2mrw yanawa", {}, "රතු රෝස කොළ"),
        ("mama tomorrow yanawa", {"keep_english": True}, "රතු tomorrow කොළ"),
        ("mama Gedara yanawa", {"words": ("gedara",)}, "රතු Gedara කොළ"),
        ("mama Heta enna yanawa", {"glossary": {"heta": "අ", "heta enna": "ආ"}}, "රතු ආ කොළ"),
        ("kohomada oyata", {}, "kohomada oyata"),
    ],
)
@pytest.mark.training
def test_normalizes_and_obeys_options(served, typed, options, text):
    assert served.process(typed, "translate", **options).text == text


@pytest.mark.training
def test_serves_over_http_and_in_chat(toy_model):
    typed, fixed = "mama gedara yanawa", "රතු නිල් කොළ"
    assert run_cli("chat", "--model", toy_model, stdin=typed).stdout == f"{fixed}\n"
    with serving(pipeline__models=toy_model) as server:
        assert server.process(text=typed).json["text"] == fixed


@pytest.mark.training
def test_fix_leaves_english_alone(served):
    text = "I will see you at the station tomorrow. Mama gedara yanawa."
    stages = ("route", "translate")
    assert served.process(text, stages=stages).text == text.split("Mama")[0] + "රතු නිල් කොළ."


@pytest.mark.training
def test_a_long_line_is_translated_in_parts(served):
    result = served.process("mama gedara yanawa heta " * 2000, "translate")
    assert result.text == "රතු නිල් කොළ සුදු " * 2000


@settings(max_examples=25)
@given(st.lists(st.lists(st.sampled_from([*toy.WORDS, *IN_PLACE, "zzz"]), max_size=12), max_size=4))
@pytest.mark.training
def test_nothing_but_words_changes_alone_or_in_a_batch(served, messages):
    texts = [" ".join(message) for message in messages]
    for text, result in zip(texts, served.process_many(texts, "translate"), strict=True):
        assert not result.errors
        assert (
            apply_edits(text, result.edits) == result.text == served.process(text, "translate").text
        )
        assert [result.text.count(kept) for kept in IN_PLACE] == [*map(text.count, IN_PLACE)]


@pytest.mark.parametrize(
    ("typed", "translation", "places"),
    [
        ("price eka tikak wadi", "මිල ටිකක් වැඩියි", [0, 2, 3]),
        ("kama so ayeth kanna", "කෑම ඒ නිසා ආයෙත් කන්න", [0, 1, 1, 2, 3]),
        ("thanks", "බොහොම ස්තූතියි", [0, 0]),
    ],
)
def test_aligns_by_sound_and_place(typed, translation, places):
    assert align(typed.split(), translation.split()) == places


@pytest.mark.training
def test_serving_imports_no_tensorflow(toy_model):
    program = (
        "import sys; from nivaradi.bot import Pipeline;"
        "print(Pipeline().process('heta enna').text, {'keras', 'tensorflow'} & set(sys.modules))"
    )
    env = environment(pipeline__models=toy_model)
    printed = subprocess.check_output([sys.executable, "-c", program], env=env, text=True)
    assert printed == "සුදු කළු set()\n"


@pytest.mark.training
def test_a_damaged_folder_is_refused_by_name(toy_model, tmp_path):
    damaged = shutil.copytree(toy_model, tmp_path / "damaged")
    (damaged / "weights.npz").write_bytes(b"PK")
    done = run_cli("translate", "--model", damaged, "mama", check=False)
    assert done.returncode == 1
    assert f"{damaged} is damaged: weights.npz" in done.stderr
