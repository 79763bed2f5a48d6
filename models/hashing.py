"""Feature hashing of character n-grams, and a cache of the arrays computed for each word."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indexes = NDArray[np.intp]

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_OPENING, _CLOSING = "\x02", "\x03"


def start_offsets(lengths: Sequence[int] | Indexes) -> Indexes:
    """Where each of several runs begins when they are laid end to end."""
    sizes = np.asarray(lengths, np.intp)
    starts: Indexes = sizes.cumsum() - sizes
    return starts


def ngram_buckets(words: Sequence[str], longest: int, bits: int) -> tuple[Indexes, Indexes]:
    """Hash each word's character n-grams, with boundary markers, into `2 ** bits` buckets.

    Returns the buckets [positions, longest] and each word's first position. Bucket 0 fills in for
    an n-gram that would run past the end of its word, so a table's row 0 must be zero.
    """
    text = _OPENING + (_CLOSING + _OPENING).join(words) + _CLOSING * longest
    letters = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    lengths = np.fromiter(map(len, words), np.intp, len(words)) + 2
    ends = lengths.cumsum()
    size = int(lengths.sum())
    hashes = np.empty((longest, size), np.uint64)
    running = np.ones(size, np.uint64)
    for order in range(longest):
        running = hashes[order] = (running ^ letters[order : order + size]) * _MULTIPLIER
    buckets = (hashes >> np.uint64(64 - bits)).astype(np.intp)
    room = ends.repeat(lengths) - np.arange(size)
    buckets *= room > np.arange(longest)[:, None]
    return buckets.T, ends - lengths


class WordCache:
    """Caches a vector for each word, and computes the missing vectors of a batch together."""

    def __init__(
        self, compute: Callable[[list[str]], Floats], width: int, megabytes: int = 32
    ) -> None:
        self._compute = compute
        self._width = width
        self._limit = megabytes * 2**20
        self._rows: dict[str, bytes] = {}
        self._size = 0

    def rows(self, words: Sequence[str]) -> Floats:
        """[words, width], read-only."""
        if self._size > self._limit:
            # A new dictionary, so that another thread can finish with the one it holds.
            self._rows, self._size = {}, 0
        known = self._rows
        if missing := list(set(words).difference(known)):
            computed = np.ascontiguousarray(self._compute(missing), np.float64)
            packed = computed.view(f"V{computed.itemsize * self._width}").ravel()
            known.update(zip(missing, packed.tolist(), strict=True))
            # 150 bytes is about what Python spends on a key, a value and their slot.
            self._size += computed.nbytes + sum(map(len, missing)) * 2 + len(missing) * 150
        return np.frombuffer(b"".join([known[word] for word in words])).reshape(-1, self._width)
