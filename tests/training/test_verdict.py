import pytest
from hypothesis import given
from hypothesis import strategies as st

from nivaradi.bot.cli.verdict import EvaluationSet, hold_out, judged
from nivaradi.bot.errors import NivaradiError
from nivaradi.models.folder import BUNDLED, read_manifest, verify
from nivaradi.models.normalization.training import extend
from nivaradi.models.scores.bootstrap import Measured, percentage

SHIPPED = BUNDLED / "normalization"


def expecting(typed, wanted, rows=30):
    def measure(pipeline):
        is_right = pipeline.process(typed, "normalize").text == wanted
        return {"right": Measured([(is_right, 1)] * rows, percentage)}

    return EvaluationSet(rows, measure)


def teach(folder, short, full):
    extend([(short, full, "", "")], (), folder, [])


GENERAL = expecting("see you 2mrw", "see you tomorrow")
HELD_OUT = expecting("send the asgmt", "send the assignment")


def test_a_better_model_is_written_with_its_scores(tmp_path, capsys):
    with judged(out := tmp_path / "out", HELD_OUT, GENERAL, base=SHIPPED) as run:
        teach(run.folder, "asgmt", "assignment")
        run.unused_rows.append(("rows.csv, line 3", "it contradicts line 2"))
    printed = capsys.readouterr().out
    assert "+100.0 (+100.0 to +100.0)" in printed
    assert "rows.csv, line 3: it contradicts line 2" in printed
    assert verify(out, "normalization", 1).scores["right on general text"] == 100
    assert list(tmp_path.iterdir()) == [out]


def test_a_worse_model_leaves_the_old_one_alone_unless_forced(tmp_path):
    teach(out := tmp_path / "out", "asgmt", "assignment")
    earlier = read_manifest(out)
    with (
        pytest.raises(NivaradiError, match=r"clearly worse on general text.*--force"),
        judged(out, HELD_OUT, GENERAL, base=SHIPPED) as run,
    ):
        teach(run.folder, "2mrw", "never")
    assert read_manifest(out) == earlier
    assert list(tmp_path.iterdir()) == [out]

    with judged(out, HELD_OUT, GENERAL, base=SHIPPED, force=True) as run:
        teach(run.folder, "2mrw", "never")
    assert read_manifest(out).scores["right on general text"] == 0


def test_a_model_built_from_nothing_is_written_and_told_that_it_is_worse(tmp_path, capsys):
    with judged(out := tmp_path / "out", None, GENERAL, base=None) as run:
        teach(run.folder, "2mrw", "never")
    assert "clearly worse on general text" in capsys.readouterr().out
    assert out.exists()


def test_it_says_so_when_nothing_can_be_scored(tmp_path, capsys):
    with judged(tmp_path / "out", None, None, base=SHIPPED) as run:
        teach(run.folder, "asgmt", "assignment")
    assert "Nothing could be scored" in capsys.readouterr().out


def test_held_out_rows_score_the_trial_that_has_not_seen_them(tmp_path):
    with judged(out := tmp_path / "out", HELD_OUT, None, base=SHIPPED) as run:
        teach(run.trial_folder, "lctr", "lecture")
        teach(run.folder, "asgmt", "assignment")
    assert read_manifest(out).scores["right on held-out rows"] == 0


@given(st.lists(st.text("abcAB ", max_size=4), min_size=60), st.integers(0, 9))
def test_holding_out_loses_no_row_and_leaks_no_copy(rows, seed):
    training, held_out = hold_out(rows, str, seed)
    assert sorted(training + held_out) == sorted(rows)
    assert not {row.lower() for row in training} & {row.lower() for row in held_out}
    assert len(set(held_out)) <= len(set(training))
