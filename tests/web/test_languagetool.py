import json
from urllib.parse import urlencode

import pytest
from hypothesis import given
from hypothesis import strategies as st
from language_tool_python import LanguageTool
from language_tool_python.exceptions import LanguageToolError

from nivaradi.plugins.web.languagetool.document import AnnotationPart, Document
from nivaradi.plugins.web.languagetool.matches import find_matches
from nivaradi.processors import MAX_MESSAGE_LENGTH, Edit
from nivaradi.processors.edits import apply_edits, resolve_overlaps


def cut(text, start=0, end=None):
    """Slice as JavaScript and Java do."""
    return text.encode("utf-16-le")[2 * start : end and 2 * end].decode("utf-16-le")


def underlined(text, place):
    return cut(text, place["offset"], place["offset"] + place["length"])


def accept_all(text, matches):
    for match in reversed(matches):
        start, end = match["offset"], match["offset"] + match["length"]
        text = cut(text, 0, start) + match["replacements"][0]["value"] + cut(text, end)
    return text


def test_the_python_client_corrects_english_after_emoji(shipped):
    with LanguageTool("en-GB", remote_server=shipped.url) as tool:
        text = "👍🏽 We met at the libary. The colour was lovely."
        (match,) = tool.check(text)
        assert (match.category, match.rule_issue_type) == ("TYPOS", "misspelling")
        assert tool.correct(text) == text.replace("libary", "library")
        tool.disable_spellchecking()
        assert tool.check(text) == []


@pytest.mark.parametrize(
    ("language", "expected"),
    [("si", "මම ගෙදර යනවා"), ("auto", "මම ගෙදර යනවා"), ("en-US", "mama gedara yanawa")],
)
def test_singlish_is_converted_unless_the_client_asks_for_english(shipped, language, expected):
    with LanguageTool(language, remote_server=shipped.url) as tool:
        assert tool.correct("mama gedara yanawa") == expected


def test_auto_reports_the_language(shipped):
    texts = ["mama gedara yanawa", "We are going home."]
    assert [shipped.check(text=t).json["language"]["code"] for t in texts] == ["si-LK", "en-US"]


def test_the_python_client_shows_why_a_request_failed(server):
    with (
        LanguageTool("auto", remote_server=server.url) as tool,
        pytest.raises(LanguageToolError, match="the limit is 50,000"),
    ):
        tool.check("a" * (MAX_MESSAGE_LENGTH + 1))


def test_offsets_count_utf16_units(server):
    text = "OK 👨‍👩‍👧 one. 𝐀 two\nTHREE"
    matches = server.check(text=text).json["matches"]
    assert [match["offset"] for match in matches] == [12, 20]
    assert [underlined(text, match) for match in matches] == ["one", "two"]
    assert [underlined(m["context"]["text"], m["context"]) for m in matches] == ["one", "two"]
    assert [match["sentence"] for match in matches] == ["OK 👨‍👩‍👧 one.", "𝐀 two"]


def test_text_comes_in_a_form_a_query_or_data(server):
    text = "a+b & 100% c"
    replies = [
        server.check(text=text),
        server.check(data=json.dumps({"text": text, "metaData": {}})),
        server.get("/v2/check?" + urlencode({"language": "AUTO", "text": text})),
    ]
    assert {accept_all(text, reply.json["matches"]) for reply in replies} == {"A+B & 100% C"}


def test_markup_is_counted_but_never_changed(server):
    parts = [
        {"markup": "<p title='😀'>", "interpretAs": "\n\n"},
        {"text": "on"},
        {"text": "e "},
        {"markup": "$x$", "interpretAs": "formula"},
        {"text": " spl"},
        {"markup": "<b>"},
        {"text": "it two"},
    ]
    source = "".join(part.get("text") or part["markup"] for part in parts)
    matches = server.check(data=json.dumps({"annotation": parts})).json["matches"]
    assert accept_all(source, matches) == "<p title='😀'>ONE $x$ spl<b>it TWO"


def test_empty_markup_still_separates_what_it_stands_between(server):
    parts = [
        {"text": "no"},
        {"markup": "", "interpretAs": "\n\n"},
        {"text": "on"},
        {"markup": ""},
        {"text": "e"},
        {"markup": "", "interpretAs": " Dummy0"},
    ]
    matches = server.check(data=json.dumps({"annotation": parts})).json["matches"]
    assert [underlined("noone", match) for match in matches] == ["no", "one"]


def test_the_java_clients_questions_are_answered_without_a_key(locked):
    """It sends each as a POST, the first with one zero byte, and reads every rule as strings."""
    assert locked.request("POST", "/v2/maxtextlength", b"\0").text == str(MAX_MESSAGE_LENGTH)
    info = locked.request("POST", "/v2/configinfo", "language=en-US").json
    assert info["parameter"] == {"maxTextLength": MAX_MESSAGE_LENGTH}
    assert info["software"]["name"] == "Nivaradi"
    rules = {rule["ruleId"]: rule for rule in info["rules"]}
    assert rules["NIVARADI_SPELLING_RULE"]["isDictionaryBasedSpellingRule"] == "yes"
    assert all(isinstance(value, str) for rule in rules.values() for value in rule.values())


def test_a_suggestion_is_a_hint_among_the_errors():
    suggestion = Edit(3, 3, "to ", "x", "A place needs it.")
    matches = find_matches(
        Document([AnnotationPart("go school tomorow")]),
        [Edit(10, 17, "tomorrow", "x")],
        [suggestion],
    )
    assert [(m["offset"], m["type"]["typeName"]) for m in matches] == [(3, "Hint"), (10, "Other")]
    assert matches[0]["message"] == "Suggestion: A place needs it."


def test_with_masking_the_offsets_hold_and_no_match_quotes_a_detail(masking):
    parts = ["😀 call 077 123", "<b>", " 4567 or amal@example.com", "</b>", " now"]
    annotation = [{"markup" if part[0] == "<" else "text": part} for part in parts]
    reply = masking.check(data=json.dumps({"annotation": annotation}))
    expected = "😀 CALL 077 123<b> 4567 OR amal@example.com</b> NOW"
    assert accept_all("".join(parts), reply.json["matches"]) == expected
    assert not [detail for detail in ("077", "4567", "amal") if detail in reply.text]


@pytest.mark.parametrize(
    ("form", "count"),
    [
        ({"disabledRules": "OTHER,NIVARADI_SHOUT_RULE"}, 0),
        ({"disabledRules": "OTHER"}, 1),
        ({"disabledCategories": "GRAMMAR"}, 0),
        ({"enabledOnly": "true", "enabledCategories": "TYPOS"}, 0),
        ({"enabledOnly": "true", "enabledRules": "NIVARADI_SHOUT_RULE"}, 1),
        ({"enabledCategories": "TYPOS"}, 1),
        ({"mode": "textLevelOnly"}, 0),
        ({"mode": "allButTextLevelOnly", "level": "picky"}, 1),
    ],
    ids=str,
)
def test_the_client_chooses_the_rules(server, form, count):
    assert len(server.check(text="hi", **form).json["matches"]) == count


@pytest.mark.parametrize(
    ("form", "cause"),
    [
        ({}, "Give `text`"),
        ({"text": "a", "language": "de-DE"}, "Give a language"),
        ({"text": b"\xff"}, "UTF-8"),
        ({"data": "{"}, "not JSON"),
        ({"data": '{"annotation": [{"text": 1}]}'}, "annotation[0].text"),
        ({"data": '{"annotation": [{"\\ud800": 1}], "\\ud800": 1}'}, "UTF-8"),
        ({"data": "[" * 100_000}, "nested too deeply"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_form_is_told_its_fault(server, form, cause):
    reply = server.check(**form)
    assert reply.status == 400
    assert reply.text.startswith("Error: ")
    assert cause in reply.text


def test_a_failed_stage_marks_the_results_incomplete(server):
    assert server.check(text="!raise x").json["warnings"] == {"incompleteResults": True}


def test_the_answer_grows_no_faster_than_a_text_without_stops(server):
    short, long = (len(server.check(text="ha " * count).text) for count in (1_000, 4_000))
    assert long < 4.5 * short


@pytest.mark.parametrize(
    ("text", "edits", "shown"),
    [
        ("go school", [Edit(3, 3, "to ", "x")], [("school", "to school")]),
        ("go school", [Edit(2, 2, " to", "x")], [("go", "go to")]),
        ("Hi Amal", [Edit(7, 7, ".", "x")], [("Amal", "Amal.")]),
        (
            "is gud",
            [Edit(3, 3, "a ", "x"), Edit(3, 6, "good", "x")],
            [("is ", "is a "), ("gud", "good")],
        ),
    ],
)
def test_an_insertion_underlines_a_neighbour(text, edits, shown):
    matches = find_matches(Document([AnnotationPart(text)]), edits)
    assert [(underlined(text, m), m["replacements"][0]["value"]) for m in matches] == shown


@given(st.data())
def test_accepting_every_match_gives_the_results_text(data):
    letters = st.text("ab ක්😀.\n", max_size=12)
    text = data.draw(letters)
    places = st.tuples(st.integers(0, len(text)), st.integers(0, 2), letters)
    proposed = [
        Edit(start, min(start + length, len(text)), replacement, "x")
        for start, length, replacement in data.draw(st.lists(places, max_size=5))
    ]
    edits = resolve_overlaps(text, proposed, [])
    assert accept_all(text, find_matches(Document([AnnotationPart(text)]), edits)) == apply_edits(
        text, edits
    )
