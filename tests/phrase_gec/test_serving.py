import json
import shutil

import pytest

from nivaradi.bot.cli.common import open_pipeline
from nivaradi.models.phrase_gec.model import PhraseCorrector
from nivaradi.models.spelling.words import split
from nivaradi.processors.edits import apply_edits
from tests.phrase_gec import toy
from tests.support import run_cli
from tests.web.server import serving


@pytest.fixture(scope="module")
def served(model):
    return open_pipeline(None, [model])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("She cook rice at night.", "She cooks rice at night."),
        ("They cook rice at night.", "They cook rice at night."),
        ("We discussed about the plan yesterday.", "We discussed the plan yesterday."),
        ("The techer cook dinnner at night.", "The teacher cooks dinner at night."),
        (
            "  She   cook rice at night. 🎉\n\nSo  there.",
            "  She   cooks rice at night. 🎉\n\nSo  there.",
        ),
        ("She cook rice for @techer at `she cook`.", "She cooks rice for @techer at `she cook`."),
        ("Nimal and Cooke paid 500 for a brook.", "Nimal and Cooke paid 500 for a brook."),
    ],
)
@pytest.mark.training("gensim")
def test_changes_the_errors_and_nothing_else(served, text, expected):
    (result,) = served.process_many([text], "correct")
    assert result.text == apply_edits(text, result.edits) == expected
    assert not result.errors


@pytest.mark.training("gensim")
def test_serves_fix_with_an_edit_for_each_change(model):
    text = "The techer discussed about the plan yesterday."
    result = json.loads(run_cli("fix", "--json", "--model", model, text).stdout)
    assert [
        (text[e["start"] : e["end"]], e["replacement"], e["kind"]) for e in result["edits"]
    ] == [
        ("techer", "teacher", "spelling"),
        ("about ", "", "grammar"),
    ]


@pytest.mark.training("gensim")
def test_serves_over_http_and_in_chat(model):
    typed, fixed = "She cook fresh fish after lunch.", "She cooks fresh fish after lunch."
    assert run_cli("chat", "--model", model, stdin=typed).stdout == f"{fixed}\n"
    with serving(pipeline__models=model) as server:
        assert server.process(text=typed).json["text"] == fixed


@pytest.mark.training("gensim")
def test_opens_no_quotation_though_the_clean_text_is_all_quotations(tmp_path):
    corpora = toy.write_corpora(tmp_path, 400)
    clean = tmp_path / "clean.txt"
    clean.write_text("".join(f'"{line}"\n' for line in clean.read_text().splitlines()))
    run_cli("train", "phrase-gec", *corpora, "--iterations", 0, "--out", tmp_path / "model")
    text = "They cook rice at night."
    assert '"' in PhraseCorrector(tmp_path / "model").rewrite(split(text))
    assert open_pipeline(None, [tmp_path / "model"]).process(text, "correct").text == text


@pytest.mark.training("gensim")
def test_spares_listed_words(served):
    (result,) = served.process_many(["She cook rice at night."], "correct", words=("cook",))
    assert not result.edits


@pytest.mark.parametrize(
    "text",
    [
        "",
        "🎉🎉",
        "The " + "a" * 10_000,
        "She cook " * 2000,
        "The \0 \u200f@@ ▁ <s> sea → + home",
        '"',
    ],
    ids=range(6),
)
@pytest.mark.training("gensim")
def test_takes_odd_text(served, text):
    (result,) = served.process_many([text], "correct")
    assert not result.errors
    assert set(text) <= set(result.text)


@pytest.mark.training("gensim")
def test_refuses_a_damaged_folder_by_name(model, tmp_path):
    damaged = shutil.copytree(model, tmp_path / "damaged")
    (damaged / "words.lm").write_bytes(b"")
    done = run_cli("correct", "--model", damaged, "He go home.", check=False)
    assert done.returncode
    assert f"{damaged} is damaged: words.lm" in done.stderr
