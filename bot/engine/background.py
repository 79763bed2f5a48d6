"""The engine for callers that are not async: it runs on a thread of its own."""

import asyncio
import os
import queue
import threading
from collections.abc import Coroutine, Iterable, Iterator, Sequence
from concurrent.futures import Future
from typing import Any, TypeVar

from nivaradi.bot.engine.engine import Engine
from nivaradi.bot.settings import Settings
from nivaradi.processors import Message, Result

_BATCHES_AHEAD_PER_WORKER = 4

T = TypeVar("T")


class BackgroundEngine:
    """Its workers load the stages of the settings, and stay until it is closed."""

    def __init__(self, settings: Settings) -> None:
        self._engine = Engine(settings)
        self._runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        self._loop = self._runner.get_loop()
        self._closing = asyncio.Event()
        self._pid: int | None = os.getpid()
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    @property
    def is_running(self) -> bool:
        """False once closed, and in a fork of the caller, which has not got the thread."""
        return self._pid == os.getpid()

    def close(self) -> None:
        if self.is_running:
            self._pid = None
            self._loop.call_soon_threadsafe(self._closing.set)
            # The garbage collector may call this on any thread.
            if threading.current_thread() is not self._thread:
                self._thread.join()

    def warm_up(self) -> None:
        self._call(self._engine.warm_up()).result()

    def process(self, messages: Sequence[Message]) -> list[Result]:
        results = self._call(self._process(messages))
        try:
            return results.result()
        finally:
            # After Ctrl-C the workers must not go on with the rest.
            results.cancel()

    def stream(
        self, batches: Iterable[tuple[T, Sequence[Message]]]
    ) -> Iterator[tuple[T, list[Result]]]:
        """Yield each batch's results as soon as they are ready, with whatever came beside it.

        Batches are drawn on a thread of their own, so one that is slow to come, such as the next
        typed line, holds back no result.
        """
        ahead: queue.Queue[tuple[T, Future[list[Result]]] | Exception | None] = queue.Queue(
            _BATCHES_AHEAD_PER_WORKER * self._engine.settings.engine.workers
        )
        ended = threading.Event()

        def feed() -> None:
            try:
                for beside, messages in batches:
                    if ended.is_set():
                        return
                    ahead.put((beside, self._call(self._process(messages))))
            except Exception as error:
                ahead.put(error)
            else:
                ahead.put(None)

        threading.Thread(target=feed, daemon=True).start()
        try:
            while (item := ahead.get()) is not None:
                if isinstance(item, Exception):
                    raise item
                yield item[0], item[1].result()
        finally:
            ended.set()

    def _serve(self) -> None:
        with self._runner:
            self._runner.run(self._closing.wait())
            self._runner.run(self._engine.close())

    async def _process(self, messages: Sequence[Message]) -> list[Result]:
        return await (await self._engine.submit_bulk(messages, "local"))

    def _call(self, coroutine: Coroutine[Any, Any, T]) -> Future[T]:
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop)
