import csv
import errno
import gzip
import io
import json
import os
import re
import resource
import subprocess
from datetime import datetime

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from nivaradi.bot.cli import build_app
from nivaradi.bot.files import (
    Format,
    format_of,
    open_output,
    read_lines,
    read_records,
    read_table,
    read_texts,
    write_table,
)
from nivaradi.bot.files.lines import MAX_LINE_LENGTH
from nivaradi.models.errors import NivaradiError
from tests.core.file_helpers import fix, read, write
from tests.support import NIVARADI, environment, run_cli

HEADER = ["id", "Comment", "town"]
ROWS = [["007", "hari, hodai", "Galle"], ["008", 'a "b"\nc', "මාතර"], ["009", "na; ba", ""]]
REST = '"text_language":"other","text_confidence":1.0}'


def saved(rows=(HEADER, *ROWS), **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return text.getvalue()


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
        ("cr.csv", saved(lineterminator="\r", quoting=csv.QUOTE_ALL)),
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
        ("a.jsonl", '{"text": "a"}\n[1]\n', None, "line 2: each row must be a JSON object"),
        ("a.jsonl", '{"text": "a"}\n{"a":' + "[" * 100_000, None, "line 2: not valid JSON"),
        ("a.json", '[\n{"text": "a"},\n{"text": "b', None, "line 3: not valid JSON"),
        ("a.json", '[{"text": "a"}]\n[]', None, "line 2: not valid JSON. Extra data"),
        ("a.json", '{"data": [{"text": "a"}]}', None, "data holds objects or lists"),
        ("a.json", '[{"by": {"name": "a"}}]', "by.nmae", "no column named by.nmae"),
        ("a.srt", "hello\n", None, "has no cue"),
        ("a.parquet", "text\na\n", None, "as Parquet"),
        ("a.parquet.gz", "", None, "compressed already"),
        ("a.zip", "", None, ".zip is not supported"),
        ("a.json", '{"text": {"0": "a", "1": "b"}}', None, "save one record a row"),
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
    path = write(tmp_path / "a.csv", "text\ncafé\n", "cp1252")
    with pytest.raises(NivaradiError, match="--encoding"):
        read(path)
    assert read(path, encoding="cp1252")[2] == [["café"]]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf16_with_its_mark_needs_no_option(tmp_path, encoding):
    path = write(tmp_path / "a.txt", "\ufeff" + saved(delimiter="\t"), encoding)
    assert read(path) == (HEADER, 1, ROWS)
    assert list(read_lines(write(path, "\ufeffක\r\nb", encoding))) == ["ක", "b"]


def test_standard_input_may_be_utf16_with_lines_that_end_in_cr():
    assert fix(stdin="a ක\r\rb\r".encode("utf-16")).stdout == "A ක\n\nB\n"


@given(lines=st.lists(st.text("a ක", min_size=1), min_size=1), times=st.sampled_from([1, 4000]))
@settings(max_examples=20)
def test_every_line_ending_gives_the_same_lines(tmp_path_factory, lines, times):
    path = tmp_path_factory.getbasetemp() / "endings.txt"
    for ending in ("\n", "\r\n", "\r"):
        assert list(read_lines(write(path, (ending.join(lines) + ending) * times))) == lines * times


def test_the_sheet_is_chosen_by_its_columns_or_by_name(tmp_path):
    path = workbook(tmp_path / "a.xlsx", notes=[["by Amal"]], may=[["Export"], [], HEADER, *ROWS])
    assert read(path) == (HEADER, 1, ROWS)
    workbook(path, may=[HEADER, ROWS[0]], june=[HEADER, ROWS[1]])
    with pytest.raises(NivaradiError, match=r"--sheet .* may, june"):
        read(path)
    assert read(path, sheet="June") == (HEADER, 1, [ROWS[1]])


@pytest.mark.parametrize("ending", [".csv", ".tsv", ".jsonl", ".xlsx", ".parquet"])
@given(cells=st.lists(st.text('a0,;"\t\r\n\x01 ක_x', max_size=6), min_size=1, max_size=3))
def test_what_is_written_reads_back(tmp_path_factory, ending, cells):
    path = tmp_path_factory.getbasetemp() / f"round-trip{ending}"
    rows = [["1", f"a{cell}"] for cell in cells]
    with open_output(path) as file:
        write_table(file, format_of(path), ["id", "text"], rows)
    assert read(path, "text") == (["id", "text"], 1, rows)


def test_csv_gains_a_column_opens_in_excel_and_runs_no_formula(tmp_path):
    rows = [["id", "text"], ["007", "ane ක"], ["-5", "=cmd|a"], ["@sum(1)", "+94 x"]]
    source = write(tmp_path / "in.csv", saved(rows, delimiter=";"))
    done = fix("-i", source, "-o", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes().decode().split("\r\n") == [
        "\ufeffid;text;text_clean;text_language;text_confidence",
        "007;ane ක;ANE ක;other;1.0",
        "-5;'=cmd|a;'=CMD|A;other;1.0",
        "'@sum(1);'+94 x;'+94 X;other;1.0",
        "",
    ]
    assert "3 messages" in done.stderr
    assert "could run as formulas: 5." in done.stderr
    done = fix("-i", source, "--no-formula-guard")
    assert "@sum(1);+94 x;+94 X" in done.stdout
    assert "formula" not in done.stderr


@pytest.mark.parametrize(
    ("harmless", "dangerous"),
    [
        ("+94 77 123 4567", "+94 77+cmd|a!b"),
        ("+94-77-123-4567", "+94-SUM(1)"),
        ("+(94) 77 1234567", "+(A1)"),
        ("@nimal", "@nimal(1)"),
        ("@nimal.perera_99", "@cmd|a"),
        ("@නිමල්", "@a!b"),
        ("-1.5e3", " =1"),
        ("a=1", "\t+94771234567"),
    ],
)
def test_only_a_cell_that_could_call_something_is_guarded(tmp_path, harmless, dangerous):
    with open_output(path := tmp_path / "a.csv") as file:
        assert write_table(file, Format.CSV, ["id", "text"], [[harmless, dangerous]]) == 1
    assert read(path)[2] == [[harmless, f"'{dangerous}"]]


def test_a_tsv_file_without_quoting_stays_without(tmp_path):
    done = fix("-i", write(tmp_path / "a.tsv", 'id\ttext\n5" x\t"a" b\n"=1"\tc\n'))
    rows = [line.split("\t")[:3] for line in done.stdout.splitlines()[1:]]
    assert rows == [['5" x', '"a" b', '"A" B'], ['\'"=1"', "c", "C"]]


def test_each_of_several_columns_gets_its_own_results(tmp_path):
    source = write(tmp_path / "in.csv", "id,title,body\n1,a,!flag b\n")
    columns = ("--column", "body", "--column", "Title", "--column", "BODY")
    done = fix("-i", source, *columns, pipeline__stages="trouble,shout")
    (row,) = csv.DictReader(done.stdout.splitlines())
    added = ["clean", "flags", "language", "confidence", "abuse", "spam"]
    assert list(row)[3:9] == [f"body_{name}" for name in added]
    assert (row["body_clean"], row["body_abuse"], row["body_spam"]) == ("!FLAG B", "1.0", "0.0")
    assert (row["title_clean"], row["title_abuse"]) == ("A", "0.0")
    assert "Flags: 1 abuse." in done.stderr

    results = map(json.loads, fix("-i", source, *columns, "--json").stdout.splitlines())
    assert [(r["id"], r["column"], r["text"], r["input"]) for r in results] == [
        ("2", "body", "!FLAG B", {"id": "1"}),
        ("2", "title", "A", {"id": "1"}),
    ]
    assert "only one column" in fix("-i", source, *columns, "-o", "a.txt", check=False).stderr


def test_a_json_array_stays_one_and_its_text_may_be_nested(tmp_path):
    text = '[\n {"n": 1.10, "post": {\n  "body": "a",\n  "at": 1e5}},\n {"post": null}\n]'
    source = write(tmp_path / "in.json", text)
    fix("-i", source, "--column", "post.body", "-o", output := tmp_path / "out.json")
    assert '{"n":1.10,"post":{"body": "a","at": 1e5},' in output.read_text()
    assert [row["post.body_clean"] for row in json.loads(output.read_text())] == ["A", ""]
    first = fix("-i", source, "--column", "post.body", "--json").stdout.splitlines()[0]
    assert first.endswith(',"input":{"n":1.10,"post":{"at":1e5}}}')


@given(
    values=st.lists(st.text() | st.floats() | st.integers() | st.lists(st.booleans()), min_size=1),
    indent=st.sampled_from([None, 1]),
    size=st.integers(1, 9),
)
def test_json_reads_the_same_wherever_a_chunk_ends(tmp_path_factory, values, indent, size):
    path = tmp_path_factory.getbasetemp() / "chunks.json"
    write(path, json.dumps([{"text": "", "value": value} for value in values], indent=indent))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("nivaradi.bot.files.json_scanner._READ_SIZE", size)
        written = [cell.written for _, cell in read(path)[2]]
    assert [json.dumps(json.loads(cell)) for cell in written] == list(map(json.dumps, values))


@pytest.mark.parametrize("name", ["a.avro", "a.pdf", "a.csv.zip", "a.html", "a.xlsm", "a.srt"])
def test_an_ending_that_cannot_be_written_is_refused(tmp_path, name):
    done = CliRunner().invoke(build_app(), ["fix", "a", "-o", str(tmp_path / name)])
    assert isinstance(done.exception, NivaradiError)
    assert re.search("not supported|only from SRT", str(done.exception))
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("name", ["out.xlsx", "out.parquet"])
def test_a_full_disk_is_one_line_and_leaves_nothing(tmp_path, name):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    source = write(tmp_path / "in.txt", "".join(f"{n**7}\n" for n in range(3000)))
    done = subprocess.run(
        [*NIVARADI, "fix", "-i", source, "-o", tmp_path / name],
        env=environment(pipeline__stages="shout") | {"TMPDIR": str(tmp_path)},
        preexec_fn=limit_file_size,
        capture_output=True,
        text=True,
    )
    (line,) = done.stderr.splitlines()
    assert f"Cannot write {tmp_path / name}: {os.strerror(errno.EFBIG)}" in line
    assert list(tmp_path.iterdir()) == [source]


def test_a_workbook_that_cannot_be_saved_leaves_no_temporary_file(tmp_path, monkeypatch):
    class FullDisk(io.BytesIO):
        def write(self, data):
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with pytest.raises(OSError, match="No space"):
        write_table(FullDisk(), Format.XLSX, HEADER, ROWS)
    assert list(tmp_path.iterdir()) == []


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
        ("other", "s"),
        (1, "n"),
    ]
    assert cells[0].number_format == "000"
    assert fix("-i", source).stdout.splitlines()[1] == "007,2026-05-01,'=a,'=A,other,1.0"


def test_json_lines_keep_their_other_fields_exactly(tmp_path):
    lines = ['{"n":1.10,"user":{"id":12345678901234567890123},"text":"a"}', '{"text":null,"x":[]}']
    done = fix("-i", write(tmp_path / "in.jsonl", "\n\n".join(lines)))
    assert done.stdout.splitlines() == [
        lines[0][:-1] + ',"text_clean":"A",' + REST,
        lines[1][:-1] + ',"text_clean":"",' + REST,
    ]


def test_text_goes_to_text_line_for_line_or_into_a_table(tmp_path):
    source = write(tmp_path / "in.txt", "a\r\n\r\nb")
    fix("-i", source, "-o", tmp_path / "out.txt")
    fix("-i", source, "-o", tmp_path / "out.jsonl")
    assert (tmp_path / "out.txt").read_bytes() == b"A\n\nB\n"
    first = (tmp_path / "out.jsonl").read_text().splitlines()[0]
    assert first == '{"text":"a","text_clean":"A",' + REST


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
        r'{"n":NaN,"by":"\ud83d","text":"a","text_clean":"A",' + REST,
        r'{"text":"b \ud83d","o":{},"text_clean":"b \ud83d",' + REST.replace("1.0", "0.0"),
        '{"text_clean":"",' + REST,
    ]
    assert "line 2: character 3" in done.stderr
    for name in ("out.txt", "out.xlsx"):
        assert "3 messages" in fix("-i", source, "-o", tmp_path / name, check=False).stderr


def test_a_message_that_was_not_checked_does_not_pass_for_clean(tmp_path):
    source = write(tmp_path / "in.csv", "text\nhello\n" + "a" * 60_000)
    rows = run_cli("moderate", "-i", source, check=False).stdout.splitlines()
    cells = [(row["text_flags"], row["text_abuse"]) for row in csv.DictReader(rows)]
    assert cells == [("", "0.0"), ("unchecked", "")]


def test_csv_that_is_redirected_to_a_file_opens_in_excel_too(tmp_path):
    command = [*NIVARADI, "fix", "-i", write(tmp_path / "in.csv", "text\nක\n"), "-o", "-"]
    with (tmp_path / "out.csv").open("wb") as output:
        subprocess.run(command, stdout=output, env=environment(pipeline__stages="shout"))
    assert (tmp_path / "out.csv").read_text().startswith("\ufefftext,text_clean,")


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
