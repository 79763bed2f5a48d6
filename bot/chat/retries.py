"""Tries a request to a platform again when it failed for a passing reason."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

from nivaradi.bot.chat.platform import Refusal, RefusedError

T = TypeVar("T")

_DELAYS = (0.2, 1, 3, 10)


class PassingError(RefusedError):
    """A refusal that may not hold the next time."""

    def __init__(self, why: Refusal = Refusal.NO_ANSWER) -> None:
        super().__init__(why)


async def with_retries(attempt: Callable[[], Awaitable[T]]) -> T:
    for delay in _DELAYS:
        try:
            return await attempt()
        except PassingError:
            await asyncio.sleep(delay)
    return await attempt()
