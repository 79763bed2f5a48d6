"""Times `nivaradi serve` behind the stand-in Telegram and Discord servers, on loopback.

    python -m ops.benchmarks.chat FILE
    python -m ops.benchmarks.chat FILE --backlog BULK

FILE and BULK have one message a line. With BULK, Kafka works that file off meanwhile.
"""

import argparse
import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from itertools import count, cycle, islice
from pathlib import Path
from statistics import quantiles
from tempfile import TemporaryDirectory
from time import perf_counter

from nivaradi.bot.files import read_lines
from ops.kafka.broker import running_broker
from ops.kafka.rig import Rig, eventually
from ops.kafka.timing import load_backlog
from tests.chat.stand_ins import BOT, GROUP, PRIVATE, STAND_INS, Where
from tests.chat.stand_ins.base import StandIn
from tests.support.server import Server

SHORT, WARM_UP, MESSAGES, BACKLOG = 100, 20, 300, 300_000

# Each message comes from a new person, so that no one's rate limit is what gets measured.
_people = count(1_000_000)


@asynccontextmanager
async def bot_on(*servers: StandIn, **settings: object) -> AsyncIterator[Server]:
    """`nivaradi serve`, ready, with Telegram's own cap of 30 messages a second lifted."""
    with TemporaryDirectory() as folder:
        settings |= {"chat__database": f"{folder}/chat.db", "telegram__messages_per_second": 10**6}
        for server in servers:
            settings |= server.settings
        with Server(**settings) as process:
            yield await process.ready()


async def time_replies(server: StandIn, texts: Sequence[str], in_group: bool) -> list[float]:
    """Milliseconds from the server's having a message to its having the reply, one at a time."""
    waits = []
    for number, text in enumerate(texts):
        before, start = len(server.sent), perf_counter()
        if not in_group:
            await server.say(next(_people), text, PRIVATE)
        elif server.name == "discord":
            await server.say(next(_people), f"/fix {text}", GROUP)
        else:
            await server.say(next(_people), f"{server.mention(BOT)} {text}", Where(1 + number))
        await server.until(lambda before=before: len(server.sent) > before)
        waits.append(1000 * (server.sent[before].time - start))
        # People do not write in step with the engine's batches.
        await asyncio.sleep(number % 7 / 500)
    return waits[WARM_UP:]


async def report_latency(texts: list[str], messages: int, **settings: object) -> None:
    fresh = iter(texts)
    async with (
        STAND_INS["telegram"]() as telegram,
        STAND_INS["discord"]() as discord,
        bot_on(telegram, discord, **settings) as process,
    ):
        if settings:
            await eventually(lambda: asyncio.to_thread(process.metric, "kafka_records_total"))
        for server in (telegram, discord):
            for in_group in (False, True):
                batch = list(islice(fresh, WARM_UP + messages))
                cuts = quantiles(await time_replies(server, batch, in_group), n=100)
                name = f"{server.name}, {'group' if in_group else 'private'}"
                print(f"{name:<18} median {cuts[49]:5.1f} ms, 95th percentile {cuts[94]:5.1f} ms")
        if settings:
            lag = process.metric("kafka_lag")
            print(f"{lag:,.0f} records were still waiting" if lag else "The backlog ran out early")


async def report_under_backlog(texts: list[str], messages: int, bulk: Path, address: str) -> None:
    async with Rig(address) as rig:
        await load_backlog(rig, islice(cycle(read_lines(bulk)), BACKLOG))
        await report_latency(texts, messages, **rig.settings)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--backlog", type=Path, metavar="BULK")
    parser.add_argument("--messages", type=int, default=MESSAGES, help="For each of four cases.")
    arguments = parser.parse_args()
    lines = dict.fromkeys(line.strip() for line in read_lines(arguments.file))
    texts = [line for line in lines if 0 < len(line) <= SHORT and not line.startswith("/")]
    if len(texts) < (needed := 4 * (WARM_UP + arguments.messages)):
        parser.error(f"{arguments.file} needs {needed} different lines of up to {SHORT} characters")
    if not arguments.backlog:
        asyncio.run(report_latency(texts, arguments.messages))
        return
    with running_broker() as broker:
        asyncio.run(
            report_under_backlog(texts, arguments.messages, arguments.backlog, broker.address)
        )


if __name__ == "__main__":
    main()
