"""A cache for what is compiled from a message's options, such as a glossary or a word list."""

from collections.abc import Callable, Hashable
from typing import TypeVar

from cachetools import LRUCache, cached

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")


def cache_by_size(
    build: Callable[[Key], Value], size: Callable[[Key], int], limit: int
) -> Callable[[Key], Value]:
    """`build`, with an LRU cache whose keys' sizes add up to at most `limit`.

    Callers choose the options, so a bound on the number of entries would not bound memory.
    """

    @cached(LRUCache(limit, getsizeof=lambda entry: entry[0]), key=lambda key: key)
    def sized(key: Key) -> tuple[int, Value]:
        # The latest is kept however large it is, or each message would have to build it again.
        return min(size(key) + 1, limit), build(key)

    return lambda key: sized(key)[1]
