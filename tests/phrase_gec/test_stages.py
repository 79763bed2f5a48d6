import pytest

from nivaradi.models.checkpoints import resumable
from nivaradi.models.errors import NivaradiError


def run(out, inputs, fail_in=None):
    """The stages that had to be computed."""
    computed = []

    def fill(name, folder):
        assert not list(folder.iterdir())
        (folder / "result").write_text(name)
        computed.append(name)
        if name == fail_in:
            raise KeyboardInterrupt

    with resumable(out, inputs, print) as stages:
        for name in ("first", "second"):
            folder = stages.run(name, lambda folder, name=name: fill(name, folder))
            assert (folder / "result").read_text() == name
    return computed


@pytest.fixture
def interrupted(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        run(tmp_path / "model", (["a line"], {"seed": 0}), fail_in="second")
    return tmp_path / "model"


def test_goes_on_from_the_last_finished_stage_and_cleans_up(interrupted):
    assert run(interrupted, (["a line"], {"seed": 0})) == ["second"]
    assert not list(interrupted.parent.iterdir())


@pytest.mark.parametrize("inputs", [(["another line"], {"seed": 0}), (["a line"], {"seed": 1})])
def test_starts_again_with_other_data_or_settings(interrupted, inputs):
    assert run(interrupted, inputs) == ["first", "second"]


def test_refuses_a_destination_that_cannot_be_made(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(NivaradiError, match="Cannot write to"):
        run(tmp_path / "file" / "model", ())
