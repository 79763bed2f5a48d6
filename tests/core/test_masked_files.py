"""With `--mask`, nothing that a command writes holds a masked value."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.core.file_helpers import fix, write

PHONE = "0771234567"
ROW = {
    "order": "0719876543",
    "post": {"body": f"call {PHONE} ane", "likes": 3},
    "copies": [f"tel:{PHONE}"],
    "text": f"mail nimal@example.lk or {PHONE}",
}
COLUMNS = ("--column", "text", "--column", "post.body")


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_no_output_holds_the_value(tmp_path, options):
    too_long = {"text": f"{PHONE} " + "a " * 30_000}
    source = write(tmp_path / "in.jsonl", f"{json.dumps(ROW)}\n{json.dumps(too_long)}")
    report = tmp_path / "report.html"
    arguments = ("--mask", "--diff", "--report", report, *COLUMNS, *options)
    done = fix("-i", source, *arguments, check=False)
    everything = done.stdout + done.stderr + report.read_text()
    assert PHONE not in everything
    assert "example.lk" not in everything
    for kept in ("MAIL [EMAIL] OR [PHONE]", "call [PHONE] ane", "tel:[PHONE]", ROW["order"]):
        assert kept in done.stdout
    assert "line 2, text: the message has 60,011 characters" in done.stderr


def test_parquet_keeps_its_types_while_it_is_masked(tmp_path):
    table = pa.Table.from_pylist([ROW, {}])
    table = table.append_column("again", table["text"].dictionary_encode())
    table = table.set_column(3, "text", table["text"].cast(pa.large_string()))
    pq.write_table(table, source := tmp_path / "in.parquet")
    fix("-i", source, *COLUMNS, "-o", tmp_path / "out.parquet", pipeline__mask="true")
    written = pq.read_table(tmp_path / "out.parquet", columns=table.column_names)
    assert written.schema == pq.read_schema(source)
    masked = json.loads(json.dumps(ROW).replace(PHONE, "[PHONE]"))
    masked["text"] = masked["again"] = "mail [EMAIL] or [PHONE]"
    assert written.to_pylist() == [masked, dict.fromkeys(masked)]


def test_a_sender_who_is_only_a_number_is_masked_too(tmp_path):
    chat = f"1/5/26, 9:15 - amma added {PHONE}\n1/5/26, 9:16 - +94 77 123 4567: hari\n"
    source = write(tmp_path / "chat.txt", chat)
    assert fix("-i", source, "--mask").stdout == (
        "1/5/26, 9:15 - amma added [PHONE]\n1/5/26, 9:16 - [PHONE]: HARI\n"
    )
    assert '"sender":"[PHONE]"' in fix("-i", source, "--mask", "--json").stdout


def test_telegram_entities_and_contacts_are_masked(tmp_path):
    def export(phone, words):
        pieces = [{"type": "phone", "text": phone}, " ", {"type": "bold", "text": words}, "!"]
        message = {"type": "message", "contact": {"phone_number": phone}, "text": pieces}
        return {"name": phone, "messages": [message]}

    source = write(tmp_path / "result.json", json.dumps(export(PHONE, "ganna")))
    assert json.loads(fix("-i", source, "--mask").stdout) == export("[PHONE]", "GANNA")
