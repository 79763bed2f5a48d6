import pytest

from nivaradi.processors import Span
from nivaradi.processors.protect import find_protected
from nivaradi.processors.tokens import tokenize


def protected(text):
    return [(text[span.start : span.end], span.kind) for span in find_protected(text)]


@pytest.mark.parametrize(
    ("span", "kind"),
    [
        ("https://example.lk/teh?q=recieve&x=1#top", "url"),
        ("https://si.wikipedia.org/wiki/ශ්‍රී_ලංකාව", "url"),
        ("www.mage.me", "url"),
        ("kandyrail.lk", "domain"),
        ("mail.pdn.ac.lk", "domain"),
        ("t.me/mage_kathawa", "domain"),
        ("amal.perera+bus@example.com", "email"),
        ("notes.pdf", "file"),
        ("old/teh_plan-2.final.docx", "file"),
        ("/usr/lokal/bin", "path"),
        (r"C:\Users\amal", "path"),
        ("@teh_nuwan", "mention"),
        ("#mage_rata", "hashtag"),
        ("#ශ්‍රීලංකා", "hashtag"),
        ("/start@nivaradi_bot", "command"),
        ("<@&42>", "markup"),
        ("<a:wave:77>", "markup"),
        ("</tag add:9>", "markup"),
        ("<t:1700000000:R>", "markup"),
        ("`cfg.loadAll`", "code"),
        ("```py\nteh = 1\n```", "code"),
        ("👩🏽‍💻", "emoji"),
        ("🇱🇰", "emoji"),
        ("1️⃣", "emoji"),
        (":thumbs_up:", "emoji"),
        (":D", "emoji"),
        ("4G", "number"),
        ("10 mb", "number"),
        ("Rs. 1,500/=", "number"),
        ("10:30pm", "number"),
        ("99.9%", "number"),
        ("21st", "number"),
        ("9 p.m", "number"),
        ("50µm", "number"),
        ("µm", "unit"),
        ("o_O", "emoji"),
        ("<br/>", "tag"),
        ("<font color='red' size=2>", "tag"),
        ("&nbsp;", "tag"),
        ("\x1b[1;31m", "tag"),
        ("{{ amount }}", "template"),
        ("${x}", "template"),
        ("{name}", "template"),
        ("%(name)s", "template"),
        ("old_notes_v2", "identifier"),
        ("result=NaN", "identifier"),
        ("P@ssw0rd", "identifier"),
        ("JIRA-1234", "identifier"),
        ("ORD/2024/001", "identifier"),
        ("wp ka 4521", "identifier"),
        ("loadAll()", "identifier"),
        ("--dry-run", "identifier"),
        ("123e4567-e89b-12d3-a456-426614174000", "identifier"),
        ("A/L", "acronym"),
        ("WI-FI", "acronym"),
        ("xxl", "acronym"),
    ],
)
def test_detects(span, kind):
    assert protected(f"meka {span} balanna") == [(span, kind)]
    assert protected(span) == [(span, kind)]


@pytest.mark.parametrize(
    "text",
    [
        "4to ekak 2mrw gr8 5ta",
        "ane.ithin.asawane",
        "hari.me balanna.ai ehema",
        "and/or he/she",
        "I don`t know, I can`t say",
        "note:please come",
        "wait...come later",
        "<mama heta enawa>",
        "{mama heta enawa}",
        "_mama enawa_",
        "mama&oya",
        "select one from the list",
        "import karanna ba",
        "git push karanna",
        "hari(mama enawa)",
        "if (and only if) you come",
        "for you in kandy: a gift",
    ],
)
def test_allows(text):
    assert protected(text) == []


@pytest.mark.parametrize(
    "line",
    [
        "SELECT nme, addr FROM usr WHERE id = 5",
        "select * from oya",
        "WHERE gama = 'kandy'",
        "public static void main(String[] args) {",
        "cd gedara && ls",
        "update usr set nme = 1",
        "def gana(mama):",
        "for mama in api:",
        "from os import pth",
        "const wada = api.gana;",
        "if (mama == oya) {",
        "print(mama, oya)",
        "gana = mila * wada",
        '{"nama": "mama"}',
        "git commit -m 'mama heta'",
        "sudo apt install mama",
    ],
)
def test_a_line_of_code_is_one_span(line):
    assert protected(f"meka balanna\n  {line}\nhari da") == [(line, "code_line")]


@pytest.mark.parametrize(
    "text", ['<a href="https://a.lk/x">', "[see](https://a.lk/x)", 'link = "https://a.lk/x"']
)
def test_markup_does_not_hide_a_link(text):
    assert ("https://a.lk/x", "url") in protected(text)


def test_a_unit_is_protected_before_its_number():
    assert protected("km 4k") == [("km", "unit")]
    assert protected("mm 5ta enawa") == []


def test_a_link_ends_before_the_punctuation_of_its_sentence():
    assert protected("(see https://a.lk/x).") == [("https://a.lk/x", "url")]


def test_a_link_may_follow_sinhala_without_a_space():
    assert protected("බලන්නhttps://a.lk/x") == [("https://a.lk/x", "url")]


def test_spans_that_the_source_knows_are_merged_with_those_found():
    assert find_protected("run a.py now", [Span(0, 5, "code")]) == [Span(0, 8, "code")]


def test_tokens_keep_joiners_apostrophes_and_spans_whole():
    text = "ප්‍රශ්නය don't 4to, நான் @amal"
    assert [(token.text, token.kind) for token in tokenize(text, find_protected(text))] == [
        ("ප්‍රශ්නය", "sinhala"),
        ("don't", "latin"),
        ("4to", "latin"),
        (",", "symbol"),
        ("நான்", "foreign"),
        ("@amal", "mention"),
    ]
