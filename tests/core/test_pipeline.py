import json
import os
import subprocess
import sys
from contextlib import closing

import pandas
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nivaradi.bot import Pipeline
from nivaradi.bot.settings import EngineSettings, PipelineSettings, Settings
from nivaradi.models.errors import NivaradiError
from nivaradi.processors import MAX_MESSAGE_LENGTH, Cause, Message, Options, Span
from nivaradi.processors.edits import apply_edits
from tests.support import NIVARADI, environment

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
        "suggestions": [],
        "confidence": 1.0,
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


def test_a_missing_value_gives_an_empty_result(pipeline):
    results = pipeline.process_many([None, float("nan"), pandas.NA, pandas.NaT, 12, "mama yanawa"])
    assert [result.text for result in results] == ["", "", "", "", "12", "මම යනවා"]


def test_suggestions_count_offsets_in_the_original_and_are_not_applied(pipeline):
    result = pipeline.process("x x y", stages=("unsure",))
    assert (result.text, result.confidence) == ("aaa aaa y", 0.25)
    assert [(e.start, e.end, e.replacement) for e in result.suggestions] == [(4, 5, "b")]
    assert pipeline.process("x y", stages=("unsure", "shout")).suggestions == ()


@given(st.lists(st.sampled_from(["x ", "y. ", "\n\n", "@a ", "`c d` ", "z" * 700]), max_size=9))
def test_a_long_message_gives_in_parts_what_its_pieces_give(pipeline, pieces):
    piece, times = "".join(pieces) + " ", 60
    one = pipeline.process(piece, stages=("unsure",))
    long = pipeline.process((piece * times)[:MAX_MESSAGE_LENGTH], stages=("unsure",))
    assert apply_edits(long.original, long.edits) == long.text
    assert long.text.startswith(one.text * min(times, MAX_MESSAGE_LENGTH // len(piece)))
    assert {long.original[edit.start : edit.end] for edit in long.suggestions} <= {"y"}
    assert bool(long.suggestions) == bool(one.suggestions)


def test_an_unknown_stage_is_refused_at_the_start():
    with pytest.raises(NivaradiError, match=r"no stage named shot.*shout"):
        Pipeline(Settings(pipeline=PipelineSettings(stages=["shot"])))


def pids(pipeline, count):
    texts = [f"!pid {number} {'x' * 200}" for number in range(count)]
    answers = [result.text.split() for result in pipeline.process_many(texts, stages=("trouble",))]
    assert [int(answer[1]) for answer in answers] == list(range(count))
    return {int(answer[0]) for answer in answers}


def test_much_text_goes_to_workers_that_stay_until_the_pipeline_is_dropped():
    pipeline = Pipeline(Settings(engine=EngineSettings(workers=2)))
    assert pids(pipeline, 1000) == {os.getpid()}
    workers = pids(pipeline, 1000) | pids(pipeline, 1000) | pids(pipeline, 1)
    assert len(workers) <= 2
    assert os.getpid() not in workers
    del pipeline
    assert not any(map(psutil.pid_exists, workers))


def test_workers_can_be_started_ahead_and_closed():
    settings = Settings(pipeline=PipelineSettings(stages=TROUBLE), engine=EngineSettings(workers=2))
    with closing(Pipeline(settings)) as pipeline:
        pipeline.start_workers()
        assert len(pids(pipeline, 100) - {os.getpid()}) == 2
    assert pids(pipeline, 100) == {os.getpid()}


def test_a_program_may_fork_and_exit_while_its_pipeline_has_workers():
    program = """if True:
        import os
        from nivaradi.bot import Pipeline
        pipeline = Pipeline()
        pipeline.start_workers()
        if child := os.fork():
            os.waitpid(child, 0)
        print(pipeline.process("a").text, flush=True)
    """
    variables = environment(pipeline__stages="shout", engine__workers=2)
    command = [sys.executable, "-Wignore::DeprecationWarning", "-c", program]
    done = subprocess.run(command, env=variables, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("A\nA\n", "")


def test_the_models_send_no_telemetry(tmp_path):
    """onnxruntime's first step towards that is to give the machine an id."""
    variables = environment() | {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    del variables["ORT_DISABLE_TELEMETRY"]
    subprocess.run([*NIVARADI, "correct", "She go home."], env=variables, check=True)
    assert not list(tmp_path.iterdir())


def test_one_string_is_not_taken_for_many_letters(pipeline):
    with pytest.raises(TypeError, match="call process"):
        pipeline.process_many("mama")
