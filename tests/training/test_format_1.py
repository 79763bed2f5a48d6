"""format_1.tar.xz has a folder of each kind, as version 0.1.0 trained it on toy data."""

import tarfile
from pathlib import Path

import pytest

from nivaradi.bot.cli.common import open_pipeline
from nivaradi.processors import Language


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    with tarfile.open(Path(__file__).with_name("format_1.tar.xz")) as archive:
        archive.extractall(folder := tmp_path_factory.mktemp("format-1"), filter="data")
    return folder


@pytest.mark.parametrize(
    ("kind", "command", "typed", "text"),
    [
        ("normalization", "normalize", "the lec will b 2mrw", "the lecture will be 2mrw"),
        ("lstm", "translate", "mama 2mrw yanawa", "රතු රෝස කොළ"),
        (
            "phrase-gec",
            "correct",
            "The techer cook rice at night.",
            "The teacher cooks rice at night.",
        ),
    ],
)
def test_an_old_model_still_rewrites(folders, kind, command, typed, text):
    assert open_pipeline(None, [folders / kind]).process(typed, command).text == text


def test_an_old_router_still_routes(folders):
    # It was trained with the languages swapped.
    pipeline = open_pipeline(None, [folders / "routing"])
    assert pipeline.process("mama gedara yanawa", "normalize").language is Language.ENGLISH
