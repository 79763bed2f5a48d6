import pytest

from tests.web.server import EDITOR_KEY, TOKEN, serving, shouting


@pytest.fixture(scope="package")
def server():
    with shouting(web__origins="https://Partner.example/", log__level="debug") as running:
        yield running


@pytest.fixture(scope="package")
def locked():
    with shouting(web__token=TOKEN, web__editor_key=EDITOR_KEY, log__level="debug") as running:
        yield running


@pytest.fixture(scope="package")
def shipped():
    """The shipped models, with a glossary in the settings."""
    with serving(translation__glossary='{"nivaradi": "නිවැරදි"}') as running:
        yield running


@pytest.fixture(scope="package")
def masking():
    with shouting(pipeline__mask=True, translation__keep_english=True) as running:
        yield running
