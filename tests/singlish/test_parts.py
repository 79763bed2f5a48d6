"""The rules of script and grammar that the converter and its training rest on."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nivaradi.models.scores.bleu import bleu
from nivaradi.models.scores.wer import word_error_rate
from nivaradi.models.singlish.glossary import GlossaryEntry, read_glossary
from nivaradi.models.singlish.inflection import with_following
from nivaradi.models.singlish.pronunciation import guess_phonemes, in_sinhala_letters
from nivaradi.models.singlish.script import fold, is_sinhala, is_well_formed, syllables
from nivaradi.models.singlish.training.alignment import align
from nivaradi.models.singlish.training.corpus import tokens
from nivaradi.models.singlish.training.english_tables import clause_memory
from nivaradi.models.singlish.training.orthography import standard_spellings
from tests.support import ROOT


@pytest.mark.parametrize("word", ["ප්‍රශ්නය", "ශ්‍රී", "ලංකාව", "ඓතිහාසික", "කෘෂි"])
def test_allows_a_well_formed_word(word):
    assert is_well_formed(word)
    assert "".join(syllables(word)) == word


@pytest.mark.parametrize("word", ["ාම", "කාා", "ක්‍", "ක්‍ම", "අා", "ක්ං", "ංක", ""])
def test_detects_an_ill_formed_word(word):
    assert not is_well_formed(word)


def test_every_glossary_entry_is_well_formed():
    glossary = read_glossary(ROOT / "models/singlish/training/glossary.tsv")
    forms = (form for entry in glossary.values() for field in entry for form in field)
    words = {word for form in forms for word in form.split()}
    assert [word for word in words if not (is_sinhala(word) and is_well_formed(word))] == []


SONG, FRIEND = GlossaryEntry(("සින්දු",), ("සින්දුව",)), GlossaryEntry(("යාළු",), ("යාළුවා",))
PAY = GlossaryEntry(("ගෙවීම්",), (), ("ගෙව", "ගෙව්ව", "ගෙව"))


@pytest.mark.parametrize(
    ("entry", "following", "expected"),
    [
        (SONG, "එකේ", ["සින්දුවේ"]),
        (SONG, "එකෙන්", ["සින්දුවෙන්"]),
        (SONG, "එකක්වත්", ["සින්දුවක්වත්"]),
        (SONG, "එකතු", []),
        (SONG, "එකෙක්", []),
        (FRIEND, "ලා", ["යාළුවෝ"]),
        (FRIEND, "ලාගේ", ["යාළුවන්ගේ"]),
        (FRIEND, "කෙනෙක්ට", ["යාළුවෙක්ට"]),
        (PAY, "කරන්න", ["ගෙවන්න"]),
        (PAY, "කරලා", ["ගෙවලා"]),
        (PAY, "කළේ", ["ගෙව්වේ"]),
        (PAY, "කරදර", []),
    ],
)
def test_a_carrier_becomes_an_ending(entry, following, expected):
    assert with_following(entry, following) == expected


def test_training_text_has_its_keyboard_typos_mended():
    assert tokens("අාවා ප\u200d්\u200dරශ්න 25 Ok!!") == ["ආවා", "ප්‍රශ්න", "<number>", "Ok", "."]


def test_misspellings_fold_but_distinct_words_do_not():
    informal = [["කදුලු", "කල", "කළ", "කියල"]] * 30 + [["කඳුළු", "කියලා"]] * 10
    edited = [["කඳුළු", "කල", "කළ", "කියලා"]] * 10
    assert standard_spellings(informal, edited, []) == {"කදුලු": ["කඳුළු"], "කියල": ["කියලා"]}


def test_alignment_finds_words_that_were_joined_or_parted():
    pairs = align(["matanam", "amma", "ta", "song"], ["මට", "නම්", "අම්මාට", "song"])
    assert pairs == ["මට නම්", "අම්මාට", "", "song"]


def test_variant_spellings_fold_but_different_words_do_not():
    assert fold("හොඳයි, ඔයාලා එනවාද?") == fold("හොදයි ඔයාල එනවද")
    assert fold("ඒක") != fold("එක")


@pytest.mark.parametrize(
    ("word", "phonemes", "expected"),
    [
        ("doctor", "D AA1 K T ER0", "ඩොක්ටර්"),
        ("card", "K AA1 R D", "කාඩ්"),
        ("glass", "G L AE1 S", "ග්ලාස්"),
        ("cute", "K Y UW1 T", "කියුට්"),
        ("drink", "D R IH1 NG K", "ඩ්‍රින්ක්"),
    ],
)
def test_english_sounds_are_written_as_sri_lankans_say_them(word, phonemes, expected):
    assert in_sinhala_letters(word, phonemes.split()) == expected


@given(st.text("abcdefghijklmnopqrstuvwxyz", min_size=1, max_size=12))
def test_any_letters_can_be_spelt_out(word):
    assert is_well_formed(in_sinhala_letters(word, guess_phonemes(word)))


def test_every_clause_is_well_formed_and_fills_its_slots():
    for row in clause_memory():
        english, sinhala = row.split("\t")
        assert sorted(re.findall("{\\w+}", english)) == sorted(re.findall("{\\w+}", sinhala))
        assert all(map(is_well_formed, re.sub("{\\w+}", "පොත", sinhala).split()))


def test_scores_ignore_punctuation_and_case_but_not_joiners():
    reference = ["Price එක, ප්‍රශ්නයක් නෑ 👩‍👧"]
    assert word_error_rate(reference, ["price එක ප්‍රශ්නයක්.නෑ!"]) == 0
    assert bleu(reference, ["price එක ප්‍රශ්නයක්.නෑ!"]) == pytest.approx(100)
    assert word_error_rate(reference, ["price එක ප්රශ්නයක් නෑ"]) == 25
