"""Rate limits: how often each user and each group is answered."""

import asyncio
from collections import deque
from collections.abc import Hashable
from time import monotonic

from cachetools import TTLCache

# A keystroke or a button press is far cheaper than a message, for the sender and the platform.
_INTERACTIONS_PER_REQUEST = 5
_NOTICES_A_MINUTE = 10


class RateLimiter:
    """A sliding window: at most `count` in any `seconds`, for each key.

    A token bucket would allow twice that.
    """

    def __init__(self, count: int, seconds: float = 60) -> None:
        self._count = count
        self._seconds = seconds
        self._times: TTLCache[Hashable, deque[float]] = TTLCache(50_000, seconds)

    def allows(self, key: Hashable = None) -> bool:
        """Count one use, if the limit allows it."""
        return self._acquire(key) == 0

    async def wait(self, key: Hashable = None) -> None:
        """Sleep until the limit allows one use, and count it."""
        while delay := self._acquire(key):  # noqa: ASYNC110 (there is no event to wait for)
            await asyncio.sleep(delay)

    def _acquire(self, key: Hashable) -> float:
        """Zero if the use was counted, or else the seconds until it could be."""
        times, now = self._times.get(key) or deque(maxlen=self._count), monotonic()
        if len(times) == self._count and (delay := times[0] + self._seconds - now) > 0:
            return delay
        times.append(now)
        self._times[key] = times
        return 0


class RateLimits:
    def __init__(self, user_rate: int, group_rate: int) -> None:
        self.requests = RateLimiter(user_rate)
        self.interactions = RateLimiter(user_rate * _INTERACTIONS_PER_REQUEST)
        self.slow_down_notices = RateLimiter(1)
        self.notices = RateLimiter(_NOTICES_A_MINUTE)
        self._per_group = RateLimiter(group_rate)
        # No one member can use up a group's share.
        self._per_member = RateLimiter(group_rate * 3 // 4)

    def may_post(self, chat: int, user: int) -> bool:
        """Count one message that the bot writes in a group for this user, if the limits allow."""
        return self._per_member.allows((chat, user)) and self._per_group.allows(chat)
