"""Times the pipeline through each interface: the engine, library, CLI, HTTP, Kafka and chat.

    python -m ops.benchmarks.interfaces FILE [--count N] [--interfaces engine cli ...]

FILE has one message a line. Each interface starts afresh, and sees no message twice. Each stage
is then timed alone, through the engine. The output is the tables of docs/benchmarks.md.
"""

import argparse
import asyncio
import json
import os
import subprocess
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import (
    AbstractAsyncContextManager,
    ExitStack,
    asynccontextmanager,
    closing,
    suppress,
)
from functools import partial
from itertools import count, cycle, islice
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

import aiohttp
import psutil

from nivaradi.bot import Pipeline
from nivaradi.bot.engine import Engine
from nivaradi.bot.files import read_lines
from nivaradi.bot.settings import EngineSettings, PipelineSettings, Settings
from nivaradi.processors import Message, Options
from ops.benchmarks.chat import bot_on
from ops.kafka.broker import FULL_JVM, running_broker
from ops.kafka.rig import Rig, comment, eventually
from tests.chat.stand_ins import PRIVATE, Telegram
from tests.support import NIVARADI, environment, forget_settings
from tests.support.server import Server

SHORT, LONG, MANY = 200, 4_000, 10_000
HTTP_BATCH, KAFKA_BATCH = 500, 200
# Fewer at once than the bot queues, and enough to keep every worker busy.
CHAT_IN_FLIGHT = 500
FIRST = "Mama heta call ekak dennam. She go to the libary evry day."
TITLES = {
    "engine": "Engine",
    "one_core": "Engine on one core",
    "library": "Library",
    "cli": "CLI",
    "http": "HTTP",
    "kafka": "Kafka",
    "chat": "Telegram",
}

Send = Callable[[list[str]], Awaitable[object]]
"""Returns once every text has been answered."""
Interface = Callable[[str], AbstractAsyncContextManager[Send]]
"""Opens with these stages, which have commas between them."""
Loads = dict[str, list[str]]


def settings_for(stages: str) -> Settings:
    return Settings(pipeline=PipelineSettings(stages=stages), engine=EngineSettings())


@asynccontextmanager
async def engine(stages: str) -> AsyncIterator[Send]:
    settings = settings_for(stages)
    options = settings.options()

    async def send(texts: list[str]) -> None:
        await (await running.submit_bulk([Message(t, None, options) for t in texts], "benchmark"))

    async with Engine(settings) as running:
        await running.warm_up()
        yield send


@asynccontextmanager
async def one_core(stages: str) -> AsyncIterator[Send]:
    me = psutil.Process()
    cores = me.cpu_affinity()
    me.cpu_affinity(cores[:1])
    async with engine(stages) as send:
        yield send
    me.cpu_affinity(cores)


@asynccontextmanager
async def library(stages: str) -> AsyncIterator[Send]:
    with closing(Pipeline(settings_for(stages))) as pipeline:
        await asyncio.to_thread(pipeline.start_workers)
        yield partial(asyncio.to_thread, pipeline.process_many)


@asynccontextmanager
async def cli(stages: str) -> AsyncIterator[Send]:
    process = await asyncio.create_subprocess_exec(
        *(*NIVARADI, "fix", "--config", os.devnull),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=environment(pipeline__stages=stages),
    )

    async def send(texts: list[str]) -> None:
        process.stdin.write("".join(f"{text}\n" for text in texts).encode())
        unanswered = len(texts)
        while unanswered:
            output = await process.stdout.read(2**16)
            assert output, "the CLI has died"
            unanswered -= output.count(b"\n")

    yield send
    process.stdin.close()
    await process.wait()


@asynccontextmanager
async def http(stages: str) -> AsyncIterator[Send]:
    clients = asyncio.Semaphore(4)

    async def post(texts: list[str]) -> None:
        url = f"{server.url}/v1/process"
        async with clients, session.post(url, json={"texts": texts}) as response:
            await response.read()

    async def send(texts: list[str]) -> None:
        starts = range(0, len(texts), HTTP_BATCH)
        await asyncio.gather(*(post(texts[at : at + HTTP_BATCH]) for at in starts))

    dumps = partial(json.dumps, ensure_ascii=False)
    with Server(pipeline__stages=stages) as server:
        await server.ready()
        async with aiohttp.ClientSession(raise_for_status=True, json_serialize=dumps) as session:
            yield send
        await server.terminate()


@asynccontextmanager
async def kafka(address: str, stages: str) -> AsyncIterator[Send]:
    numbers, partitions = count(), cycle(range(4))

    async def send(texts: list[str]) -> None:
        # In whole batches, since this client takes its time from the same cores.
        for at in range(0, len(texts), KAFKA_BATCH):
            batch = producer.create_batch()
            for text in texts[at : at + KAFKA_BATCH]:
                key, value = comment(next(numbers), text)
                assert batch.append(key=key, value=value, timestamp=None)
            await producer.send_batch(batch, rig.input, partition=next(partitions))
        unanswered = len(texts)
        while unanswered:
            unanswered -= sum(map(len, (await consumer.getmany(timeout_ms=1000)).values()))

    async with Rig(address) as rig:
        await rig.create(rig.input)
        await rig.serve(pipeline__stages=stages).ready()
        await eventually(lambda: rig.partitions(rig.output))
        async with (
            rig.producer(max_batch_size=10**6) as producer,
            rig.reader(rig.output) as consumer,
        ):
            yield send


@asynccontextmanager
async def chat(stages: str) -> AsyncIterator[Send]:
    # Each message comes from a new person, so that no one's rate limit is what gets measured.
    people = count(1_000_000)

    async def send(texts: list[str]) -> None:
        answered: set[int] = set()
        telegram.sent.clear()

        def at_most(waiting: int, asked: int) -> bool:
            # A long reply comes in several pieces.
            answered.update(sent.viewer for sent in telegram.sent)
            telegram.sent.clear()
            telegram.requests.clear()
            return asked - len(answered) <= waiting

        for asked, text in enumerate(texts):
            await telegram.until(partial(at_most, CHAT_IN_FLIGHT, asked))
            await telegram.say(next(people), text, PRIVATE)
        await telegram.until(partial(at_most, 0, len(texts)), seconds=600)

    async with Telegram() as telegram, bot_on(telegram, pipeline__stages=stages):
        yield send


def make_loads(path: Path, many: int) -> Loads:
    """With `many` short messages, and a long one for every 200 of them."""
    lines = dict.fromkeys(line.strip() for line in read_lines(path))
    fresh = (line for line in lines if 0 < len(line) <= SHORT and not line.startswith("/"))
    loads = {f"{size:,} short": list(islice(fresh, size)) for size in (1, 100, many)}
    longs = max(many // 200, 1)
    return loads | {f"{longs} long": [long_message(fresh) for _ in range(longs)]}


def long_message(lines: Iterator[str]) -> str:
    text = ""
    while len(text) < LONG:
        text += f"{next(lines).rstrip('.')}. "
    return text[:LONG]


def memory(with_client: bool) -> int:
    """By proportional set size, which counts the pages that processes share only once."""
    me, total = psutil.Process(), 0
    for process in [*me.children(recursive=True), *([me] if with_client else [])]:
        with suppress(psutil.Error):
            total += process.memory_full_info().pss if process.name() != "java" else 0
    return total


class Timings(NamedTuple):
    start_up: float
    seconds: list[float]
    peak_bytes: int


async def measure(name: str, interface: Interface, stages: str, loads: Loads) -> Timings:
    in_client = name in ("engine", "one_core", "library")
    samples = [memory(in_client)]

    async def watch_memory() -> None:
        while True:
            await asyncio.sleep(1)
            samples.append(memory(in_client))

    seconds = []
    started = perf_counter()
    async with interface(stages) as send:
        await send([FIRST])
        start_up = perf_counter() - started
        for texts in loads.values():
            watching = asyncio.create_task(watch_memory())
            started = perf_counter()
            await send(texts)
            seconds.append(perf_counter() - started)
            watching.cancel()
            samples.append(memory(in_client))
    return Timings(start_up, seconds, max(samples) - samples[0])


def print_header(first: str, loads: Loads) -> None:
    header = [first, "Start-up", *loads, "Peak memory"]
    print(f"\n| {' | '.join(header)} |\n{'|---' * len(header)}|")


def print_row(title: str, timings: Timings, baseline: Timings | None, loads: Loads) -> None:
    print(f"| {' | '.join([title, *describe(timings, baseline, loads)])} |", flush=True)


def describe(measured: Timings, baseline: Timings | None, loads: Loads) -> Iterator[str]:
    """The two small loads as times, and the two large ones as rates beside the engine's."""
    yield f"{measured.start_up:.1f} s"
    for at, (texts, seconds) in enumerate(zip(loads.values(), measured.seconds, strict=True)):
        share = f" ({baseline.seconds[at] / seconds:.0%})" if baseline else ""
        yield f"{1000 * seconds:,.1f} ms" if at < 2 else f"{len(texts) / seconds:,.0f}/s{share}"
    yield f"{measured.peak_bytes / 1e6:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--interfaces", nargs="+", choices=TITLES, default=list(TITLES))
    parser.add_argument("--stages", nargs="*", choices=Options().stages, default=Options().stages)
    parser.add_argument("--count", type=int, default=MANY, metavar="N", help="short messages")
    arguments = parser.parse_args()
    forget_settings()
    with ExitStack() as stack:
        interfaces = {
            interface.__name__: interface
            for interface in (engine, one_core, library, cli, http, chat)
        }
        if "kafka" in arguments.interfaces:
            broker = stack.enter_context(running_broker(jvm=FULL_JVM))
            interfaces["kafka"] = partial(kafka, broker.address)
        interfaces = {name: interfaces[name] for name in TITLES if name in arguments.interfaces}
        loads = make_loads(arguments.file, arguments.count)
        print_header("Interface", loads)
        baseline = None
        for name, interface in interfaces.items():
            timings = asyncio.run(measure(name, interface, ",".join(Options().stages), loads))
            print_row(TITLES[name], timings, baseline, loads)
            baseline = timings if name == "engine" else baseline
    print_header("Stage", loads)
    for stage in arguments.stages:
        print_row(f"`{stage}`", asyncio.run(measure("engine", engine, stage, loads)), None, loads)


if __name__ == "__main__":
    main()
