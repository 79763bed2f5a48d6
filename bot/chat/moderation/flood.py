"""Detects floods and repeats from one sender."""

from collections import deque
from typing import NamedTuple

from cachetools import TTLCache

from nivaradi.bot.chat.moderation.policy import FLOOD, REPEAT
from nivaradi.bot.chat.platform import IncomingMessage
from nivaradi.processors import Flag

FLOOD_MESSAGES, FLOOD_SECONDS = 10, 10
REPEAT_MESSAGES, REPEAT_SECONDS = 4, 120
# Anyone may say "ok" or "hari hari" four times in two minutes.
_SHORTEST_REPEAT = 12


class _Sent(NamedTuple):
    time: float
    batch: str | None
    fingerprint: int | None


class FloodDetector:
    """Held in memory, as times and hashes. It goes by when a message was sent, not when it came."""

    def __init__(self) -> None:
        self._senders: TTLCache[tuple[int, int], deque[_Sent]] = TTLCache(50_000, REPEAT_SECONDS)

    def flags(self, message: IncomingMessage) -> list[Flag]:
        key = message.place.chat, message.sender.id
        sent = self._senders[key] = self._senders.get(key) or deque(maxlen=4 * FLOOD_MESSAGES)
        if message.edited or (message.batch and sent and sent[-1].batch == message.batch):
            return []
        letters = "".join(message.content.plain.casefold().split())
        fingerprint = hash(letters) if len(letters) >= _SHORTEST_REPEAT else None
        sent.append(_Sent(message.time, message.batch, fingerprint))

        recent = [s for s in sent if message.time - s.time < FLOOD_SECONDS]
        same = [s for s in sent if message.time - s.time < REPEAT_SECONDS]
        same = [s for s in same if fingerprint is not None and s.fingerprint == fingerprint]
        found = {}
        if len(recent) >= FLOOD_MESSAGES:
            found[FLOOD] = f"{len(recent)} messages in {FLOOD_SECONDS} s"
        if len(same) >= REPEAT_MESSAGES:
            found[REPEAT] = f"the same text {len(same)} times in {REPEAT_SECONDS} s"
        return [Flag(rule, 1, 0, len(message.text), reason) for rule, reason in found.items()]
