import pandas as pd
import polars as pl
import pytest

from tests.support import run_cli

TEXTS = ["mama gedara yanawa", None, "call 0771234567"]


def test_a_column_gives_the_frame_that_the_cli_writes(pipeline, tmp_path):
    pl.DataFrame({"comment": TEXTS}).write_parquet(tmp_path / "in.parquet")
    run_cli("fix", "-i", tmp_path / "in.parquet", "-o", output := tmp_path / "out.parquet")
    frame = pipeline.process_column(pl.Series("comment", TEXTS))
    assert frame.equals(pl.read_parquet(output))
    assert frame["comment_language"][0] == "singlish"
    frame = pipeline.process_column(pd.Series(TEXTS, name="comment"))
    pd.testing.assert_frame_equal(frame, pd.read_parquet(output))


def test_a_pandas_index_is_kept_even_with_repeats(pipeline):
    frame = pipeline.process_column(pd.Series(["1", "2", pd.NA], index=[7, 7, 3]), "normalize")
    assert list(frame["text_clean"].items()) == [(7, "1"), (7, "2"), (3, "")]


@pytest.mark.parametrize("series", [pd.Series, pl.Series])
def test_masking_reaches_the_column_itself(pipeline, series):
    column = series(TEXTS)
    texts = list(pipeline.process_column(column, "normalize", mask=True)["text"])
    assert pd.isna(texts[1])
    assert (texts[2], column[2]) == ("call [PHONE]", TEXTS[2])


@pytest.mark.parametrize("series", [pd.Series, pl.Series])
def test_an_empty_column_gives_an_empty_frame(pipeline, series):
    assert pipeline.process_column(series([]), "normalize").shape == (0, 4)


@pytest.mark.parametrize("wrong", [pd.DataFrame({"text": TEXTS}), TEXTS])
def test_anything_but_a_column_is_refused(pipeline, wrong):
    with pytest.raises(TypeError, match="Give one column"):
        pipeline.process_column(wrong)
