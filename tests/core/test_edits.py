from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from nivaradi.processors import Edit, Span
from nivaradi.processors.edits import (
    apply_edits,
    compose,
    resolve_overlaps,
    shift_offsets,
    shift_spans,
)

short_texts = st.text("abc ", max_size=12)


def edit(start, end, replacement, kind="first", **rest):
    return Edit(start, end, replacement, kind, **rest)


def edits_of(text):
    offsets = st.integers(0, len(text))
    one = st.builds(
        lambda a, b, new: edit(min(a, b), max(a, b), new),
        offsets,
        offsets,
        st.text("xa", max_size=3),
    )
    return st.lists(one, max_size=5)


@settings(max_examples=500)
@given(short_texts, st.data())
def test_composed_edits_do_what_the_passes_did(original, data):
    text, composed = original, []
    for _ in range(3):
        edits = resolve_overlaps(text, data.draw(edits_of(text)), [])
        text, composed = apply_edits(text, edits), compose(original, composed, edits)
        assert apply_edits(original, composed) == text
        assert all(a.start <= a.end <= b.start for a, b in pairwise(composed))


@given(short_texts, st.data())
def test_a_protected_span_survives_any_edits(text, data):
    start = data.draw(st.integers(0, len(text)))
    text = text[:start] + "URL" + text[start:]
    span = Span(start, start + 3, "url")
    edits = resolve_overlaps(text, data.draw(edits_of(text)), [span])
    (moved,) = shift_spans([span], edits)
    assert apply_edits(text, edits)[moved.start : moved.end] == "URL"


@given(short_texts, st.data())
def test_shifted_offsets_keep_their_order_and_stay_in_the_text(text, data):
    edits = resolve_overlaps(text, data.draw(edits_of(text)), [])
    shifted = shift_offsets(range(len(text) + 1), edits)
    assert shifted == sorted(shifted)
    assert shifted[0] == 0
    assert shifted[-1] <= len(apply_edits(text, edits))


def test_of_two_overlapping_edits_the_first_wins():
    assert resolve_overlaps("abcd", [edit(1, 3, "y"), edit(0, 2, "x")], []) == [edit(0, 2, "x")]


def test_text_may_be_inserted_beside_a_protected_span_but_not_inside():
    insertions = [edit(at, at, "x") for at in (1, 2, 3)]
    assert resolve_overlaps("abcd", insertions, [Span(1, 3, "url")]) == [
        edit(1, 1, "x"),
        edit(3, 3, "x"),
    ]


def test_an_edit_of_an_edit_is_explained_by_the_later_one():
    later = edit(3, 6, "goes", "agreement", alternatives=("went",))
    assert compose("he gooo", [edit(3, 7, "goo")], [later]) == [
        edit(3, 7, "goes", "agreement", alternatives=("went",))
    ]


def test_an_edit_that_is_undone_disappears():
    assert compose("cat", [edit(0, 3, "cart")], [edit(0, 4, "cat")]) == []
