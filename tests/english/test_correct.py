"""The shipped models, through the pipeline."""

import subprocess
import sys
from statistics import fmean
from unicodedata import normalize

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nivaradi.models.tagger.training.rehearsal import VALIDATION, shipped_pairs
from nivaradi.processors.edits import apply_edits
from tests.support import run_cli

ERRORS = [
    ("She walk to work every morning.", "She walks to work every morning.", "agreement"),
    ("The children is playing outside.", "The children are playing outside.", "agreement"),
    ("Tharushi have a new job.", "Tharushi has a new job.", "agreement"),
    ("The batsmen was in good form.", "The batsmen were in good form.", "agreement"),
    ("Is there any questions?", "Are there any questions?", "agreement"),
    ("My aunt is teacher.", "My aunt is a teacher.", "article"),
    ("We saw a elephant.", "We saw an elephant.", "article"),
    ("It was an useful tip.", "It was a useful tip.", "article"),
    ("I have three brother.", "I have three brothers.", "number"),
    ("We didn't went there.", "We didn't go there.", "verb_form"),
    ("I buy this phone two years ago.", "I bought this phone two years ago.", "tense"),
    ("I am interested on music.", "I am interested in music.", "preposition"),
    ("He is older then me.", "He is older than me.", "confusion"),
    ("I am living in Galle since 2015.", "I have been living in Galle since 2015.", "tense"),
    ("It is raining since Monday.", "It has been raining since Monday.", "tense"),
    ("Please borrow me your notes.", "Please lend me your notes.", "word_choice"),
    ("She can't able to swim.", "She can't swim.", "extra_word"),
    ("We must finished this soon.", "We must finish this soon.", "verb_form"),
    ("Can you say how is it done?", "Can you say how it is done?", "word_order"),
    ("The parcel arrivved today.", "The parcel arrived today.", "spelling"),
    ("It gave me piece of mind.", "It gave me peace of mind.", "confusion"),
    ("nuwan don't like fish", "nuwan doesn't like fish", "agreement"),
    ("She teached us well.", "She taught us well.", "spelling"),
    ("We had a lovely weekned.", "We had a lovely weekend.", "spelling"),
]
CORRECT = [
    "Open budget.xlsx from ceylontea.lk first.",
    "Tell @recieve_bot to stop.",
    "It throws an `IOError` or a `Error` there.",
    "She is an MP with a UK passport and an X-ray.",
    "We were ill, so its leaves fell.",
    "My neighbour organised a colourful programme.",
    "My neighbor organized a colorful program.",
    "Tharindu took the bus from Embilipitiya to AMPARA.",
    "we had kottu and watalappan at the kade",
    "the kubelet keeps restarting",
    "ok see you tomorrow",
    "i'll call you when i get home",
    "I am staying at home since it is raining.",
    "He is married with two children.",
    "The team are playing well.",
    "The power has been out since morning.",
    "We had kottu at the place near the station and it was very good.",
    "Our maths teacher is away.",
    "My uncle is in hospital with a fever.",
    "We took some fruit to the hospital.",
    "Plan A is better than plan B.",
    "That was lovely.",
    "Sri Lanka have won the toss.",
    "Two hours is plenty.",
    "The coach insisted that he have a rest.",
    "anyone want tea",
    "Whom should we ask?",
    "He told on his sister.",
    "She asked after your mother.",
    "We need rest today.",
    "My mother is on nights until Friday.",
    "He is on evenings this week.",
    "I enclose the deed, a copy of which was sent to the bank.",
    "soz, i was asleep",
    "pushed a fix, tests green",
    "I went to the bank this morning but the queue was too long.",
]


@pytest.mark.parametrize(("faulty", "right", "kind"), ERRORS)
def test_detects(pipeline, faulty, right, kind):
    result = pipeline.process(faulty, "correct")
    assert result.text == right
    assert [edit.kind for edit in result.edits] == [kind]
    assert result.edits[0].reason.endswith(".")
    assert pipeline.process(right, "correct").edits == ()


@pytest.mark.parametrize("text", CORRECT)
def test_allows(correct, text):
    assert correct(text) == text


def test_allows_an_article_that_only_earlier_talk_could_judge(correct):
    typed = "We recieved the letter from Amal. Please come to the office tomorrow."
    assert correct(typed) == typed.replace("recieved", "received")


def test_context_chooses_among_spellings(correct):
    assert correct("I read a good boook.") == "I read a good book."
    assert correct("They whre late again.") == "They were late again."
    assert correct("I know whre he lives.") == "I know where he lives."


def test_a_slipped_apostrophe_goes_back(correct):
    assert correct("He didnt' come.", stages=("correct",)) == "He didn't come."


def test_the_capital_passes_to_a_new_first_word(correct):
    assert correct("Sun rises in the east.") == "The sun rises in the east."
    assert correct("The my brother is late.") == "My brother is late."


def test_prose_gets_its_capitals_and_chat_does_not(correct):
    chat = "my friends and i are going to the beach this weekend"
    assert correct(chat) == chat
    assert correct(chat + ".") == "My friends and I are going to the beach this weekend."


def test_each_paragraph_of_a_letter_is_judged(correct):
    letter = "Dear Sir,\n\n{} am writing to ask for a copy of my results. {} need it.\n\nNimal"
    assert correct(letter.format("i", "i")) == letter.format("I", "I")
    signed = "Thank you for your letter. My brother and {} will come on Monday. Regards, Nimal"
    assert correct(signed.format("i")) == signed.format("I")


def test_text_in_capitals_is_corrected_in_capitals(correct):
    assert correct("WE DIDN'T WENT TO THE LIBARY") == "WE DIDN'T GO TO THE LIBRARY"
    assert correct("THE BUS TO EMBILIPITIYA IS LATE") == "THE BUS TO EMBILIPITIYA IS LATE"


def test_decomposed_accents_behave_as_composed_ones(correct):
    typed = "She walk to the café with her fiancé and a éclair."
    assert normalize("NFC", correct(normalize("NFD", typed))) == correct(typed) != typed


@pytest.mark.parametrize(
    ("typed", "kind", "reason"),
    [
        ("Send me the informations.", "number", "no plural"),
        ("I dont know.", "spelling", "apostrophe"),
        ("The childs are asleep.", "number", "plural"),
    ],
)
def test_a_reason_is_true(pipeline, typed, kind, reason):
    (edit,) = pipeline.process(typed, "correct", stages=("route", "correct")).edits
    assert edit.kind == kind
    assert reason in edit.reason


def test_an_unknown_word_goes_to_the_nearest_spelling_and_not_the_commonest(correct):
    assert correct("I enclose it for your persual.") == "I enclose it for your perusal."


def test_unsure_edits_are_offered_and_not_applied(pipeline):
    texts = [source for source, _ in shipped_pairs(VALIDATION)[:150]]
    results = pipeline.process_many(texts, "correct", stages=("route", "correct"))
    applied = [edit.score for result in results for edit in result.edits]
    offered = [edit.score for result in results for edit in result.suggestions]
    assert len(offered) > 5
    assert 0 < fmean(offered) < 0.6 < fmean(applied) < 1
    for result in results:
        assert apply_edits(result.original, result.edits) == result.text
        assert all(edit.reason for edit in result.suggestions)


def test_two_fixes_for_one_error_are_not_both_applied(correct):
    typed = "I have went to the bank but it was closed."
    assert correct(typed) == "I went to the bank but it was closed."


def test_offsets_count_code_points(pipeline):
    (edit,) = pipeline.process("👍🏽 They arrivved.", "correct").edits
    assert (edit.start, edit.end, edit.replacement) == (8, 16, "arrived")


def test_spacing_quotes_and_line_breaks_stay(correct):
    text = "“She  {} to work every morning.”\r\n\n\tWe  {} there 🙂 yesterday."
    assert correct(text.format("walk", "didn’t went")) == text.format("walks", "didn’t go")


def test_a_wrapped_sentence_is_read_whole(correct):
    text = "When the rain had stopped and the roads were dry, she didn't\n{} back."
    assert correct(text.format("went")) == text.format("go")


def test_only_english_sentences_are_corrected(pipeline):
    result = pipeline.process("mn gedara yanawa. She walk to work every morning.", "correct")
    assert result.text == "mn gedara yanawa. She walks to work every morning."


def test_a_kind_can_be_switched_off(correct):
    text = "She walk to the libarry every morning."
    assert correct(text, ignored_kinds=("agreement",)) == "She walk to the library every morning."
    assert correct(text, ignored_kinds=("spelling",)) == "She walks to the libarry every morning."


def test_listed_words_and_phrases_stay(correct):
    assert correct("We had a lovely weekned.", words=("Weekned",)) == "We had a lovely weekned."
    assert correct("I have three brother.", words=("three brother",)) == "I have three brother."
    assert correct("I have two brother.", words=("three brother",)) == "I have two brothers."


def test_a_sentence_longer_than_the_window_is_corrected_to_its_end(correct):
    start = "We packed the bags, locked the door and waited for the bus, and " * 15
    assert correct(start + "we didn't went there.").endswith("and we didn't go there.")


def test_tokenized_changes_the_spacing_only():
    lines = "She do n't like John 's dog .\nWe didnt see a elephant , sadly .\n"
    output = run_cli("correct", "--tokenized", stdin=lines).stdout
    assert output == "She does n't like John 's dog .\nWe did n't see an elephant , sadly .\n"


@pytest.mark.parametrize(
    "text",
    ["I like " + "z" * 10_000, "the cat " * 400, "It is\0 fine \u200f.", "we are " + "?," * 500],
    ids=["long word", "repeats", "controls", "marks"],
)
def test_odd_input_gives_a_result(pipeline, text):
    result = pipeline.process(text, "correct")
    assert not result.errors
    assert apply_edits(text, result.edits) == result.text


PROTECTED = ["`teh go`", "@teh", "https://a.lk/teh", "🎉", "10kg"]
WORDS = [*"The he go a apple is are , . to of freind don't I \n".split(" "), *PROTECTED]


@settings(max_examples=25)
@given(
    st.lists(st.lists(st.sampled_from(WORDS), max_size=10).map(" ".join), max_size=4), st.booleans()
)
def test_edits_are_sound_and_owe_nothing_to_the_batch(pipeline, texts, tokenized):
    for text, result in zip(
        texts, pipeline.process_many(texts, "correct", tokenized=tokenized), strict=True
    ):
        assert not result.errors
        assert apply_edits(text, result.edits) == result.text
        assert all(result.text.count(span) == text.count(span) for span in PROTECTED)
        assert result.edits == pipeline.process(text, "correct", tokenized=tokenized).edits


def test_the_runtime_loads_only_for_english_and_tensorflow_never():
    program = """
import sys
from statistics import fmean
from unicodedata import normalize
from nivaradi.bot import Pipeline
pipeline = Pipeline()
pipeline.process("mama gedara yanawa", "correct")
assert "onnxruntime" not in sys.modules
pipeline.process("She walk to work.", "correct")
assert "onnxruntime" in sys.modules and not {"tensorflow", "keras"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-P", "-c", program], check=True)
