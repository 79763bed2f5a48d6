"""Chat exports and subtitles: only the messages change."""

import csv
import json

import pytest

from nivaradi.bot.files import Format, read_table, read_texts
from nivaradi.bot.files.lines import MAX_LINE_LENGTH
from nivaradi.bot.files.reading import detect_format
from nivaradi.models.errors import NivaradiError
from tests.core.file_helpers import fix, peak_memory, read, write
from tests.support import run_cli

# Whatever stands between « and » is message text.
SRT = """\
7
00:00:01,000 --> 00:00:02,500 X1:10 X2:90
{\\an8}<i>«mama gedara»</i>
«yanawa»

8
00:00:03,000 --> 00:00:04,000
- Nimal: «ane»

«stray line»
9
00:00:05,000 --> 00:00:06,000

10
00:00:07,000 --> 00:00:08,000
«hari»"""
WEBVTT = """\
WEBVTT - a title
Kind: captions

STYLE
::cue { color: red }

intro
00:01.000 --> 00:02.000 align:start
<v Nimal Perera>«mama» &amp; <00:01.500>«oya»

NOTE a remark
on two lines

00:03.000 --> 00:04.000
\x20
«hari»
"""
ANDROID = """\
12/31/25, 9:15\u202fPM - Messages and calls are end-to-end encrypted. Tap to learn more.
12/31/25, 9:15\u202fPM - amma changed the group name from "a: b" to "trip"
12/31/25, 9:16\u202fPM - amma: «mama enawa»

«note: heta»
12/31/25, 9:17\u202fPM - kasun "boss": <Media omitted>
12/31/25, 9:17\u202fPM - kasun "boss": This message was deleted
12/31/25, 9:18\u202fPM - +94 77 123 4567: «hari» @\u2068loku aiya\u2069 <This message was edited>
12/31/25, 9:19\u202fPM - amma: my photo.jpg (file attached)
«balanna»
"""
IOS = """\
[31/12/2025, 21:15:03] trip: \u200eMessages and calls are end-to-end encrypted.
[31/12/2025, 21:16:00] ~\u202famma: «mama enawa»
\u200e[31/12/2025, 21:17:00] kasun: \u200eimage omitted
\u200e[31/12/2025, 21:18:00] kasun: «balanna» \u200e<attached: 0001-photo.jpg>
"""


def before(marked):
    return marked.replace("«", "").replace("»", "")


def after(marked):
    pieces = marked.replace("»", "«").split("«")
    return "".join(piece.upper() if at % 2 else piece for at, piece in enumerate(pieces))


def telegram(text=lambda words: words):
    def message(number, *pieces):
        entities = [p if isinstance(p, dict) else {"type": "plain", "text": p} for p in pieces]
        whole = list(pieces) if len(pieces) > 1 else "".join(pieces)
        details = {"id": number, "type": "message", "date": "2026-05-01T09:00:00", "from": "amma"}
        return details | {"text": whole, "text_entities": entities}

    messages = [
        {"id": 1, "type": "service", "title": "trip eka", "text": "", "text_entities": []},
        message(2, text("mama enawa")),
        message(
            3,
            text("straße "),
            {"type": "bold", "text": text("heta")},
            " ",
            {"type": "mention_name", "text": "loku aiya", "user_id": 5},
            " ",
            {"type": "text_link", "text": text("balanna"), "href": "https://bad.example/a"},
        ),
    ]
    return {"name": "trip eka", "type": "private_group", "id": 9, "messages": messages}


@pytest.mark.parametrize(
    ("name", "marked"),
    [
        ("a.srt", "\ufeff" + SRT.replace("\n", "\r\n")),
        ("a.vtt", WEBVTT),
        ("chat.txt", ANDROID),
        ("_chat.txt", IOS.replace("\n", "\r\n")),
    ],
    ids=["srt", "vtt", "android", "ios"],
)
def test_only_the_text_of_a_document_changes(tmp_path, name, marked):
    fix("-i", write(tmp_path / name, before(marked)), "-o", output := tmp_path / f"new-{name}")
    assert output.read_bytes().decode() == after(marked)


@pytest.mark.parametrize("whole_account", [False, True])
def test_only_the_text_of_a_telegram_export_changes(tmp_path, whole_account):
    def saved(chat):
        account = {"about": "my data", "chats": {"about": "all chats", "list": [chat, chat]}}
        return json.dumps(account if whole_account else chat, indent=1, ensure_ascii=False)

    source = write(tmp_path / "result.json", saved(telegram()))
    fix("-i", source, "-o", tmp_path / "out.json")
    assert (tmp_path / "out.json").read_text() == saved(telegram(str.upper))


def test_documents_read_as_tables(tmp_path):
    header, _, rows = read(write(tmp_path / "a.vtt", before(WEBVTT)))
    assert header == ["cue", "start", "end", "text"]
    assert [row[:3] for row in rows] == [
        ["intro", "00:01.000", "00:02.000"],
        ["", "00:03.000", "00:04.000"],
    ]
    chat = write(tmp_path / "chat.txt", before(ANDROID).replace("\n", "\r"), "utf-16")
    assert read(chat)[2][0] == ["12/31/25, 9:16\u202fPM", "amma", "mama enawa\n\nnote: heta"]
    assert next(read_texts(chat)) == "mama enawa"


def test_moderation_makes_a_table_of_an_export_and_sees_its_hidden_links(tmp_path):
    source = write(tmp_path / "result.json", json.dumps(telegram()))
    done = run_cli("moderate", "-i", source, moderation__denied_links="bad.example")
    *_, row = csv.DictReader(done.stdout.splitlines())
    assert (row["chat"], row["from"], row["text_link"]) == ("trip eka", "amma", "1.0")
    assert row["text"] == "straße heta loku aiya balanna"


@pytest.mark.parametrize(
    ("name", "text", "kind"),
    [
        ("a.txt", "2024. 5. 12. 오후 9:05 - Aiya: hari\n", Format.WHATSAPP),
        ("a.txt", "12\u200f/5\u200f/2024، 9:05 م - Aiya: hari\n", Format.WHATSAPP),
        ("a.txt", "[2024/5/12 下午9:05:11] Aiya: hari\n", Format.WHATSAPP),
        ("a.txt", "2026-05-01, ප.ව. 9.15 - අම්මා: hari\n", Format.WHATSAPP),
        ("a.txt", "01.05.26, 21:15 - amma: hari\n", Format.WHATSAPP),
        ("a.txt", "trimmed\n1/5/26 9:15 p. m. - amma: hari\n", Format.WHATSAPP),
        ("a.txt", "1/5/26, 9:15 - meeting eka\n", Format.TEXT),
        ("a.txt", "a\nb\n1/5/26, 9:15 - amma: hari\n", Format.TEXT),
        ("a.json", '{"type": "message", "messages": []}\n{"text": "a"}', Format.JSONL),
        ("a.json", '{"text": "a", "messages": []}', Format.JSONL),
        ("a.json", ' ["a", "b"]', Format.JSON_ARRAY),
    ],
)
def test_the_content_tells_formats_that_share_an_ending(tmp_path, name, text, kind):
    assert detect_format(write(tmp_path / name, text)) is kind


# Each file's start, one message, and its end.
LAYOUTS = {
    "array.json": ("[", '{"text": "%s"},', '{"text": "a"}]'),
    "result.json": ('{"type": "personal_chat", "messages": [', '{"text": "%s"},', "{}]}"),
    "chat.txt": ("", "1/5/26, 9:15 - amma: %s\n", "1/5/26, 9:15 - amma: a"),
    "a.srt": ("", "1\n00:00:01,000 --> 00:00:02,000\n%s\n\n", "00:01,000 --> 00:02,000\na"),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_memory_does_not_grow_with_the_messages(tmp_path, name):
    def peak(count):
        start, message, end = LAYOUTS[name]
        return peak_memory(
            write(tmp_path / name, start + message % ("a" * 900) * count + end), count + 1
        )

    assert peak(4_000) < 1.5 * peak(400)


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_message_without_end_is_refused(tmp_path, name):
    start, message, end = LAYOUTS[name]
    line = "a" * 9_999 + (" " if name.endswith(".json") else "\n")
    path = write(tmp_path / name, start + message % (line * (MAX_LINE_LENGTH // 9_000)) + end)
    with pytest.raises(NivaradiError, match="past the limit"):
        list(read_table(path).rows)
