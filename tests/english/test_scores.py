import json
from importlib.util import find_spec

import pytest

from nivaradi.models.errors import NivaradiError
from nivaradi.models.scores import gleu, maxmatch
from nivaradi.models.scores.m2 import read_m2
from tests.support import run_cli

M2 = """\
S She walk to work on every days .
A 1 2|||SVA|||walks|||REQUIRED|||-NONE-|||0
A 4 7|||Prep|||every day||daily|||REQUIRED|||-NONE-|||0
A 1 2|||Vt|||walked|||REQUIRED|||-NONE-|||1

S That was lovely .
A -1 -1|||noop|||-NONE-|||REQUIRED|||-NONE-|||0
"""


@pytest.mark.parametrize(
    ("output", "counts"),
    [
        ("She walk to work on every days .", [(0, 0, 2), (0, 0, 1)]),
        ("She walks to work every day .", [(2, 2, 2), (0, 2, 1)]),
        ("She walks to work daily .", [(2, 2, 2), (0, 1, 1)]),
        ("She walked to work on every days .", [(0, 1, 2), (1, 1, 1)]),
        ("He walk to work on every days !", [(0, 2, 2), (0, 2, 1)]),
    ],
)
def test_maxmatch_cuts_the_output_to_suit_each_annotator(output, counts):
    sentence = read_m2(M2.splitlines(), "test")[0]
    assert maxmatch.sentence_counts(sentence, output.split()) == counts


def test_f_score_favours_precision():
    assert maxmatch.f_score((1, 1, 2)) == pytest.approx(83.33, abs=0.01)
    assert maxmatch.f_score((1, 2, 1)) == pytest.approx(55.56, abs=0.01)


def test_gleu_punishes_an_error_kept_more_than_a_new_one():
    source, reference = (f"a b c d e f g {last}".split() for last in ("x", "h"))
    scores = [gleu.gleu([source], [[reference]], [[*source[:-1], last]]) for last in "hyx"]
    kept = 100 * (6 / 8 * 5 / 7 * 4 / 6 * 3 / 5) ** 0.25
    assert scores == pytest.approx([100, 100 * 0.5**0.25, kept])


def test_a_bad_line_is_named():
    with pytest.raises(NivaradiError, match=r"gold\.m2, line 2"):
        read_m2(["S a b", "A 1 9|||X|||c|||REQUIRED|||-NONE-|||0"], "gold.m2")


def evaluate(*arguments):
    return json.loads(run_cli("evaluate", "correction", *arguments, "--json").stdout)


def test_evaluate_scores_the_pipeline(tmp_path):
    table = tmp_path / "chat.tsv"
    table.write_text("source\ttarget\nWe saw a elephant.\tWe saw an elephant.\nThanks a lot.\t\n")
    scores = evaluate(table)
    assert (scores["faulty_made_right"], scores["correct_changed"]) == (100, 0)


@pytest.fixture
def scored_files(tmp_path):
    (tmp_path / "gold.m2").write_text(M2)
    (tmp_path / "out.txt").write_text("She walks to work on every days .\nThat is lovely .\n")
    return tmp_path / "gold.m2", "--output", tmp_path / "out.txt"


def test_evaluate_scores_a_file_of_outputs(scored_files):
    scores = evaluate(*scored_files)
    assert (scores["precision"], scores["recall"], scores["correct_changed"]) == (50, 50, 100)
    scored_files[2].write_text("One line .\n")
    failed = run_cli("evaluate", "correction", *scored_files, check=False)
    assert "1 lines for 2 sentences" in failed.stderr


@pytest.mark.skipif(not find_spec("en_core_web_sm"), reason="spaCy's model is not on PyPI")
def test_errant_scores_by_type(scored_files):
    scores = evaluate(*scored_files, "--by-type")
    assert (scores["errant all precision"], scores["errant VERB:TENSE precision"]) == (50, 0)
