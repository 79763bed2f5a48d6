"""Times each processor through each door: the engine, the library, the CLI, HTTP, Kafka and chat.

    python -m ops.benchmarks.doors FILE [--stages all translate ...] [--doors engine cli ...]

FILE has one message a line. Each door starts afresh for each processor, and sees no message twice.
"""

import argparse
import asyncio
import json
import os
import subprocess
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import ExitStack, asynccontextmanager, suppress
from functools import partial
from itertools import count, islice
from pathlib import Path
from time import perf_counter

import aiohttp
import psutil

from nivaradi.bot import Pipeline
from nivaradi.bot.config import load_settings
from nivaradi.bot.engine import Engine
from nivaradi.bot.files import read_lines
from nivaradi.processors import Message, Options
from ops.benchmarks.chat import IN_FLIGHT, bot_on
from ops.kafka.broker import FULL_JVM, running_broker
from ops.kafka.rig import Rig, Server, comment, eventually
from tests.chat.stand_ins import PRIVATE, STAND_INS
from tests.support import NIVARADI, free_port

SHORT, LONG = 200, 4_000
HTTP_BATCH = 500
FIRST = "Mama heta call ekak dennam. She go to the libary evry day."

Send = Callable[[list[str]], Awaitable[object]]
"""Returns once every text has been answered."""


@asynccontextmanager
async def engine() -> AsyncIterator[Send]:
    settings = load_settings()
    options = settings.options()

    async def send(texts: list[str]) -> None:
        await (await running.submit_bulk([Message(t, None, options) for t in texts], "benchmark"))

    async with Engine(settings) as running:
        await running.warm_up()
        yield send


@asynccontextmanager
async def library() -> AsyncIterator[Send]:
    yield partial(asyncio.to_thread, Pipeline().process_many)


@asynccontextmanager
async def cli() -> AsyncIterator[Send]:
    pipe = subprocess.PIPE
    process = await asyncio.create_subprocess_exec(*NIVARADI, "fix", stdin=pipe, stdout=pipe)

    async def send(texts: list[str]) -> None:
        process.stdin.write("".join(f"{text}\n" for text in texts).encode())
        for _ in texts:
            await process.stdout.readuntil()

    yield send
    process.stdin.close()
    await process.wait()


@asynccontextmanager
async def http() -> AsyncIterator[Send]:
    port, clients = free_port(), asyncio.Semaphore(4)

    async def post(texts: list[str]) -> None:
        url = f"http://127.0.0.1:{port}/v1/process"
        async with clients, session.post(url, json={"texts": texts}) as response:
            await response.read()

    async def send(texts: list[str]) -> None:
        starts = range(0, len(texts), HTTP_BATCH)
        await asyncio.gather(*(post(texts[at : at + HTTP_BATCH]) for at in starts))

    server = await Server(**variables(), web__port=port).ready()
    dumps = partial(json.dumps, ensure_ascii=False)
    async with aiohttp.ClientSession(raise_for_status=True, json_serialize=dumps) as session:
        yield send
    await server.terminate()


@asynccontextmanager
async def kafka(address: str) -> AsyncIterator[Send]:
    numbers = count()

    async def send(texts: list[str]) -> None:
        for text in texts:
            key, value = comment(next(numbers), text)
            await producer.send(rig.input, value, key)
        unanswered = len(texts)
        while unanswered:
            unanswered -= sum(map(len, (await consumer.getmany(timeout_ms=1000)).values()))

    async with Rig(address) as rig:
        await rig.create(rig.input)
        await rig.serve(**variables()).ready()
        await eventually(lambda: rig.partitions(rig.output))
        async with rig.producer() as producer, rig.reader(rig.output) as consumer:
            yield send


@asynccontextmanager
async def chat() -> AsyncIterator[Send]:
    # Each message comes from a new person, so that no one's rate limit is what gets measured.
    people = count(1_000_000)

    async def send(texts: list[str]) -> None:
        answered: set[int] = set()
        telegram.sent.clear()

        def at_most(waiting: int, asked: int) -> bool:
            # A long reply comes in several pieces.
            answered.update(sent.viewer for sent in telegram.sent)
            telegram.sent.clear()
            return asked - len(answered) <= waiting

        for asked, text in enumerate(texts):
            await telegram.until(partial(at_most, IN_FLIGHT, asked))
            await telegram.say(next(people), text, PRIVATE)
        await telegram.until(partial(at_most, 0, len(texts)), seconds=600)

    async with STAND_INS["telegram"]() as telegram, bot_on(telegram, **variables()):
        yield send


def variables() -> dict[str, str]:
    return {"pipeline__stages": os.environ["NIVARADI_PIPELINE__STAGES"]}


def make_loads(path: Path, many: int) -> dict[str, list[str]]:
    lines = dict.fromkeys(line.strip() for line in read_lines(path))
    fresh = (line for line in lines if 0 < len(line) <= SHORT and not line.startswith("/"))
    loads = {f"{size:,} short": list(islice(fresh, size)) for size in (1, 100, many)}
    loads[f"100 of {LONG:,}"] = [long_message(fresh) for _ in range(100)]
    return loads


def long_message(lines: Iterator[str]) -> str:
    text = ""
    while len(text) < LONG:
        text += f"{next(lines).rstrip('.')}. "
    return text[:LONG]


async def watch_memory(peak: list[int], in_this_process: bool) -> None:
    """By proportional set size, which counts the pages that processes share only once."""
    me = psutil.Process()
    before = me.memory_full_info().pss
    while True:
        with suppress(psutil.Error):
            ours = [child for child in me.children(recursive=True) if child.name() != "java"]
            total = sum(process.memory_full_info().pss for process in ours)
            peak.append(total + in_this_process * (me.memory_full_info().pss - before))
        await asyncio.sleep(0.5)


async def measure(name: str, door: Callable, loads: dict[str, list[str]]) -> list[str]:
    peak = [0]
    watching = asyncio.create_task(watch_memory(peak, name in ("engine", "library")))
    started = perf_counter()
    async with door() as send:
        await send([FIRST])
        cells = [f"{perf_counter() - started:.1f} s"]
        for texts in loads.values():
            started = perf_counter()
            await send(texts)
            seconds = perf_counter() - started
            few = sum(map(len, texts)) < 100 * SHORT
            cells.append(f"{1000 * seconds:,.1f} ms" if few else f"{len(texts) / seconds:,.0f}/s")
    watching.cancel()
    return [*cells, f"{max(peak) / 1e6:.0f} MB"]


def main() -> None:
    doors = {door.__name__: door for door in (engine, library, cli, http, kafka, chat)}
    stages = ["all", *Options().stages]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--stages", nargs="+", choices=stages, default=stages)
    parser.add_argument("--doors", nargs="+", choices=doors, default=list(doors))
    parser.add_argument("--many", type=int, default=20_000)
    arguments = parser.parse_args()
    loads = make_loads(arguments.file, arguments.many)

    header = ["Processor", "Door", "Start-up", *loads, "Peak memory"]
    print(f"| {' | '.join(header)} |\n{'|---' * len(header)}|")
    with ExitStack() as stack:
        if "kafka" in arguments.doors:
            broker = stack.enter_context(running_broker(jvm=FULL_JVM))
            doors["kafka"] = partial(kafka, broker.address)
        for stage in arguments.stages:
            chosen = Options().stages if stage == "all" else [stage]
            os.environ["NIVARADI_PIPELINE__STAGES"] = ",".join(chosen)
            for name in arguments.doors:
                cells = asyncio.run(measure(name, doors[name], loads))
                print(f"| {' | '.join([stage, name, *cells])} |", flush=True)


if __name__ == "__main__":
    main()
