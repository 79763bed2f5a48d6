"""Runs coroutines concurrently. Unlike a task group, these raise the first error as it is."""

import asyncio
from collections.abc import Coroutine, Iterable
from typing import Any

Work = Coroutine[Any, Any, object]


async def race(*works: Work) -> None:
    """Run until one ends, and cancel the others."""
    await _run(works, asyncio.FIRST_COMPLETED)


async def run_all(works: Iterable[Work]) -> None:
    """Run until all end, or until one fails."""
    await _run(works, asyncio.FIRST_EXCEPTION)


async def _run(works: Iterable[Work], until: str) -> None:
    if not (tasks := [asyncio.create_task(work) for work in works]):
        return
    try:
        ended, _ = await asyncio.wait(tasks, return_when=until)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
    for task in ended:
        task.result()
