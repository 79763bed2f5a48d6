import json

import pytest

from nivaradi.bot import Pipeline
from nivaradi.bot.settings import EngineSettings, PipelineSettings, Settings
from nivaradi.models.errors import NivaradiError
from nivaradi.processors import MAX_MESSAGE_LENGTH, Cause, Message, Options, Span

TROUBLE = ("trouble", "shout")


def test_a_result_has_the_public_shape(pipeline):
    assert json.loads(pipeline.process("hi @amal", stages=("shout",)).to_json()) == {
        "id": "1",
        "original": "hi @amal",
        "text": "HI @amal",
        "language": "other",
        "edits": [{"start": 0, "end": 2, "replacement": "HI", "kind": "shout"}],
        "flags": [],
        "errors": [],
    }


def test_one_batch_serves_messages_with_different_options(pipeline):
    shout = Options(stages=("shout",))
    messages = [
        Message("a b", options=shout),
        Message("a b", options=Options(stages=())),
        Message("a b", options=Options(stages=("shout",), ignored_kinds=("shout",))),
        Message("a b", options=shout, protected=(Span(0, 1, "code"),)),
    ]
    assert [result.text for result in pipeline.run(messages)] == ["A B", "a b", "a b", "a B"]


@pytest.mark.parametrize("order", ["!raise private words", "!outside"])
def test_a_failing_processor_costs_one_message_one_stage(pipeline, order):
    before, failed, after = pipeline.process_many(["!flag", order, "!flag"], stages=TROUBLE)
    assert [(error.kind, error.stage) for error in failed.errors] == [("stage_failed", "trouble")]
    assert "private" not in failed.errors[0].reason
    assert failed.text == order.upper()
    assert all(result.flags and not result.errors for result in (before, after))


def test_a_message_over_the_limit_is_refused_whole(pipeline):
    texts = ["a" * MAX_MESSAGE_LENGTH, "a" * (MAX_MESSAGE_LENGTH + 1)]
    longest, over = pipeline.process_many(texts, stages=("shout",))
    assert longest.text == texts[0].upper()
    assert (over.text, over.refusal.kind) == (texts[1], Cause.TOO_LONG)
    assert "50,000" in over.refusal.reason


def test_a_lone_surrogate_is_refused_and_can_still_be_written_as_json(pipeline):
    result = pipeline.process("ab\ud83d")
    assert result.refusal.kind is Cause.NOT_UNICODE
    assert json.loads(result.to_json())["original"] == "ab\ud83d"


def test_an_unknown_stage_is_refused_at_the_start():
    with pytest.raises(NivaradiError, match=r"no stage named shot.*shout"):
        Pipeline(Settings(pipeline=PipelineSettings(stages=["shot"])))


def test_much_text_is_shared_among_workers_and_comes_back_in_order():
    pipeline = Pipeline(Settings(engine=EngineSettings(workers=2)))
    texts = [f"!pid {number} {'x' * 200}" for number in range(2000)]
    answers = [result.text.split() for result in pipeline.process_many(texts, stages=("trouble",))]
    assert [int(answer[1]) for answer in answers] == list(range(2000))
    assert len({answer[0] for answer in answers}) == 2


def test_one_string_is_not_taken_for_many_letters(pipeline):
    with pytest.raises(TypeError, match="call process"):
        pipeline.process_many("mama")
