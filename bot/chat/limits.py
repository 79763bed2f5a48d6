"""What keeps memory and work bounded, however much arrives."""

import asyncio
import logging
from collections import Counter, OrderedDict, deque
from collections.abc import Awaitable, Callable, Hashable
from time import monotonic
from typing import Generic, TypeVar

from nivaradi.bot.chat.platform import RefusedError
from nivaradi.bot.engine import OverloadedError

log = logging.getLogger(__name__)

V = TypeVar("V")
Job = Callable[[], Awaitable[object]]

_JOBS_PER_LANE, _JOBS_PER_CHAT, _JOBS_IN_ALL = 200, 1_000, 10_000


class Expiring(Generic[V]):
    """A mapping that forgets an entry `seconds` after it was set, or sooner when it is full."""

    def __init__(self, seconds: float, size: int = 50_000) -> None:
        self._seconds = seconds
        self._size = size
        self._entries: OrderedDict[Hashable, tuple[float, V]] = OrderedDict()

    def get(self, key: Hashable) -> V | None:
        self.sweep()
        return entry[1] if (entry := self._entries.get(key)) else None

    def set(self, key: Hashable, value: V) -> V:
        self._entries[key] = monotonic() + self._seconds, value
        self._entries.move_to_end(key)
        self.sweep()
        return value

    def discard(self, key: Hashable) -> None:
        self._entries.pop(key, None)

    def discard_where(self, unwanted: Callable[[V], bool]) -> None:
        for key in [key for key, (_, value) in self._entries.items() if unwanted(value)]:
            del self._entries[key]

    def sweep(self) -> None:
        entries, now = self._entries, monotonic()
        while entries and (len(entries) > self._size or next(iter(entries.values()))[0] <= now):
            entries.popitem(last=False)


class Rate:
    """At most `count` in any `seconds`, for each key. A token bucket would allow twice that."""

    def __init__(self, count: int, seconds: float = 60) -> None:
        self._count = count
        self._seconds = seconds
        self._times: Expiring[deque[float]] = Expiring(seconds)

    def allows(self, key: Hashable = None) -> bool:
        """Take a turn, if one is free."""
        return self._take(key) == 0

    async def wait(self, key: Hashable = None) -> None:
        while delay := self._take(key):  # noqa: ASYNC110 (only time frees a turn)
            await asyncio.sleep(delay)

    def _take(self, key: Hashable) -> float:
        times, now = self._times.get(key) or deque(maxlen=self._count), monotonic()
        if len(times) == self._count and (delay := times[0] + self._seconds - now) > 0:
            return delay
        times.append(now)
        self._times.set(key, times)
        return 0


class Lanes:
    """Runs the jobs of one lane in order, and lanes side by side, so a slow one holds up none."""

    def __init__(self, on_lost: Callable[[str], None]) -> None:
        self.pending = 0
        self._on_lost = on_lost
        self._lanes: dict[tuple[int, Hashable], deque[Job]] = {}
        self._per_chat: Counter[int] = Counter()
        self._tasks: set[asyncio.Task[None]] = set()

    def submit(self, chat: int, lane: Hashable, job: Job) -> None:
        jobs = self._lanes.get((chat, lane), deque())
        if (
            len(jobs) >= _JOBS_PER_LANE
            or self._per_chat[chat] >= _JOBS_PER_CHAT
            or self.pending >= _JOBS_IN_ALL
        ):
            self._on_lost("full")
            return
        self.pending += 1
        self._per_chat[chat] += 1
        jobs.append(job)
        if len(jobs) == 1:
            self._lanes[chat, lane] = jobs
            task = asyncio.create_task(self._run(chat, lane, jobs))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)

    async def drain(self) -> None:
        while self._tasks:
            await asyncio.wait(self._tasks)

    async def cancel(self) -> None:
        for task in self._tasks:
            task.cancel()
        await self.drain()

    async def _run(self, chat: int, lane: Hashable, jobs: deque[Job]) -> None:
        while jobs:
            try:
                await jobs[0]()
            except RefusedError as error:
                self._on_lost("refused")
                log.info("The platform refused a request", extra={"why": error.why})
            except OverloadedError:
                self._on_lost("overloaded")
            except Exception:
                self._on_lost("failed")
                log.exception("A chat event could not be handled")
            jobs.popleft()
            self.pending -= 1
            self._per_chat[chat] -= 1
        del self._lanes[chat, lane]
        if not self._per_chat[chat]:
            del self._per_chat[chat]
