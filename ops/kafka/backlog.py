"""Shows the memory of `nivaradi serve` while it works through a backlog.

    python -m ops.kafka.backlog FILE --records 1000000

FILE has one message a line, and is read again as often as it takes.
"""

import argparse
import asyncio
from itertools import cycle, islice
from pathlib import Path

import psutil

from nivaradi.bot.files import read_lines
from ops.kafka.broker import running_broker
from ops.kafka.rig import Rig
from ops.kafka.timing import load_backlog, watch_output

_READINGS = 10


async def report(address: str, texts: list[str], records: int, stages: str) -> None:
    async with Rig(address) as rig:
        await load_backlog(rig, islice(cycle(texts), records))
        server = psutil.Process(rig.serve(pipeline__stages=stages).child.pid)
        print("| Finished | Connector's peak, MB | Largest worker's peak, MB |\n|---|---|---|")
        due, own, workers = records // _READINGS, 0, 0
        async for written in watch_output(rig, records, every=0.5):
            own = max(own, server.memory_info().rss)
            workers = max(workers, *(p.memory_info().rss for p in server.children(recursive=True)))
            if written >= due:
                print(f"| {written:,} | {own / 1e6:.0f} | {workers / 1e6:.0f} |", flush=True)
                due, own, workers = due + records // _READINGS, 0, 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--records", type=int, default=1_000_000)
    parser.add_argument("--stages", default="", help="With commas. Without it, all of them.")
    arguments = parser.parse_args()
    texts = list(read_lines(arguments.file))
    with running_broker() as broker:
        asyncio.run(report(broker.address, texts, arguments.records, arguments.stages))


if __name__ == "__main__":
    main()
