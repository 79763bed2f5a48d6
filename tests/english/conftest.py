import pytest


@pytest.fixture(scope="session")
def correct(pipeline):
    def run(text, **options):
        result = pipeline.process(text, "correct", **options)
        assert not result.errors
        return result.text

    return run
