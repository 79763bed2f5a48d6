"""Exponential backoff: how long to wait before trying again."""


class Backoff:
    """Delays, in seconds, that double from `first` up to `longest`."""

    def __init__(self, first: float, longest: float) -> None:
        self._first, self._longest = first, longest
        self._delay = first

    def next_delay(self) -> float:
        delay, self._delay = self._delay, min(self._delay * 2, self._longest)
        return delay

    def reset(self) -> None:
        self._delay = self._first
