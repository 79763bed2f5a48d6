"""Finds the words within a few edits of a string."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

_MOST_OF_A_LENGTH = 12


class NeighbourIndex:
    """An edit adds one letter to a word's set of letters, at most, and takes one away.

    So comparing those sets, as bits, leaves few words whose distance has to be measured.
    """

    def __init__(self, words: Iterable[str]) -> None:
        by_length = defaultdict(list)
        for word in words:
            by_length[len(word)].append(word)
        self._words = {length: np.array(own, object) for length, own in by_length.items()}
        self._letters = {length: _letter_sets(own) for length, own in by_length.items()}

    def near(self, word: str, most: int) -> Iterator[str]:
        """The nearest few of each length, up to two letters longer or shorter."""
        ours = _letter_sets([word])
        for length in range(len(word) - min(most, 2), len(word) + min(most, 2) + 1):
            if (theirs := self._letters.get(length)) is None:
                continue
            added, lost = np.bitwise_count(theirs & ~ours), np.bitwise_count(ours & ~theirs)
            possible = self._words[length][np.maximum(added, lost) <= most].tolist()
            found = process.extract(
                word, possible, scorer=OSA.distance, score_cutoff=most, limit=_MOST_OF_A_LENGTH
            )
            yield from (right for right, _, _ in found)


def _letter_sets(words: list[str]) -> np.ndarray:
    """Of words that are all as long."""
    codes = np.frombuffer("".join(words).encode("utf-32-le"), np.uint32).reshape(len(words), -1)
    sets: np.ndarray = np.bitwise_or.reduce(np.uint32(1) << codes % 32, axis=1)
    return sets
