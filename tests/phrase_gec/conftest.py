import pytest

from tests.phrase_gec import toy
from tests.support import run_cli


@pytest.fixture(scope="session")
def corpora(tmp_path_factory):
    """The options that name the toy corpora."""
    return toy.write_corpora(tmp_path_factory.mktemp("corpora"))


@pytest.fixture(scope="session")
def model(corpora, tmp_path_factory):
    folder = tmp_path_factory.mktemp("phrase-gec") / "model"
    run_cli("train", "phrase-gec", *corpora, "--out", folder)
    return folder
