"""Each rule against the examples beside it: hits, written [old>new], and near misses."""

import re

import pytest

from nivaradi.models.folder import BUNDLED
from nivaradi.models.spelling.speller import Speller
from nivaradi.models.spelling.words import split
from nivaradi.models.tagger.forms import WordForms
from nivaradi.processors.correct.kinds import KINDS, check_kind
from nivaradi.processors.correct.rules import EXAMPLES, RuleChecker
from tests.support import ROOT

EDIT = re.compile(r"\[(.*)>(.*)\]")


@pytest.fixture(scope="module")
def changes():
    forms = WordForms.read(BUNDLED / "tagger" / "forms.tsv.xz")
    checker = RuleChecker(Speller(BUNDLED / "spelling"), forms)
    return lambda text: [*checker.changes(split(text))]


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_rule_makes_its_hits_and_allows_its_near_misses(changes, name):
    assert {bool(EDIT.search(example)) for example in EXAMPLES[name]} == {True, False}
    for example in EXAMPLES[name]:
        typed, right = EDIT.sub(r"\1", example), EDIT.sub(r"\2", example)
        assert changes(right) == [], example
        if typed != right:
            (change,) = (change for change in changes(typed) if change.rule == name)
            words = split(typed)
            assert [*words[: change.start], *change.words, *words[change.end :]] == split(right)
            assert change.kind in KINDS


def test_a_rule_is_switched_off_by_its_name(correct):
    typed = "can you off the projector"
    assert correct(typed) == "can you turn off the projector"
    assert correct(typed, ignored_kinds=(check_kind("turn_on_off"),)) == typed
    with pytest.raises(ValueError, match="Write turn_on_off"):
        check_kind("turn_on_of")


def test_the_manual_names_every_rule():
    page = (ROOT / "docs" / "english.md").read_text("utf-8")
    assert [name for name in EXAMPLES if f"`{name}`" not in page] == []


def test_allows_a_name_that_looks_like_an_error(changes):
    assert changes("we met at Sceneries in Kandy") == []


@pytest.mark.parametrize(
    ("typed", "right"),
    [
        ("The river rised overnight.", "The river rose overnight."),
        ("The river has rised again.", "The river has risen again."),
        ("He was bited by a crab.", "He was bitten by a crab."),
        ("She stoped at the gate.", "She stopped at the gate."),
    ],
)
def test_an_irregular_verb_gets_the_form_that_its_place_needs(correct, typed, right):
    assert correct(typed) == right
