"""Finds which typed words became which written words, in a pair of sentences."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from rapidfuzz.distance import Indel

from nivaradi.models.singlish.script import ROUGHLY

_UNRELIABLE = re.compile(r"[^a-gi-z.,]|(?<=.)a|(.)(?=\1)")
# How many typed and written words may stand together, and what that costs.
_SHAPES = {(1, 1): 0.0, (1, 2): 0.6, (2, 1): 0.6, (1, 3): 1.2, (1, 0): 1.5, (0, 1): 1.5}
_MAX_DRIFT = 8


@lru_cache(maxsize=2**16)
def _rough(word: str) -> str:
    """Enough of a word's sound to recognise it in either script."""
    return _UNRELIABLE.sub("", word.lower().translate(ROUGHLY))


def align(typed: Sequence[str], written: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Yield (typed, written), either of which can be several words, from last to first."""
    best = {(0, 0): (0.0, (0, 0))}
    for i in range(len(typed) + 1):
        diagonal = i * len(written) // max(len(typed), 1)
        for j in range(max(diagonal - _MAX_DRIFT, 0), min(diagonal + _MAX_DRIFT, len(written)) + 1):
            for (left, right), penalty in _SHAPES.items():
                if before := best.get((i - left, j - right)):
                    cost = (
                        before[0]
                        + penalty
                        + Indel.distance(
                            "".join(map(_rough, typed[i - left : i])),
                            "".join(map(_rough, written[j - right : j])),
                        )
                    )
                    if (i, j) not in best or cost < best[i, j][0]:
                        best[i, j] = (cost, (i - left, j - right))
    end = (len(typed), len(written))
    while end != (0, 0) and end in best:
        start = best[end][1]
        if start[0] < end[0] and start[1] < end[1]:
            yield " ".join(typed[start[0] : end[0]]), " ".join(written[start[1] : end[1]])
        end = start
