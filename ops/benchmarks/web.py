"""Times `nivaradi serve` over HTTP, and reads off its cost in CPU and memory.

    python -m ops.benchmarks.web FILE [--peer]

FILE has one message a line, and none is sent twice. `--peer` also times the same pipeline behind
FastAPI, which needs `pip install fastapi 'uvicorn[standard]'`.
"""

import argparse
import asyncio
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from math import ceil
from pathlib import Path
from statistics import median, quantiles
from time import perf_counter
from urllib.request import urlopen

import aiohttp
import psutil

from nivaradi.bot.files import read_lines
from tests.support import free_port, wait_until
from tests.web.server import serving

WORKERS = os.cpu_count() or 1
CLIENTS, BATCH = 32, 500
GOAL, BUSY_SHARE = 10_000, 0.7


class Load:
    def __init__(self, url: str, texts: list[str], count: int) -> None:
        self._url = f"{url}/v1/process"
        self._texts = iter(texts)
        self._count = count

    async def report(self, server: psutil.Process) -> None:
        async with aiohttp.ClientSession(raise_for_status=True) as self._session:
            await self._rate(self._singles(self._count // 4), CLIENTS)
            print(f"  one client: {_spread(await self._waits())}")
            rate = await self._rate(self._singles(self._count), CLIENTS)
            print(f"  {CLIENTS} clients: {rate:,.0f} messages a second")

            batches, before = self._batches(), _cpu_seconds(server)
            rate = await self._rate(batches, 2 * WORKERS)
            per_core = len(batches) * BATCH / (_cpu_seconds(server) - before)
            print(f"  batches of {BATCH}: {rate:,.0f} a second, {per_core:,.0f} a CPU second")
            print(f"  cores for {GOAL:,} a second: {ceil(GOAL / per_core / BUSY_SHARE)}")

            bulk = asyncio.create_task(self._rate(self._batches(), 2 * WORKERS))
            print(f"  one client beside batches: {_spread(await self._waits(until=bulk))}")
            await bulk

    def _take(self, count: int) -> list[str]:
        if len(texts := list(islice(self._texts, count))) < count:
            sys.exit("The file has too few distinct lines for this --count.")
        return texts

    def _singles(self, count: int) -> list[dict]:
        return [{"text": text} for text in self._take(count)]

    def _batches(self) -> list[dict]:
        return [{"texts": self._take(BATCH)} for _ in range(2 * self._count // BATCH)]

    async def _send(self, body: dict) -> None:
        async with self._session.post(self._url, json=body) as response:
            await response.read()

    async def _rate(self, bodies: list[dict], clients: int) -> float:
        unsent = iter(bodies)

        async def client() -> None:
            for body in unsent:
                await self._send(body)

        started = perf_counter()
        await asyncio.gather(*(client() for _ in range(clients)))
        return sum(len(body.get("texts", [None])) for body in bodies) / (perf_counter() - started)

    async def _waits(self, until: asyncio.Task | None = None) -> list[float]:
        waits = []
        for body in self._singles(self._count // 4):
            if until and until.done() and len(waits) > 1:
                break
            started = perf_counter()
            await self._send(body)
            waits.append(1000 * (perf_counter() - started))
        return waits


def _spread(waits: list[float]) -> str:
    slowest = quantiles(waits, n=100, method="inclusive")[-1]
    return f"median {median(waits):.1f} ms, 99th percentile {slowest:.1f} ms, of {len(waits)}"


def _cpu_seconds(server: psutil.Process) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in _family(server))


def _family(server: psutil.Process) -> list[psutil.Process]:
    return [server, *server.children(recursive=True)]


def _report_memory(server: psutil.Process) -> None:
    main, *workers = (process.memory_full_info() for process in _family(server))
    own, shared = max(w.uss for w in workers), max(w.rss - w.uss for w in workers)
    print(
        f"  memory: main process {main.rss / 1e6:.0f} MB, each worker {own / 1e6:.0f} MB, "
        f"shared by workers {shared / 1e6:.0f} MB"
    )


@contextmanager
def _fastapi() -> Iterator[tuple[str, int]]:
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    options = f"--port {port} --workers {WORKERS} --log-level error".split()
    command = [sys.executable, "-m", "uvicorn", "ops.benchmarks.web_peer:app", *options]
    pids = set()

    def all_answer() -> bool:
        with suppress(OSError), urlopen(f"{url}/pid") as response:
            pids.add(response.read())
        return len(pids) == WORKERS

    with subprocess.Popen(command, env=os.environ | {"OMP_NUM_THREADS": "1"}) as child:
        try:
            wait_until(all_answer)
            yield url, child.pid
        finally:
            child.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--count", type=int, default=4_000, help="sets the length of each round")
    parser.add_argument("--peer", action="store_true")
    arguments = parser.parse_args()
    texts = list(dict.fromkeys(read_lines(arguments.file)))

    started = perf_counter()
    with serving(engine__workers=WORKERS) as server:
        print(f"Nivaradi, {WORKERS} workers, ready in {perf_counter() - started:.1f} s")
        process = psutil.Process(server.child.pid)
        asyncio.run(Load(server.url, texts, arguments.count).report(process))
        _report_memory(process)
    if arguments.peer:
        with _fastapi() as (url, pid):
            print(f"FastAPI, {WORKERS} workers")
            asyncio.run(Load(url, texts, arguments.count).report(psutil.Process(pid)))


if __name__ == "__main__":
    main()
