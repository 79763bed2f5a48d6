import pytest

from nivaradi.models.errors import NivaradiError
from nivaradi.models.folder import BUNDLED, Manifest, read_manifest, verify, writing


def write(folder, weights, format_version=1):
    with writing(folder, Manifest(kind="toy", format_version=format_version)) as staging:
        (staging / "weights").write_text(weights)
    return folder


def test_a_new_model_replaces_the_old_whole(tmp_path):
    folder = write(write(tmp_path / "model", "old"), "new")
    assert verify(folder, "toy", 1).kind == "toy"
    assert (folder / "weights").read_text() == "new"
    assert list(tmp_path.iterdir()) == [folder]


def test_training_that_fails_leaves_the_old_model(tmp_path):
    folder = write(tmp_path / "model", "old")
    with pytest.raises(TypeError):
        write(folder, None)
    assert (folder / "weights").read_text() == "old"
    assert list(tmp_path.iterdir()) == [folder]


@pytest.mark.parametrize("holds_a_model", [False, True])
def test_a_folder_with_other_files_is_never_replaced(tmp_path, holds_a_model):
    if holds_a_model:
        write(tmp_path, "old")
    (tmp_path / "thesis.txt").write_text("years of work")
    with pytest.raises(NivaradiError, match=r"thesis\.txt"):
        write(tmp_path, "new")
    assert (tmp_path / "thesis.txt").exists()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "weights").write_text("?"), "weights has been changed"),
        (lambda folder: (folder / "weights").unlink(), "weights is missing"),
        (lambda folder: (folder / "manifest.json").write_text("{"), "damaged: manifest.json"),
        (lambda folder: (folder / "manifest.json").unlink(), "is not a model"),
        (lambda folder: write(folder, "newer", format_version=2), "Upgrade Nivaradi"),
    ],
)
def test_a_model_that_cannot_be_trusted_is_refused_by_name(tmp_path, damage, message):
    damage(write(tmp_path, "weights"))
    with pytest.raises(NivaradiError, match=message) as raised:
        verify(tmp_path, "toy", 1)
    assert str(tmp_path) in str(raised.value)


def test_the_shipped_models_are_whole_credited_and_small_enough():
    folders = list(BUNDLED.iterdir())
    assert folders
    for folder in folders:
        manifest = read_manifest(folder)
        assert verify(folder, manifest.kind, manifest.format_version).sources
    assert sum(path.stat().st_size for path in BUNDLED.glob("*/*")) < 110_000_000
