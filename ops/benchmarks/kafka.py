"""Times `nivaradi serve` on a real broker that shares the machine with it.

    python -m ops.benchmarks.kafka peers FILE --python PYTHON
    python -m ops.benchmarks.kafka models FILE
    python -m ops.benchmarks.kafka latency FILE

FILE has one message a line. PYTHON has `pip install 'faststream[kafka]' quixstreams`.
"""

import argparse
import asyncio
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from itertools import cycle, islice
from pathlib import Path
from statistics import median, quantiles
from time import perf_counter

import psutil

from nivaradi.bot.files import read_lines
from ops.kafka.broker import FULL_JVM, Broker, running_broker
from ops.kafka.rig import Rig, comment
from ops.kafka.timing import load_backlog, time_output, watch_output
from tests.support import NIVARADI

PEER = Path(__file__).with_name("kafka_peer.py")
CONTENDERS = (
    "nivaradi at-least-once",
    "faststream batched",
    "faststream singly",
    "quix at-least-once",
    "nivaradi exactly-once",
    "quix exactly-once",
)
NO_OP_MESSAGES, TURN_SECONDS = 400_000, 4
LIGHT_LOAD, LIGHT_MESSAGES, WARM_UP_MESSAGES = 50, 1_200, 100
LATENCY_CASES: dict[str, dict[str, object]] = {
    "no stages": {"pipeline__stages": "[]"},
    "no stages, exactly once": {"pipeline__stages": "[]", "kafka__exactly_once": True},
    "shipped models": {},
}


async def compare_peers(broker: Broker, texts: list[str], python: str, rounds: int) -> None:
    """Each contender reads the same backlog in a group of its own, with no work to do on it."""
    rates = defaultdict(list)
    async with Rig(broker.address) as source:
        await load_backlog(source, islice(cycle(texts), NO_OP_MESSAGES))
        for name in CONTENDERS * rounds:
            async with Rig(broker.address, kafka__topics=source.input) as rig:
                await rig.create(rig.output)
                process = _start(name, rig, source.input, python)
                try:
                    rates[name].append(await time_output(rig, NO_OP_MESSAGES, TURN_SECONDS))
                finally:
                    process.kill()
                    process.wait()
    for name, found in rates.items():
        each = ", ".join(f"{rate:,.0f}" for rate in found)
        print(f"{name:<24} {median(found):>8,.0f} a second ({each})")


def _start(name: str, rig: Rig, topic: str, python: str) -> subprocess.Popen[bytes]:
    if name.startswith("nivaradi"):
        return rig.serve(pipeline__stages="[]", kafka__exactly_once="exactly" in name).child
    command = [python, "-P", str(PEER), name, rig.address, rig.group, topic, rig.output]
    return subprocess.Popen(command)


async def compare_with_cli(broker: Broker, texts: list[str]) -> None:
    """Both are timed from their first output to their last, so neither pays for its start."""
    assert broker.process
    java, readings = psutil.Process(broker.process.pid), []
    async with Rig(broker.address) as rig:
        await load_backlog(rig, texts)
        rig.serve()
        async for written in watch_output(rig, len(texts), every=0.1):
            readings.append((perf_counter(), written, sum(java.cpu_times()[:2])))
    seconds, messages, busy = (b - a for a, b in zip(readings[0], readings[-1], strict=True))
    broker.kill()
    kafka, cli = messages / seconds, _time_cli(texts)
    share = busy / seconds / (os.cpu_count() or 1)
    print(f"CLI    {cli:,.0f} a second\nKafka  {kafka:,.0f} a second, {kafka / cli:.0%} of the CLI")
    print(f"The broker took {share:.0%} of the cores. Of the rest: {kafka / cli / (1 - share):.0%}")


def _time_cli(texts: list[str]) -> float:
    with tempfile.TemporaryFile() as file:
        file.write("".join(f"{text}\n" for text in texts).encode())
        file.seek(0)
        command = [*NIVARADI, "fix", "--config", os.devnull]
        with subprocess.Popen(command, stdin=file, stdout=subprocess.PIPE, bufsize=0) as cli:
            assert cli.stdout
            first, start = cli.stdout.read(2**20).count(b"\n"), perf_counter()
            while cli.stdout.read(2**20):
                end = perf_counter()
    return (len(texts) - first) / (end - start)


async def measure_latency(broker: Broker, texts: list[str], name: str) -> None:
    """From the call that produces a record until a consumer holds its result."""
    sent: dict[bytes, float] = {}
    waits = []

    async def produce(rig: Rig) -> None:
        async with rig.producer() as producer:
            for number, text in enumerate(texts):
                key, value = comment(number, text)
                sent[key] = perf_counter()
                await producer.send(rig.input, value, key)
                await asyncio.sleep(1 / LIGHT_LOAD)

    async with Rig(broker.address) as rig:
        await rig.create(rig.input)
        await rig.serve(**LATENCY_CASES[name]).ready()
        async with rig.reader(rig.output) as consumer, asyncio.TaskGroup() as tasks:
            tasks.create_task(produce(rig))
            for _ in texts:
                record = await consumer.getone()
                waits.append(1000 * (perf_counter() - sent[record.key]))
    cuts = quantiles(waits[WARM_UP_MESSAGES:], n=100)
    print(f"{name}: median {cuts[49]:.1f} ms, 99th percentile {cuts[98]:.1f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["peers", "models", "latency"])
    parser.add_argument("file", type=Path)
    parser.add_argument("--python", default=sys.executable, help="For the peers.")
    parser.add_argument("--rounds", type=int, default=3, help="For the peers.")
    parser.add_argument("--messages", type=int, default=30_000, help="For the models.")
    arguments = parser.parse_args()
    texts = list(dict.fromkeys(read_lines(arguments.file)))
    with running_broker(jvm=FULL_JVM) as broker:
        if arguments.what == "peers":
            asyncio.run(compare_peers(broker, texts, arguments.python, arguments.rounds))
        elif arguments.what == "models":
            asyncio.run(compare_with_cli(broker, texts[: arguments.messages]))
        else:
            light = texts[: WARM_UP_MESSAGES + LIGHT_MESSAGES]
            for name in LATENCY_CASES:
                asyncio.run(measure_latency(broker, light, name))


if __name__ == "__main__":
    main()
