"""What must hold for any input, with every shipped stage and model at work."""

from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nivaradi.bot.settings import Command
from nivaradi.processors.edits import apply_edits

WORDS = [
    *("mama", "gedara", "yanawa", "mn", "krnna", "eka", "ekak", "ta", "one", "me", "teacherla"),
    *("price", "vry", "gd", "4to", "2mrw", "sooooo", "he", "go", "a", "an", "the", "recieved"),
    *("apple", "is", "are", "i", "I", "don't", "Nimal", "idiot", "naan", "varen", "நான்", "İß"),
    *("මම", "ප්‍රශ්නය", "ක\u0dd9\u0dcf", *"\u0dcaａ.,?'\"\0\u200f\u200d\u200b"),
]
SPANS = ["https://a.lk/teh", "notes.pdf", "@teh_mn", "#gd", "<@&42>", "`he go`", "👩🏽‍💻", "10mb"]

pieces = st.tuples(st.sampled_from(WORDS), st.sampled_from([" ", " ", " ", "", "  ", "\n"]))
messages = st.lists(pieces.map("".join), max_size=12).map("".join)
commands = st.sampled_from(Command)


def assert_sound(result):
    assert not result.errors
    assert apply_edits(result.original, result.edits) == result.text
    assert all(a.start <= a.end <= b.start for a, b in pairwise(result.edits))
    assert all(0 <= flag.start <= flag.end <= len(result.original) for flag in result.flags)
    assert result.text.count("\n") == result.original.count("\n")


@given(messages | st.text(max_size=30), commands)
def test_edits_applied_to_the_original_give_the_text(pipeline, text, command):
    assert_sound(pipeline.process(text, command))


@given(messages, st.sampled_from(SPANS), messages, commands)
def test_protected_spans_survive(pipeline, before, span, after, command):
    assert span in pipeline.process(f"{before} {span} {after}", command).text


@given(st.lists(messages, min_size=2, max_size=5), commands)
def test_a_batch_gives_the_same_results_as_its_messages_one_by_one(pipeline, texts, command):
    for text, together in zip(texts, pipeline.process_many(texts, command), strict=True):
        alone = pipeline.process(text, command)
        assert alone.to_dict() | {"id": together.id} == together.to_dict()


@pytest.mark.parametrize("command", Command)
def test_odd_input_gets_a_result_and_leaves_its_neighbours_unharmed(pipeline, command):
    untouched = ["", "   ", "🎉🎉🎉", "\0", "!" * 10_000]
    odd = [
        "\u200fmama\u202e yanawa",
        "a" * 10_000,
        "kamat" * 2_000,
        "mama " * 5_000,
        "the " * 5_000,
    ]
    neighbour = "mama gedara yanawa. We recieved it."
    *results, last = pipeline.process_many([*untouched, *odd, neighbour], command)
    for result in results:
        assert_sound(result)
    assert [result.text for result in results[: len(untouched)]] == untouched
    assert last.text == pipeline.process(neighbour, command).text


@pytest.mark.parametrize(
    ("typed", "fixed", "language"),
    [
        ("<@&7> ada enna <#12>", "<@&7> අද එන්න <#12>", "singlish"),
        ("👍👍 I beleive you.", "👍👍 I believe you.", "english"),
        ("ක්‍රීඩා ගැන ප්‍රවෘත්ති", "ක්‍රීඩා ගැන ප්‍රවෘත්ති", "sinhala"),
        ("neenga eppo varuveenga", "neenga eppo varuveenga", "other"),
        (
            "mama enawa.\n\nI  will definately call you.",
            "මම එනවා.\n\nI  will definitely call you.",
            "english",
        ),
    ],
)
def test_fix_gives_each_sentence_what_its_language_needs(pipeline, typed, fixed, language):
    result = pipeline.process(typed)
    assert (result.text, result.language) == (fixed, language)
