"""Bounded job queues, one for each chat and key, so that a slow one holds up no other."""

import asyncio
import logging
from collections import Counter, deque
from collections.abc import Awaitable, Callable, Hashable

from nivaradi.bot.chat.platform import RefusedError
from nivaradi.bot.chat.store.database import StorageError
from nivaradi.bot.engine import OverloadedError

log = logging.getLogger(__name__)

_Job = Callable[[], Awaitable[object]]

_JOBS_PER_QUEUE, _JOBS_PER_CHAT, _JOBS_IN_ALL = 200, 1_000, 10_000


class JobQueues:
    """Runs the jobs of one queue in order, and the queues concurrently."""

    def __init__(self, on_dropped: Callable[[str], None]) -> None:
        self.pending = 0
        self._on_dropped = on_dropped
        self._queues: dict[tuple[int, Hashable], deque[_Job]] = {}
        self._per_chat: Counter[int] = Counter()
        self._tasks: set[asyncio.Task[None]] = set()

    def submit(self, chat: int, key: Hashable, job: _Job) -> None:
        jobs = self._queues.get((chat, key), deque())
        if (
            len(jobs) >= _JOBS_PER_QUEUE
            or self._per_chat[chat] >= _JOBS_PER_CHAT
            or self.pending >= _JOBS_IN_ALL
        ):
            self._on_dropped("full")
            return
        self.pending += 1
        self._per_chat[chat] += 1
        jobs.append(job)
        if len(jobs) == 1:
            self._queues[chat, key] = jobs
            task = asyncio.create_task(self._run(chat, key, jobs))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)

    async def drain(self) -> None:
        while self._tasks:
            await asyncio.wait(self._tasks)

    async def cancel(self) -> None:
        for task in self._tasks:
            task.cancel()
        await self.drain()

    async def _run(self, chat: int, key: Hashable, jobs: deque[_Job]) -> None:
        while jobs:
            try:
                await jobs[0]()
            except RefusedError as error:
                self._on_dropped("refused")
                log.info("The platform refused a request", extra={"why": error.reason})
            except OverloadedError:
                self._on_dropped("overloaded")
            except StorageError:
                self._on_dropped("database")
            except Exception:
                self._on_dropped("failed")
                log.exception("A chat event could not be handled")
            jobs.popleft()
            self.pending -= 1
            self._per_chat[chat] -= 1
        del self._queues[chat, key]
        if not self._per_chat[chat]:
            del self._per_chat[chat]
