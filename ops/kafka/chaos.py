"""A chaos test: numbered messages pass through workers that are killed, added and frozen.

    python -m ops.kafka.chaos --messages 100000

Both guarantees are tried at once, each with its own group and topics, on one broker.
"""

import argparse
import asyncio
import json
import sys
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from itertools import pairwise

import psutil

from ops.kafka.broker import Broker, running_broker
from ops.kafka.rig import Rig, comment, eventually
from tests.support.server import Server

# Each disruption's messages are spread over this long, or sent at once if it ends sooner.
_FEEDING_SECONDS, _TICK_SECONDS = 30, 0.02


@dataclass
class DeliveryReport:
    sent: int
    lost: int
    repeated: int
    out_of_order: int


class WorkerGroup:
    """One group of workers under a steady flow."""

    def __init__(self, rig: Rig, exactly_once: bool, settings: dict[str, object]) -> None:
        self.rig = rig
        self.exactly_once = exactly_once
        self._settings = settings | {"kafka__exactly_once": exactly_once, "engine__workers": 1}
        self._shares: dict[str, range] = {}

    async def start(self) -> None:
        await self.rig.create(self.rig.input)
        self.worker = await self._start_worker()

    async def flow(self) -> None:
        await self._wait_for_progress(self.worker)

    async def sigkill(self) -> None:
        await self._freeze_in_mid_batch(self.worker)
        self.worker.kill()
        self.worker = await self._start_worker()

    async def sigterm(self) -> None:
        await self.flow()
        assert await self.worker.terminate() == 0, self.worker.log
        self.worker = await self._start_worker()

    async def join_and_leave(self) -> None:
        newcomer = await self._start_worker()
        await self._wait_for_members(2)
        await self._wait_for_progress(newcomer)
        assert await newcomer.terminate() == 0, newcomer.log
        await self._wait_for_members(1)

    async def freeze(self) -> None:
        """The frozen worker wakes with output in hand for partitions that have moved on."""
        newcomer = await self._start_worker()
        await self._wait_for_members(2)
        await self._freeze_in_mid_batch(newcomer)
        await self._wait_for_members(1)
        await self.flow()
        psutil.Process(newcomer.child.pid).resume()
        await self._wait_for_members(2)
        assert await newcomer.terminate() == 0, newcomer.log

    async def feed(self, name: str, numbers: range, done: asyncio.Event) -> None:
        self._shares[name] = numbers
        step = max(1, round(len(numbers) * _TICK_SECONDS / _FEEDING_SECONDS))
        async with self.rig.producer() as producer:
            receipts = []
            for number in numbers:
                key, value = comment(number, f"message {number}")
                receipts.append(await producer.send(self.rig.input, value, key))
                if number % step == 0 and not done.is_set():
                    await asyncio.sleep(_TICK_SECONDS)
            await asyncio.gather(*receipts)
        await done.wait()
        await self.rig.drained()

    async def count_deliveries(self) -> dict[str, DeliveryReport]:
        seen: Counter[int] = Counter()
        first_seen = defaultdict(list)
        for record in await self.rig.read(self.rig.output):
            number = int(json.loads(record.value)["id"])
            if number not in seen:
                first_seen[record.partition].append(number)
            seen[number] += 1
        early = {a for numbers in first_seen.values() for a, b in pairwise(numbers) if a > b}
        return {
            name: DeliveryReport(
                sent=len(numbers),
                lost=sum(number not in seen for number in numbers),
                repeated=sum(max(seen[number] - 1, 0) for number in numbers),
                out_of_order=len(early.intersection(numbers)),
            )
            for name, numbers in self._shares.items()
        }

    async def _start_worker(self) -> Server:
        return await self.rig.serve(**self._settings).ready()

    async def _wait_for_members(self, count: int) -> None:
        async def check() -> bool:
            return len(await self.rig.member_ids()) == count

        await eventually(check)

    async def _wait_for_progress(self, worker: Server) -> None:
        """Wait until the worker finishes a message, or until none is left for it to finish."""
        before = worker.metric("kafka_records_total")

        async def check() -> bool:
            now = worker.metric("kafka_records_total")
            return now > before or await self._all_done()

        await eventually(check)

    async def _all_done(self) -> bool:
        return await self.rig.committed() == sum(map(len, self._shares.values()))

    async def _freeze_in_mid_batch(self, worker: Server) -> None:
        """Stop it at a moment when it has written output whose offsets are not committed."""
        while True:
            await self._wait_for_progress(worker)
            psutil.Process(worker.child.pid).suspend()
            if await self._has_uncommitted_output() or await self._all_done():
                return
            psutil.Process(worker.child.pid).resume()

    async def _has_uncommitted_output(self) -> bool:
        if not self.exactly_once:
            distinct = {record.key for record in await self.rig.read(self.rig.output)}
            return len(distinct) > await self.rig.committed()
        written = await self.rig.ends(self.rig.output)
        # Any transaction that was about to end has ended by now.
        await asyncio.sleep(0.2)
        stable = await self.rig.ends(self.rig.output, "read_committed")
        return any(stable[partition] < end for partition, end in written.items())


async def run_chaos(
    broker: Broker, messages: int, **settings: object
) -> dict[tuple[str, bool], DeliveryReport]:
    """The report on each disruption, without exactly-once and with it."""
    async with Rig(broker.address) as plain, Rig(broker.address) as transactional:
        groups = [WorkerGroup(plain, False, settings), WorkerGroup(transactional, True, settings)]

        def in_each(
            step: Callable[[WorkerGroup], Awaitable[None]],
        ) -> Callable[[], Awaitable[object]]:
            return lambda: asyncio.gather(*map(step, groups))

        async def restart_broker() -> None:
            await in_each(WorkerGroup.flow)()
            broker.kill()
            await asyncio.to_thread(broker.start)

        disruptions = {
            "SIGKILL in mid-batch": in_each(WorkerGroup.sigkill),
            "SIGTERM": in_each(WorkerGroup.sigterm),
            "A worker joins and leaves": in_each(WorkerGroup.join_and_leave),
            "A worker is frozen, dropped and resumed": in_each(WorkerGroup.freeze),
            "The broker is killed and restarted": restart_broker,
        }
        await in_each(WorkerGroup.start)()
        share = messages // len(disruptions)
        for index, (name, disrupt) in enumerate(disruptions.items()):
            numbers, done = range(index * share, (index + 1) * share), asyncio.Event()
            async with asyncio.TaskGroup() as tasks:
                for group in groups:
                    tasks.create_task(group.feed(name, numbers, done))
                await asyncio.sleep(0)
                await disrupt()
                done.set()
        return {
            (name, group.exactly_once): report
            for group in groups
            for name, report in (await group.count_deliveries()).items()
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=100_000)
    messages = parser.parse_args().messages
    with running_broker() as broker:
        # What is tried is the delivery, so one quick stage will do.
        reports = asyncio.run(run_chaos(broker, messages, pipeline__stages="route"))
    print("| Disruption | Exactly once | Sent | Lost | Repeated | Out of order |")
    print("|---|---|---|---|---|---|")
    for (name, exactly_once), report in reports.items():
        counts = " | ".join(f"{count:,}" for count in vars(report).values())
        print(f"| {name} | {'on' if exactly_once else 'off'} | {counts} |")
    sys.exit(
        any(v.lost or v.out_of_order or (once and v.repeated) for (_, once), v in reports.items())
    )


if __name__ == "__main__":
    main()
