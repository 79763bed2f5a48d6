import json
import os
from datetime import date, datetime
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from nivaradi.bot.files import Format, open_output, read_table, write_table
from nivaradi.models.errors import NivaradiError
from tests.core.file_helpers import fix, write

TABLE = pa.table(
    {
        "id": pa.array([2**63 + 1, None], pa.uint64()),
        "at": pa.array([1_777_000_000_123_456_789, None], pa.timestamp("ns", "Asia/Colombo")),
        "day": [date(2026, 5, 1), None],
        "price": [Decimal("1.10"), None],
        "share": pa.array([0.1, float("inf")], pa.float32()),
        "town": pa.array(["Galle", None]).dictionary_encode(),
        "raw": [b"\xff", None],
        "tags": [["a"], None],
        "post": [{"body": "b", "likes": 3}, None],
        "text": pa.array(["a", None], pa.large_string()),
    },
    metadata={"owner": "data team"},
)


@pytest.fixture
def source(tmp_path):
    pq.write_table(TABLE, path := tmp_path / "in.parquet")
    return path


def test_types_and_values_are_kept_across_row_groups(tmp_path, source):
    pq.write_table(pa.concat_tables([TABLE] * 1100), source, row_group_size=700)
    fix("-i", source, "--column", "text", "--column", "post.body", "-o", tmp_path / "out.parquet")
    written, original = pq.read_table(tmp_path / "out.parquet"), pq.read_table(source)
    assert written.select(TABLE.column_names).equals(original, check_metadata=True)
    assert written["text_clean"].to_pylist() == ["A", ""] * 1100
    assert written["post.body_clean"].to_pylist() == ["B", ""] * 1100
    assert written["text_confidence"].type == pa.float64()


def test_values_keep_their_types_in_json_and_in_a_workbook(tmp_path, source):
    first, second = map(json.loads, fix("-i", source, "--json").stdout.splitlines())
    assert first["input"]["at"].startswith("2026-04-24 08:36:40.123456789")
    kept = {"id": 2**63 + 1, "day": "2026-05-01", "price": 1.1, "share": 0.1, "tags": ["a"]}
    assert first["input"].items() >= kept.items()
    assert (second["id"], second["input"]["id"], second["input"]["share"]) == ("2", None, None)

    fix("-i", source, "-o", tmp_path / "out.xlsx")
    identifier, _, day, price = (
        c.value for c in openpyxl.load_workbook(tmp_path / "out.xlsx").active[2][:4]
    )
    assert (identifier, day, price) == (str(2**63 + 1), datetime(2026, 5, 1), 1.1)


def test_json_values_get_the_type_that_their_whole_column_shares(tmp_path):
    rows = [
        {"n": 1, "x": 1, "ok": True, "mixed": 1, "long": 2**60, "text": "a"},
        {"n": None, "x": 0.5, "mixed": "b", "long": 0.5, "text": ""},
    ]
    fix("-i", write(tmp_path / "in.json", json.dumps(rows)), "-o", tmp_path / "out.parquet")
    written = pq.read_table(tmp_path / "out.parquet", columns=list(rows[0]))
    assert list(map(str, written.schema.types)) == ["int64", "double", "bool", *["string"] * 3]
    assert written.to_pylist()[1] == rows[1] | {"ok": None, "long": "0.5"}


def test_rows_are_written_in_groups(tmp_path):
    with open_output(path := tmp_path / "a.parquet") as file:
        write_table(file, Format.PARQUET, ["text"], ([f"{n:02000}"] for n in range(10_000)))
    assert pq.ParquetFile(path).num_row_groups > 1


def test_a_row_group_past_the_limit_is_refused(source, monkeypatch):
    monkeypatch.setattr("nivaradi.bot.files.parquet.MAX_ROW_GROUP_BYTES", 10)
    with pytest.raises(NivaradiError, match="larger than the limit"):
        read_table(source)


def test_without_pyarrow_the_error_names_the_extra(tmp_path, monkeypatch):
    write(tmp_path / "pyarrow.py", "raise ModuleNotFoundError(name='pyarrow')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    done = fix("a", "-o", tmp_path / "out.parquet", check=False)
    assert "pip install '.[parquet]'" in done.stderr
    assert not (tmp_path / "out.parquet").exists()
