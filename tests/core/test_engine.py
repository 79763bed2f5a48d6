import asyncio
import os
import signal
import sys
import threading

import psutil
import pytest

from nivaradi.bot.engine import Engine, Lane, OverloadedError
from nivaradi.bot.settings import EngineSettings, PipelineSettings, Settings
from nivaradi.models.errors import NivaradiError
from nivaradi.processors import Cause, Message, Options

STAGES = ("trouble", "shout")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="workers are forked only on Linux")


def engine_with(models=(), **settings):
    pipeline = PipelineSettings(stages=STAGES, models=models)
    return Engine(Settings(pipeline=pipeline, engine=EngineSettings(**{"workers": 1} | settings)))


def messages(*texts):
    return [Message(text, options=Options(stages=STAGES)) for text in texts]


async def answers(engine, *texts):
    return await engine.submit(messages(*texts), "test", Lane.BULK)


def sample(engine, name, **labels):
    return engine.metrics.registry.get_sample_value(f"nivaradi_{name}", labels)


async def test_a_large_job_is_shared_among_workers_and_counted():
    async with engine_with(workers=2) as engine:
        await engine.warm_up()
        results = await answers(engine, *(f"!pid {number} a" for number in range(3000)))
    assert [int(result.text.split()[1]) for result in results] == list(range(3000))
    assert len({result.text.split()[0] for result in results}) == 2
    assert sample(engine, "messages_total", source="test", language="other") == 3000
    assert sample(engine, "edits_total", kind="shout") == 3000
    assert sample(engine, "stage_seconds_count", stage="shout") > 1


async def test_a_person_goes_ahead_of_bulk_that_came_first():
    finished = []
    async with engine_with() as engine:
        jobs = [
            engine.submit(messages(name), "test", lane)
            for name, lane in [("busy", Lane.BULK), ("bulk", Lane.BULK), ("person", Lane.PEOPLE)]
        ]
        for job in jobs:
            job.add_done_callback(lambda job: finished.append(job.result()[0].text))
        await asyncio.gather(*jobs)
    assert finished == ["BUSY", "PERSON", "BULK"]


@pytest.mark.parametrize("lane", Lane)
async def test_a_long_message_neither_holds_up_a_person_nor_meets_the_deadline(lane):
    slow = Options(stages=("slow",))
    async with engine_with(deadline=2) as engine:
        long = engine.submit([Message("word " * 5_000, options=slow)], "test", lane)
        queued = engine.submit([Message("more " * 400, options=slow)], "test", Lane.PEOPLE)
        assert (await engine.process(Message("hi", options=slow), "test")).text == "HI"
        assert not long.done()
        assert [(await job)[0].text for job in (long, queued)] == ["WORD " * 5_000, "MORE " * 400]


async def test_a_long_message_survives_the_death_of_its_worker_between_parts():
    async with engine_with() as engine:
        long = Message("word " * 800, options=Options(stages=("slow",)))
        waiting = engine.submit([long], "test", Lane.BULK)
        assert (await engine.process(*messages("!die"), "test")).refusal
        assert [result.text for result in await waiting] == ["WORD " * 800]


async def test_a_stage_edits_only_the_spans_that_it_declares_and_the_rest_are_counted():
    message = Message("see https://a.lk/1 @amal", options=Options(stages=("unlink", "shout")))
    async with engine_with() as engine:
        assert (await engine.process(message, "test")).text == "SEE gone @amal"
    assert sample(engine, "refused_edits_total", stage="unlink", cause="protected") == 1


async def test_a_full_lane_refuses_people_and_holds_back_bulk(tmp_path):
    async with engine_with(queue_size=2) as engine:
        engine.submit(messages(f"!wait {tmp_path / 'go'}"), "test", Lane.BULK)
        for lane in Lane:
            engine.submit(messages("a", "b"), "test", lane)
        with pytest.raises(OverloadedError):
            await engine.process(*messages("c"), "test")
        held_back = asyncio.create_task(engine.submit_bulk(messages("d"), "test"))
        await asyncio.sleep(0)
        assert not held_back.done()
        assert sample(engine, "queue_depth", lane="bulk") == 2

        (tmp_path / "go").touch()
        assert [result.text for result in await (await held_back)] == ["D"]


@pytest.mark.parametrize(
    ("order", "cause"), [("!die", Cause.WORKER_DIED), ("!sleep 600", Cause.DEADLINE)]
)
async def test_only_the_message_that_loses_a_worker_is_refused(order, cause):
    async with engine_with(workers=2, deadline=2 if cause is Cause.DEADLINE else 60) as engine:
        before, guilty, after = await answers(engine, "a", order, "b")
    assert (before.text, guilty.text, after.text) == ("A", order, "B")
    assert guilty.refusal.kind is cause
    assert sample(engine, "errors_total", kind=cause, stage="all") == 1


@pytest.mark.parametrize("workers", [1, 2])
async def test_a_worker_killed_from_outside_costs_nothing(workers):
    async with engine_with(workers=workers) as engine:
        (first,) = await answers(engine, "!pid")
        os.kill(int(first.text), signal.SIGKILL)
        (second,) = await answers(engine, "!pid")
    assert not second.errors
    assert second.text != first.text


@pytest.fixture
def kill_unnoticed(monkeypatch):
    """On a busy machine, the thread in which asyncio waits for a child can be the last to run."""
    watcher_may_run, waitpid = threading.Event(), os.waitpid
    monkeypatch.setattr(os, "waitpid", lambda *call: watcher_may_run.wait() and waitpid(*call))

    def kill(child):
        os.kill(child, signal.SIGKILL)
        os.waitid(os.P_PID, child, os.WEXITED | os.WNOWAIT)
        # Not on the event loop, which from Python 3.12 is itself the one that waits.
        threading.Timer(0.2, watcher_may_run.set).start()

    return kill


@linux_only
async def test_a_worker_that_has_just_died_is_stopped_in_silence(kill_unnoticed, caplog):
    async with engine_with() as engine:
        (result,) = await answers(engine, "!pid")
        kill_unnoticed(int(result.text))
    assert caplog.messages == []


async def worker_processes(engine):
    await engine.warm_up()
    jobs = [engine.submit(messages("!pid"), "test", Lane.PEOPLE) for _ in range(2)]
    return [psutil.Process(int(result.text)) for (result,) in await asyncio.gather(*jobs)]


@linux_only
async def test_workers_share_the_memory_of_the_shipped_models():
    async with Engine(Settings(engine=EngineSettings(workers=2))) as engine:
        first, second = await worker_processes(engine)
        assert first != second
        assert first.ppid() == second.ppid() != os.getpid()
        memory = first.memory_full_info()
        assert memory.uss < memory.rss / 4


@pytest.mark.parametrize("stage", ["threaded", "connected"])
async def test_a_process_that_holds_a_thread_or_a_connection_is_never_forked(stage):
    settings = Settings(pipeline=PipelineSettings(stages=[stage]), engine=EngineSettings(workers=2))
    async with Engine(settings) as engine:
        first, second = await worker_processes(engine)
        assert first != second
        assert first.ppid() == second.ppid() == os.getpid()


@linux_only
async def test_a_fork_server_killed_from_outside_is_replaced(kill_unnoticed):
    async with engine_with(workers=2) as engine:
        workers = await worker_processes(engine)
        kill_unnoticed(workers[0].ppid())
        for worker in workers:
            worker.kill()
        assert (await answers(engine, "a"))[0].text == "A"


async def test_what_a_plugin_prints_does_not_corrupt_the_replies():
    async with engine_with() as engine:
        assert (await answers(engine, "!print hi"))[0].text == "!PRINT HI"


async def test_a_cancelled_job_harms_no_other():
    async with engine_with() as engine:
        for text in ("running", "queued"):
            engine.submit(messages(text), "test", Lane.BULK).cancel()
        assert (await answers(engine, "a"))[0].text == "A"


@pytest.mark.parametrize("workers", [1, 2])
async def test_closing_cancels_what_is_left_and_ends_the_workers(workers):
    async with engine_with(workers=workers) as engine:
        (result,) = await answers(engine, "!pid")
        jobs = [engine.submit(messages("!sleep 600"), "test", Lane.BULK) for _ in range(2)]
    assert all(job.cancelled() for job in jobs)
    assert not psutil.pid_exists(int(result.text))


async def test_a_model_that_will_not_load_is_named(tmp_path):
    async with engine_with(models=[tmp_path]) as engine:
        with pytest.raises(NivaradiError, match=f"{tmp_path} is not a model"):
            await engine.warm_up()
