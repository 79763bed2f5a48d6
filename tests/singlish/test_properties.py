import re

from hypothesis import given, settings
from hypothesis import strategies as st

from nivaradi.bot import Pipeline
from nivaradi.models.singlish.script import is_well_formed
from nivaradi.processors.edits import apply_edits

KNOWN = (
    "mama oya eka ekak ta wala la kenek karanna kala price song teacher video pay days good luck "
    "the me one Dialog SMS 3 2k 4to 10mb මම එක . , ! - 😀 @amal \n"
).split(" ")
words = st.one_of(
    st.sampled_from(KNOWN), st.text("aeiouhkgtdnmyrlwsxzqé1'", min_size=1, max_size=14)
)
texts = st.lists(words, max_size=10).map(lambda parts: " ".join(["mata", *parts, "karanna"]))
glossaries = st.dictionaries(words, st.sampled_from(["ගාණ", "බබා", "x", ""]), max_size=2)


@settings(max_examples=300)
@given(texts, st.booleans())
def test_output_is_well_formed(pipeline, text, keep_english):
    result = pipeline.process(text, "translate", keep_english=keep_english)
    assert not result.errors
    assert apply_edits(text, result.edits) == result.text
    offered = " ".join([result.text, *(a for edit in result.edits for a in edit.alternatives)])
    assert all(map(is_well_formed, re.findall("[\u0d80-\u0dff\u200d]+", offered)))


@given(texts, glossaries)
def test_any_glossary_is_safe(pipeline, text, glossary):
    assert not pipeline.process(text, "translate", glossary=glossary).errors


@settings(max_examples=10)
@given(st.lists(texts, max_size=6))
def test_a_batch_reads_as_its_messages_do_alone(batch):
    # Each has a pipeline of its own, so that neither finds the other's words remembered.
    together, alone = Pipeline().process_many(batch, "translate"), Pipeline()
    assert [r.edits for r in together] == [alone.process(t, "translate").edits for t in batch]


def test_a_word_of_ten_thousand_letters_stays(pipeline):
    word = "kamata" * 1700
    assert pipeline.process(f"mama {word} yanawa", "translate").text == f"මම {word} යනවා"


def test_thousands_of_repeats_are_all_converted(pipeline):
    assert pipeline.process("mama " * 5000, "translate").text == "මම " * 5000
