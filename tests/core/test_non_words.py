"""Figures, codes, acronyms and markup come back as typed, and the words around them are fixed."""

import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

FRAMES = [
    ("mama {} gedara yanawa", "ගෙදර යනවා"),
    ("We recieved {} from them yesterday.", "received"),
]
LETTERS = "abcdefghijklmnopqrstuvwxyz"
WORDS = ["mama", "kasun", "gedara", "teh", "save", "user", "recieve", "promo", "hari"]

words = st.sampled_from(WORDS)
figures = st.integers(10, 999_999).map(str)
english = st.sampled_from(["user", "name", "order", "load", "total", "price", "phone"])
non_words = st.one_of(
    st.builds("{}{}".format, words | words.map(str.upper) | words.map(str.title), figures),
    st.builds("{}-{}".format, st.text(LETTERS.upper(), min_size=2, max_size=5), figures),
    st.builds("{}{}{}".format, words.map(str.title), st.sampled_from("@#$!"), figures),
    st.from_regex(r"[a-f]\d[0-9a-f]{5,38}", fullmatch=True).filter(str.isascii),
    st.lists(words, min_size=2, max_size=4).map("_".join),
    st.builds(lambda first, second: first + second.title(), english, english),
    st.builds(
        str.format,
        st.sampled_from(["<{}>", "</{}>", "{{{{{}}}}}", "${{{}}}", "{{{}}}", "[1](img/{})"]),
        words,
    ),
)


@given(non_words, st.sampled_from(FRAMES))
def test_what_is_not_a_word_comes_back_as_typed(pipeline, typed, frame):
    template, fixed = frame
    text = pipeline.process(template.format(typed)).text
    assert typed in text
    assert fixed in text


@given(
    st.sampled_from(["", "mata ", "Rs", "adi", "no"]),
    st.sampled_from(["5", "12", "225", "1.5", "7.30", "2,500", "3-4"]),
    st.sampled_from(["denek", "weni", "kilo", "amta", "tai", "ath", "k", "nna", "days", "ma"]),
    st.sampled_from(["fix", "translate", "correct", "normalize"]),
)
def test_no_figure_is_lost_or_changed(pipeline, before, figure, ending, command):
    result = pipeline.process(f"api {before}{figure}{ending} gedara yanawa", command)
    assert re.findall(r"\d[\d.,-]*\d|\d", result.text) == [figure]


def test_a_plugin_cannot_lose_a_digit_either(pipeline):
    assert pipeline.process("!drop 5denek", stages=["trouble"]).text == "!drop 5denek"
    assert pipeline.process("!drop denek", stages=["trouble"]).text == "!drop "


def test_a_digit_that_stands_for_a_sound_may_go(pipeline):
    assert pipeline.process("see you 2day").text == "see you today"
    assert "4" not in pipeline.process("4to ekak ewanna").text


@pytest.mark.parametrize(
    ("typed", "kept"),
    [
        ("CEB eken light kapala", "CEB"),
        ("NSB ATM eka wada na", "NSB ATM"),
        ("API HETA SLIIT EKATA YANAWA", "SLIIT"),
        ("mata BIGSALE danna", "BIGSALE"),
        ("mata L size eka oni", "L"),
        ("bus eka 6.15pmta enawa", "6.15pm"),
        ("api 8 a.m. yanawa", "8 a.m."),
        ("haal kg 5k genna", "kg"),
        ("mage password eka sunshine", "sunshine"),
        ("password: gedara kiyala gahanna", "gedara"),
        ("\x1b[31mmama heta enawa\x1b[0m", "\x1b[31mමම"),
        ("REST API ekak hadanna ona", "REST API"),
        ("meka 10WASI danna", "10WASI"),
        ("mage code eka AVURUDU kiyala", "AVURUDU"),
        ("- [x] wada iwarai", "[x]"),
        ("<code>print(nama)</code> gahanna", "<code>print(nama)</code>"),
        ("mata <%= nama %> denna", "<%= nama %>"),
        ("console.log(nama) dala balanna", "console.log(nama)"),
        ("arr[i] eka balanna", "arr[i]"),
        ("meka .env eke", ".env"),
        ("mama enawa\\Nheta", "\\Nහෙට"),
        ("uththare (b) neda", "(b)"),
        ("api 4to 6 inne", "4"),
        ("mama&nbsp;heta enawa", "&nbsp;"),
    ],
)
def test_keeps_the_non_word_and_converts_the_rest(pipeline, typed, kept):
    text = pipeline.process(typed).text
    assert kept in text
    assert not re.search("[a-z]{2}", re.sub("password|code|to", "", text.replace(kept, "")), re.I)


@pytest.mark.parametrize(
    "typed",
    [
        "OYA KOHEDA YANNE",
        "mata meka EPA",
        "ane MATA UDAW KARANNA machan",
        "karuNaakaralaa mata kiyanna",
        "usa adi6k witharai",
        "password eka amathaka una",
    ],
)
def test_shouting_and_odd_typing_are_still_converted(pipeline, typed):
    text = pipeline.process(typed).text.replace("password", "")
    assert not re.search("[A-Za-z]", text)


def test_the_glossary_may_say_what_an_acronym_becomes(pipeline):
    glossary = {"km": "කිලෝමීටර්", "covid19": "කොරෝනා", "HR": "මානව සම්පත්"}
    text = pipeline.process("km 5k covid19 nisa HR giya", "translate", glossary=glossary).text
    assert all(meaning in text for meaning in glossary.values())


@pytest.mark.parametrize("word", ["நன்றி", "谢谢", "спасибо"])
def test_a_word_in_another_script_stops_nothing(pipeline, word):
    assert pipeline.process(f"mama yanawa {word}").text == f"මම යනවා {word}"


@given(
    st.sampled_from(["café", "résumé", "Zoë", "naïve", "José", "fiancée", "é"]),
    st.sampled_from(["mama {} ekata yanawa", "We recieved a {} today.", "{}", "{}_2 eka", "u {}"]),
)
def test_decomposed_accents_behave_as_composed_ones(pipeline, word, frame):
    composed, decomposed = (
        pipeline.process(unicodedata.normalize(form, frame.format(word))) for form in ("NFC", "NFD")
    )
    assert unicodedata.normalize("NFC", decomposed.text) == composed.text
    assert decomposed.language == composed.language


@pytest.mark.parametrize("text", ["DELETE remove a row.", "Two ORDER are late, and one is PEND."])
def test_an_english_word_alone_in_capitals_is_not_inflected(pipeline, text):
    assert re.findall("[A-Z]{2,}", pipeline.process(text).text) == re.findall("[A-Z]{2,}", text)
