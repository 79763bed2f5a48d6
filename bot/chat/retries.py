"""Retries a request to a platform after a transient error, with exponential backoff."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

from nivaradi.bot.backoff import Backoff
from nivaradi.bot.chat.platform import Refusal, RefusedError

T = TypeVar("T")

_RETRIES = 6
_FIRST_DELAY, _LONGEST_DELAY = 0.25, 8


class TransientError(RefusedError):
    """A failure that may not recur, such as a lost connection."""

    def __init__(self, reason: Refusal = Refusal.NO_ANSWER) -> None:
        super().__init__(reason)


async def with_retries(attempt: Callable[[], Awaitable[T]]) -> T:
    backoff = Backoff(_FIRST_DELAY, _LONGEST_DELAY)
    for _ in range(_RETRIES):
        try:
            return await attempt()
        except TransientError:
            await asyncio.sleep(backoff.next_delay())
    return await attempt()
