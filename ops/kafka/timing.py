"""Throughput as seen from outside: how fast the output topic grows."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from contextlib import aclosing
from time import perf_counter

from ops.kafka.rig import Rig, comment
from tests.support.server import PATIENCE


async def watch_output(rig: Rig, count: int, every: float = 0.05) -> AsyncIterator[int]:
    """The number of records in the output, each time that it has grown, until it is `count`."""
    written = 0
    async with rig.reader(rig.output) as consumer:
        while written < count:
            before = written
            async with asyncio.timeout(PATIENCE):
                while written == before:
                    await asyncio.sleep(every)
                    ends = await consumer.end_offsets(list(consumer.assignment()))
                    written = sum(ends.values())
            yield written


async def time_output(rig: Rig, count: int, seconds: float = 60) -> float:
    """Records a second, from the first output until the last or until `seconds` have passed."""
    readings = []
    async with aclosing(watch_output(rig, count)) as growth:
        async for written in growth:
            readings.append((perf_counter(), written))
            if readings[-1][0] > readings[0][0] + seconds:
                break
    if len(readings) == 1:
        raise ValueError(f"{count:,} messages are too few to time")
    (start, first), (end, last) = readings[0], readings[-1]
    return (last - first) / (end - start)


async def load_backlog(rig: Rig, texts: Iterable[str]) -> None:
    await rig.create(rig.input)
    await rig.send(comment(number, text) for number, text in enumerate(texts))
