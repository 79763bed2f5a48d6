import asyncio

import pytest

from ops.kafka.chaos import run_chaos
from ops.kafka.rig import comment
from tests.kafka import readiness_problem


# It starts ten servers, and as the first test it also waits for the broker's download.
@pytest.mark.timeout(600)
async def test_nothing_is_lost_and_with_exactly_once_nothing_is_repeated(broker):
    reports = await run_chaos(broker, 10_000, pipeline__stages="shout", kafka__session_timeout=3)
    assert len(reports) == 10
    for (_, exactly_once), report in reports.items():
        assert (report.sent, report.lost, report.out_of_order) == (2_000, 0, 0), reports
        assert not (exactly_once and report.repeated), reports


async def test_readiness_follows_the_broker_away_and_back(rig, broker):
    early, leaving = rig.serve(kafka__timeout=5), rig.serve(kafka__group="leaving")
    await early.ready()
    await leaving.ready()
    broker.kill()
    try:
        late = rig.serve()
        await readiness_problem(early, "has not answered")
        await readiness_problem(late, f"{rig.address} is closed")
        assert await leaving.terminate() == 0
    finally:
        await asyncio.to_thread(broker.start)
    await late.ready()
    await early.ready()
    await rig.send(comment(number, "hello") for number in range(20))
    await rig.drained()
    assert len({result["id"] for result in await rig.results()}) == 20
