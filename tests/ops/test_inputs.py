import hashlib
import lzma

import pytest

from ops.recipes import inputs

PAIRS = "wrong\tright\nteh\tthe\n"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (listing := tmp_path / "inputs.toml").write_text(
        f"""
        [[input]]
        origin = ["someone/typos 1234567"]
        credit = "Someone"
        licence = "MIT"
        columns = ["wrong", "right"]
        files."typos.tsv.xz".lines = 2
        files."typos.tsv.xz".sha256 = "{hashlib.sha256(PAIRS.encode()).hexdigest()}"
        """
    )
    monkeypatch.setattr(inputs, "LIST", listing)
    return tmp_path


def test_the_listed_file_passes_however_it_was_compressed(folder, capsys):
    (folder / "typos.tsv.xz").write_bytes(lzma.compress(PAIRS.encode(), preset=0))
    inputs.check_inputs(folder, "typos.*")
    assert not capsys.readouterr().err


def test_a_changed_file_is_named(folder, capsys):
    (folder / "typos.tsv.xz").write_bytes(lzma.compress(f"{PAIRS}adn\tand\n".encode()))
    inputs.check_inputs(folder, "*")
    assert "typos.tsv.xz has changed" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        (None, "is missing. It comes from someone/typos 1234567"),
        (lzma.compress(b"right\twrong\n"), "must have the columns wrong, right"),
        (PAIRS.encode(), "is damaged"),
    ],
    ids=["missing", "columns", "damaged"],
)
def test_a_file_that_cannot_serve_stops_the_recipe(folder, content, fault):
    if content:
        (folder / "typos.tsv.xz").write_bytes(content)
    with pytest.raises(SystemExit, match=f"typos.tsv.xz {fault}"):
        inputs.check_inputs(folder, "*")


def test_a_recipe_cannot_ask_for_an_unlisted_file(folder):
    with pytest.raises(SystemExit, match="lists no secret"):
        inputs.check_inputs(folder, "secret")


def test_every_listed_table_has_its_columns():
    for name, entry in inputs.listed_inputs().items():
        assert bool(entry.columns) == (".tsv" in name), name
