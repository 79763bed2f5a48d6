import csv
import gzip
import io
import json
import subprocess
from datetime import datetime

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nivaradi.bot.files import (
    Format,
    open_output,
    read_records,
    read_table,
    read_texts,
    write_table,
)
from nivaradi.bot.files.text import MAX_LINE_LENGTH
from nivaradi.models.errors import NivaradiError
from tests.support import NIVARADI, environment, run_cli

HEADER = ["id", "Comment", "town"]
ROWS = [["007", "hari, hodai", "Galle"], ["008", 'a "b"\nc', "මාතර"], ["009", "na; ba", ""]]


def saved(rows=(HEADER, *ROWS), **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return text.getvalue()


def fix(*arguments, **rest):
    return run_cli("fix", *arguments, pipeline__stages="shout", **rest)


def read(path, column=None, **rest):
    table = read_table(path, [column] if column else [], **rest)
    return table.header, table.column(column), [row.cells for row in table.rows]


def write(path, text):
    path.write_bytes(text.encode())
    return path


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize("column", [None, "comment", " COMMENT "])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("clean.csv", saved()),
        ("mark.CSV", "\ufeff" + saved()),
        ("crlf.csv", saved(lineterminator="\r\n")),
        ("quoted.csv", saved(quoting=csv.QUOTE_ALL)),
        ("semicolons.csv", saved(delimiter=";")),
        ("excel.csv", "sep=;\n" + saved(delimiter=";")),
        ("tabs.csv", saved(delimiter="\t")),
        ("excel.tsv", saved(delimiter="\t")),
        ("commas.tsv", saved()),
        ("gaps.csv", saved([[], HEADER, ROWS[0], [], ["", "", ""], *ROWS[1:], [" "]])),
        ("title.csv", "Comments\n\n" + saved()),
        ("padded-title.csv", saved([["Comment", "", ""], ["From", "May", ""], HEADER, *ROWS])),
        ("title-and-semicolons.csv", "Export, May 2026\n" + saved(delimiter=";")),
        ("trailing.csv", saved([[*row, ""] for row in (HEADER, *ROWS)])),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, name, text, column):
    assert read(write(tmp_path / name, text), column) == (HEADER, 1, ROWS)


def test_a_title_may_reach_the_last_column_and_a_header_may_miss_the_first(tmp_path):
    path = write(tmp_path / "a.csv", "Export,,,May\nid,day,text,n\n1,2,hari,3\n")
    assert read(path) == (["id", "day", "text", "n"], 2, [["1", "2", "hari", "3"]])
    assert read_table(write(path, ",said\n0,Content\n1,na\n")).header == ["", "said"]


def test_a_single_column_keeps_the_separators_in_its_text(tmp_path):
    path = write(tmp_path / "one.csv", 'remark\na; b\nc d\n"e, f"\n')
    assert read(path) == (["remark"], 0, [["a; b"], ["c d"], ["e, f"]])


def test_quotes_are_text_in_a_tsv_file_that_does_not_quote(tmp_path):
    path = write(tmp_path / "raw.tsv", 'id\ttext\n1\t"hari"\n2\t"ane\n3\t"ow" kiwwa\n')
    assert [text for _, text in read(path)[2]] == ['"hari"', '"ane', '"ow" kiwwa']


def test_a_lone_cr_ends_a_row_only_where_it_ends_the_header(tmp_path):
    assert read(write(tmp_path / "a.tsv", "id\ttext\r1\ta\r2\tb"))[2] == [["1", "a"], ["2", "b"]]
    assert read(write(tmp_path / "a.tsv", "id\ttext\n1\ta\rb\n"))[2] == [["1", "a\rb"]]


def test_a_cell_that_says_text_is_not_taken_for_the_header(tmp_path):
    path = write(tmp_path / "a.csv", "kind,said\nmessage,hari\nvoice,na\n")
    with pytest.raises(NivaradiError, match="Its columns are: kind, said"):
        read(path)


def test_records_come_with_their_line_numbers_from_a_compressed_file(tmp_path):
    (path := tmp_path / "a.csv.gz").write_bytes(gzip.compress(saved().encode()))
    records = read_records(path, ["town", "ID"])
    assert list(records) == [(2, ["Galle", "007"]), (3, ["මාතර", "008"]), (5, ["", "009"])]


@pytest.mark.parametrize(
    ("name", "text", "column", "message"),
    [
        ("a.csv", "", None, "is empty"),
        ("a.csv", saved(), "body", "no column named body. Its columns are: id, Comment, town"),
        ("a.csv", "text,message\na,b\n", None, "Say with --column"),
        ("a.csv", "Text,TEXT\na,b\n", "text", "more than one column named text"),
        ("a.csv", "id,text\n1,a\n2,b,c\n3,d\n", None, "line 3: the row has 3 cells"),
        ("a.csv", "text\na, b\nc, d\n", "text", "line 2: the row has 2 cells"),
        ("a.csv", 'id,text\n1,"a\n2,b\n', None, "line 2: unexpected end of data"),
        ("a.jsonl", '{"text": "a"}\n[1]\n', None, "line 2: not one JSON object"),
        ("a.jsonl", '{"text": "a"}\n{"a":' + "[" * 100_000, None, "line 2: not one JSON object"),
        ("a.json", '[\n{"text": "a"}\n]', None, "Save one row a line"),
        ("a.json", '{"text": {"0": "a", "1": "b"}}', None, "Save one row a line"),
        ("a.xlsx", "text\na\n", None, "as an xlsx workbook"),
        ("a.xls", "", None, "Use .xlsx or .csv"),
        ("a.xlsx.gz", "", None, "compressed already"),
        ("a.csv.gz", "text\na\n", None, "Not a gzipped file"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_faulty_file_is_refused_with_the_cause(tmp_path, name, text, column, message):
    with pytest.raises(NivaradiError) as raised:
        read(write(tmp_path / name, text), column)
    assert message in str(raised.value)


def test_another_encoding_is_an_option_away(tmp_path):
    (path := tmp_path / "a.csv").write_bytes(saved().encode("utf-16"))
    with pytest.raises(NivaradiError, match="--encoding"):
        read(path)
    assert read(path, encoding="utf-16") == (HEADER, 1, ROWS)


def test_the_sheet_is_chosen_by_its_columns_or_by_name(tmp_path):
    path = workbook(tmp_path / "a.xlsx", notes=[["by Amal"]], may=[["Export"], [], HEADER, *ROWS])
    assert read(path) == (HEADER, 1, ROWS)
    workbook(path, may=[HEADER, ROWS[0]], june=[HEADER, ROWS[1]])
    with pytest.raises(NivaradiError, match=r"--sheet .* may, june"):
        read(path)
    assert read(path, sheet="June") == (HEADER, 1, [ROWS[1]])


@pytest.mark.parametrize("kind", [Format.CSV, Format.TSV, Format.JSONL, Format.XLSX])
@given(cells=st.lists(st.text('a0,;"\t\r\n\x01 ක_x', max_size=6), min_size=1, max_size=3))
def test_what_is_written_reads_back(tmp_path_factory, kind, cells):
    path = tmp_path_factory.getbasetemp() / f"round-trip{kind.value[0]}"
    rows = [["1", f"a{cell}"] for cell in cells]
    with open_output(path) as file:
        write_table(file, kind, ["id", "text"], rows)
    assert read(path, "text") == (["id", "text"], 1, rows)


def test_csv_gains_a_column_opens_in_excel_and_runs_no_formula(tmp_path):
    rows = [["id", "text"], ["007", "ane ක"], ["-5", "=cmd|a"], ["@sum(1)", "+94 x"]]
    source = write(tmp_path / "in.csv", saved(rows, delimiter=";"))
    done = fix("-i", source, "-o", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes().decode().split("\r\n") == [
        "\ufeffid;text;text_clean",
        "007;ane ක;ANE ක",
        "-5;'=cmd|a;'=CMD|A",
        "'@sum(1);'+94 x;'+94 X",
        "",
    ]
    assert "3 messages" in done.stderr


def test_xlsx_keeps_types_and_leading_zeros_and_writes_no_formula(tmp_path):
    day = datetime(2026, 5, 1)
    source = workbook(tmp_path / "in.xlsx", may=[["code", "day", "text"], [7, day, "=a"]])
    book = openpyxl.load_workbook(source)
    book["may"]["A2"].number_format = "000"
    book.save(source)

    fix("-i", source, "-o", tmp_path / "out.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active[2]
    assert [(c.value, c.data_type) for c in cells] == [
        (7, "n"),
        (day, "d"),
        ("=a", "s"),
        ("=A", "s"),
    ]
    assert cells[0].number_format == "000"
    assert fix("-i", source).stdout.splitlines()[1] == "007,2026-05-01,'=a,'=A"


def test_json_lines_keep_their_other_fields_exactly(tmp_path):
    lines = ['{"n":1.10,"user":{"id":12345678901234567890123},"text":"a"}', '{"text":null,"x":[]}']
    done = fix("-i", write(tmp_path / "in.jsonl", "\n\n".join(lines)))
    assert done.stdout.splitlines() == [
        lines[0][:-1] + ',"text_clean":"A"}',
        lines[1][:-1] + ',"text_clean":""}',
    ]


def test_text_goes_to_text_line_for_line_or_into_a_table(tmp_path):
    source = write(tmp_path / "in.txt", "a\r\n\r\nb")
    fix("-i", source, "-o", tmp_path / "out.txt")
    fix("-i", source, "-o", tmp_path / "out.jsonl")
    assert (tmp_path / "out.txt").read_bytes() == b"A\n\nB\n"
    first = (tmp_path / "out.jsonl").read_text().splitlines()[0]
    assert json.loads(first) == {"text": "a", "text_clean": "A"}


def test_the_input_is_never_overwritten(tmp_path):
    source = write(tmp_path / "in.txt", "a\n")
    (link := tmp_path / "link.txt").symlink_to(source)
    assert "is the input" in fix("-i", source, "-o", link, check=False).stderr
    assert source.read_text() == "a\n"


def test_the_input_is_not_overwritten_or_added_to_by_redirection(tmp_path):
    source = write(tmp_path / "in.txt", "a\n")
    with source.open("r+") as file:
        for option, stream in (("-o", "stdin"), ("-i", "stdout")):
            command = [*NIVARADI, "fix", option, source]
            done = subprocess.run(command, stderr=subprocess.PIPE, text=True, **{stream: file})
            assert "is the input" in done.stderr
    assert source.read_text() == "a\n"


def test_a_fault_late_in_the_input_leaves_no_output(tmp_path):
    source = write(tmp_path / "in.csv", "id,text\n" + "1,a\n" * 1000 + "2,b,c\n")
    assert "line 1002" in fix("-i", source, "-o", tmp_path / "out.xlsx", check=False).stderr
    assert list(tmp_path.iterdir()) == [source]


def test_json_lines_may_hold_nan_and_half_an_emoji(tmp_path):
    lines = [r'{ "n" : NaN, "by":"\ud83d" , "text":"a" }', r'{"text":"b \ud83d","o":{}}', "{ }"]
    source = write(tmp_path / "in.json", "\n".join(lines))
    done = fix("-i", source, check=False)
    assert done.stdout.splitlines() == [
        r'{"n":NaN,"by":"\ud83d","text":"a","text_clean":"A"}',
        r'{"text":"b \ud83d","o":{},"text_clean":"b \ud83d"}',
        '{"text_clean":""}',
    ]
    assert "line 2: character 3" in done.stderr
    for name in ("out.txt", "out.xlsx"):
        assert "3 messages" in fix("-i", source, "-o", tmp_path / name, check=False).stderr


def test_a_message_that_was_not_checked_does_not_pass_for_clean(tmp_path):
    source = write(tmp_path / "in.csv", "text\nhello\n" + "a" * 60_000)
    rows = run_cli("moderate", "-i", source, check=False).stdout.splitlines()
    assert [row.split(",")[1] for row in rows] == ["text_flags", "", "unchecked"]


def test_csv_that_is_redirected_to_a_file_opens_in_excel_too(tmp_path):
    command = [*NIVARADI, "fix", "-i", write(tmp_path / "in.csv", "text\nක\n"), "-o", "-"]
    with (tmp_path / "out.csv").open("wb") as output:
        subprocess.run(command, stdout=output, env=environment(pipeline__stages="shout"))
    assert (tmp_path / "out.csv").read_text() == "\ufefftext,text_clean\nක,ක\n"


def test_a_line_without_end_is_refused(tmp_path):
    (path := tmp_path / "a.csv.gz").write_bytes(gzip.compress(b"text\n" + b"a" * MAX_LINE_LENGTH))
    with pytest.raises(NivaradiError, match="line 2: a line has 10,000,000 characters"):
        read(path)
    assert "past the limit" in fix(stdin="a" * MAX_LINE_LENGTH, check=False).stderr


def test_texts_come_from_lines_or_from_a_table(tmp_path):
    texts = ["hari, hodai", 'a "b"', "c", "na; ba"]
    for ending in ("\r\n", "\r"):
        assert list(read_texts(write(tmp_path / "a.txt", ending.join(texts)))) == texts
    assert list(read_texts(write(tmp_path / "a.csv", "May\n" + saved(delimiter=";")))) == texts
    assert list(read_texts(workbook(tmp_path / "a.xlsx", may=[HEADER, *ROWS]))) == texts
    with pytest.raises(NivaradiError, match=r"name the wanted column text\. Its columns are: a, b"):
        read_texts(write(tmp_path / "a.csv", "a,b\n1,2\n"))
