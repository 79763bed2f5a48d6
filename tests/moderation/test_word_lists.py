import json
import tracemalloc
from fnmatch import fnmatchcase
from itertools import product
from string import ascii_lowercase

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nivaradi.models.errors import NivaradiError
from nivaradi.processors.moderate.wildcards import WildcardIndex
from nivaradi.processors.moderate.wordlist import check_entry
from tests.support import run_cli


def blocked(pipeline, text, *entries, **options):
    result = pipeline.process(text, "moderate", blocklist=entries, **options)
    assert result.errors == ()
    return [text[flag.start : flag.end] for flag in result.flags if flag.kind == "blocklist"]


@pytest.mark.parametrize(
    "disguise",
    [
        "FRAUD",
        "f r a u d",
        "f.r.a.u.d",
        "f - r - a - u - d",
        "f_r_a_u_d",
        "fr.aud",
        "fr4ud",
        "fr@ud",
        "f r 4 u d",
        "fra\u200bud",
        "f\u00adra\u2060ud",
        "fra\u3164ud",
        "fr||au||d",
        "fr**au**d",
        "fr*ud",
        "fr\u0430ud",
        "fráüd",
        "ｆｒａｕｄ",
        "𝐟𝐫𝐚𝐮𝐝",
        "ⓕⓡⓐⓤⓓ",
        "ꜰʀᴀᴜᴅ",
        "ꓝꓣꓮꓴꓓ",
        "fᏒᎪսᎠ",
        "🄵🅁🄰🅄🄳",
        "f̷r̷a̷u̷d̷",
        "fraaaaud",
        "fraud123",
    ],
)
def test_detects_a_disguised_word_and_names_its_span(pipeline, disguise):
    assert blocked(pipeline, f"🎉 it is a {disguise}, friends", "fraud") == [disguise]


@pytest.mark.parametrize(
    ("entry", "hit", "near_miss"),
    [
        ("ass", "you a$$", "The embassy has a class."),
        ("ass", "what an a55", "Seat 455 has a Galaxy A55, 45s away."),
        ("ass", "a s s", "c l a s s"),
        ("ass", "a||ss||", "cl||ass|| and cl\u200bass"),
        ("ass", "assss", "as good as"),
        ("ass", "@ss", "Mama assaya dakka. ඇස් දෙක"),
        ("scam", "sc||am||", "Is this camera yours? It's cam."),
        ("scam", "see https://a.lk/scam/1", "They served scampi."),
        ("scam", "ඒක ස්කෑම් එකක්", "ඒක කෑම එකක්"),
        ("toes", "t0e5", "seat 7035, go to es"),
        ("god", "goood god", "good"),
        ("shit", "sh!t", "sit down, wash it"),
        ("hell", "he11", "he'll come"),
        ("therapist", "thera.pist", "the.rapist"),
        ("pot", "pot!", "පොත් ටික"),
        ("scam*", "sc4mmers", "a descammer"),
        ("*coin", "dogecoin", "coins"),
        ("free money", "FREE   m0ney", "It is free. Money is no matter."),
        ("free money", "f r e e  m o n e y", "free of money"),
        ("c++", "I like C++", "vitamin c"),
        ("🖕", "ok🖕🏽", "ok👍"),
        ("1488", "1488", "14885"),
        ("පකයා", "ado pakayaa", "pakistan"),
        ("පකයා", "ado pkya", "payak"),
        ("පකයා", "ප ක යා", "පකයාගේ"),
        ("පක*", "pakayata kiyanna", "package eka"),
        ("huththa", "හුත්ත", "හත්ත"),
        ("huththa", "hutta", "hut"),
        ("wesi", "vesi", "wassa wahinawa"),
        ("balla", "බල්ලා", "bala ganna, a ball"),
        ("මෝඩයා", "මොඩය", "මඩය"),
        ("මාමා", "මාම", "මම"),
        ("පුකේ", "ube pukee", "the dog will puke"),
    ],
)
def test_each_hit_has_its_near_miss(pipeline, entry, hit, near_miss):
    assert blocked(pipeline, hit, entry)
    assert blocked(pipeline, near_miss, entry) == []


@given(st.lists(st.text("ab*", min_size=1, max_size=6), max_size=8), st.text("ab", max_size=8))
def test_wildcards_match_together_as_each_does_alone(patterns, word):
    index = WildcardIndex(zip(patterns, patterns, strict=True))
    assert set(index.match(word)) == {p for p in patterns if fnmatchcase(word, p)}


def test_thousands_of_entries_give_one_flag_for_a_word(pipeline):
    stems = ["".join(letters) for letters in product(ascii_lowercase[:17], repeat=3)]
    entries = [f"*q{stem}z*" for stem in stems] + [f"free {stem}" for stem in stems]
    text = "an xqabczqdefzx, free of charge, free cab, qabz"
    assert blocked(pipeline, text, *entries) == ["xqabczqdefzx", "free cab"]


def test_compiled_lists_are_not_kept_without_bound(pipeline, monkeypatch):
    monkeypatch.setattr("nivaradi.processors.moderate.processor._CACHED_CHARACTERS", 5000)
    pipeline = type(pipeline)(pipeline.settings)
    blocked(pipeline, "hello", "warm")
    tracemalloc.start()
    for chat in range(20):
        blocked(pipeline, "hello", *(f"*{chat}{ascii_lowercase * 5}{n}*" for n in range(15)))
    kept, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert kept < 4_000_000


def test_the_allow_list_makes_exceptions(pipeline):
    text = "scampi is no scam, says the scam alert"
    assert blocked(pipeline, text, "scam*", allowlist=("scampi", "scam alert")) == ["scam"]


@pytest.mark.parametrize("entry", ["", "*", "a*", "free *", "?!"])
def test_an_entry_that_matches_nothing_or_everything_is_refused(pipeline, entry):
    with pytest.raises(NivaradiError, match="needs a word"):
        check_entry(entry)
    assert blocked(pipeline, "a free apple?!", entry) == []


def test_the_setting_is_a_list_and_is_checked():
    done = run_cli("moderate", "--json", "s c a m", moderation__blocklist='["scam"]')
    assert [flag["kind"] for flag in json.loads(done.stdout)["flags"]] == ["blocklist"]
    refused = run_cli("moderate", "hi", moderation__blocklist="*", check=False)
    assert "needs a word" in refused.stderr


@given(st.text("scam SCAM4*|.\u200bපකයා\n", max_size=30), st.text("sca*[ප ", max_size=6))
def test_any_text_and_entry_give_spans_inside_the_text(pipeline, text, entry):
    assert all(blocked(pipeline, text, entry, "scam"))


@pytest.mark.parametrize(
    "text",
    ["a " * 20_000, "a." * 20_000, "aaabbb" * 5000, "s*" * 20_000, "s" + "\u200b" * 40_000],
    ids=range(5),
)
def test_takes_very_long_input(pipeline, text):
    assert blocked(pipeline, text, "scam", "a*b*c*d", "a b") == []
