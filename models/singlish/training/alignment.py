"""Aligns the words of a typed sentence with those of its reference, by dynamic programming."""

import re
from collections.abc import Container, Sequence
from functools import lru_cache

from rapidfuzz.distance import Indel

from nivaradi.models.singlish.script import ROUGHLY
from nivaradi.models.singlish.symbols import MARKS, NUMBER
from nivaradi.models.singlish.training.corpus import tokens
from nivaradi.models.singlish.training.labels import AlignedPair

_UNRELIABLE = re.compile(r"[^a-gi-z.,]|(?<=.)a|(.)(?=\1)")
# How many typed and written words may stand together, and what that costs.
_SHAPES = {(1, 1): 0.0, (1, 2): 0.6, (2, 1): 0.6, (1, 3): 1.2, (1, 0): 1.5, (0, 1): 1.5}
_MAX_DRIFT = 8
_TRANSLATION_COST = 2
_FIGURE = re.compile(rf"\d+|{NUMBER}")


def align_pair(typed: str, reference: str, english: Container[str] = ()) -> AlignedPair:
    """Only words are aligned, since references are free with punctuation.

    The `english` words may have been translated, so they need not sound like what they became.
    """
    source = tokens(typed)
    places = [place for place, token in enumerate(source) if _is_word(token)]
    written = [*filter(_is_word, tokens(reference))]
    targets: list[str | None] = [None] * len(source)
    aligned = align([source[place] for place in places], written, english)
    for place, target in zip(places, aligned, strict=True):
        targets[place] = target
    return AlignedPair(source, targets)


def align(
    typed: Sequence[str], written: Sequence[str], english: Container[str] = ()
) -> list[str | None]:
    """What each typed word became: one or more words, None if it was dropped, or nothing if it
    joined the word before it."""
    left_sounds, right_sounds = [*map(_rough, typed)], [*map(_rough, written)]
    best = {(0, 0): (0.0, (0, 0))}
    for i in range(len(typed) + 1):
        diagonal = i * len(written) // max(len(typed), 1)
        for j in range(max(diagonal - _MAX_DRIFT, 0), min(diagonal + _MAX_DRIFT, len(written)) + 1):
            for (left, right), penalty in _SHAPES.items():
                if before := best.get((i - left, j - right)):
                    sounds = (
                        "".join(left_sounds[i - left : i]),
                        "".join(right_sounds[j - right : j]),
                    )
                    distance = Indel.distance(*sounds)
                    if left and right and typed[i - left].lower() in english:
                        distance = min(distance, _TRANSLATION_COST * max(left, right))
                    cost = before[0] + penalty + distance
                    if (i, j) not in best or cost < best[i, j][0]:
                        best[i, j] = (cost, (i - left, j - right))
    targets: list[str | None] = [None] * len(typed)
    end = (len(typed), len(written))
    while end != (0, 0) and end in best:
        start = best[end][1]
        if start[0] < end[0] and start[1] < end[1]:
            joined = [""] * (end[0] - start[0] - 1)
            targets[start[0] : end[0]] = [" ".join(written[start[1] : end[1]]), *joined]
        end = start
    return targets


def _is_word(token: str) -> bool:
    return token == NUMBER or token not in MARKS


@lru_cache(maxsize=2**16)
def _rough(word: str) -> str:
    """Enough of a word's sound to recognise it in either script."""
    return _UNRELIABLE.sub("", _FIGURE.sub("q", word).lower().translate(ROUGHLY))
