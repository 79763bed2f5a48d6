"""The engine for callers that are not async: batches in, their results out, in order."""

import asyncio
import queue
import threading
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future
from typing import TypeVar

from nivaradi.bot.engine.engine import Engine
from nivaradi.bot.settings import Settings
from nivaradi.processors import Message, Result

_BATCHES_AHEAD_PER_WORKER = 4

T = TypeVar("T")


def stream(
    settings: Settings, batches: Iterable[tuple[T, Sequence[Message]]], source: str
) -> Iterator[tuple[T, list[Result]]]:
    """Yield each batch's results as soon as they are ready, with whatever came beside the batch.

    Batches are drawn on a thread of their own, so one that is slow to come, such as the next
    typed line, holds back no result. Close the iterator to stop the workers early.
    """
    engine = Engine(settings)
    loop = asyncio.new_event_loop()
    ahead: queue.Queue[tuple[T, Future[list[Result]]] | Exception | None] = queue.Queue(
        _BATCHES_AHEAD_PER_WORKER * settings.engine.workers
    )
    closed = threading.Event()

    async def process(messages: Sequence[Message]) -> list[Result]:
        return await (await engine.submit_bulk(messages, source))

    def feed() -> None:
        try:
            for beside, messages in batches:
                if closed.is_set():
                    return
                ahead.put((beside, asyncio.run_coroutine_threadsafe(process(messages), loop)))
        except Exception as error:
            ahead.put(error)
        else:
            ahead.put(None)

    running = threading.Thread(target=loop.run_forever, daemon=True)
    running.start()
    threading.Thread(target=feed, daemon=True).start()
    try:
        while (item := ahead.get()) is not None:
            if isinstance(item, Exception):
                raise item
            yield item[0], item[1].result()
    finally:
        closed.set()
        asyncio.run_coroutine_threadsafe(engine.close(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        running.join()
        loop.close()
