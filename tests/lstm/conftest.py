import pytest

from tests.lstm import toy
from tests.support import run_cli


@pytest.fixture(scope="session")
def toy_pairs(tmp_path_factory):
    return toy.write_pairs(tmp_path_factory.mktemp("toy") / "pairs.tsv", toy.sentences()[0])


@pytest.fixture(scope="session")
def toy_test(toy_pairs):
    return toy.write_pairs(toy_pairs.with_name("test.tsv"), toy.sentences()[1])


@pytest.fixture(scope="session")
def toy_model(toy_pairs, toy_test):
    folder = toy_pairs.with_name("model")
    run_cli("train", "lstm", "--pairs", toy_pairs, "--dev", toy_test, "--out", folder, *toy.OPTIONS)
    return folder
