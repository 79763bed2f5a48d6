"""Monotone word alignment of a translation to its source, so that it can be given as edits."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

from nivaradi.models.romanize import romanize

# Where no word sounds like any other, this spreads the translation evenly.
_DIAGONAL_PRIOR = 0.5
_ADVANCE_BONUS = 0.5


def align(typed: Sequence[str], translation: Sequence[str | None]) -> list[int]:
    """For each word of the translation, the typed word that it stands for, in rising order.

    The network gives no alignment, so words are matched by their sound and their place.
    """
    sounds = [romanize(word or "") for word in translation]
    scores = cdist(sounds, typed, scorer=Indel.normalized_similarity)  # [translation, typed]
    places = [(np.arange(len(words)) + 0.5) / len(words) for words in (translation, typed)]
    scores -= _DIAGONAL_PRIOR * abs(np.subtract.outer(*places))
    for before, row in pairwise(scores):
        advanced = np.maximum.accumulate(before[:-1]) + _ADVANCE_BONUS
        row += np.maximum(before, np.concatenate([[-np.inf], advanced]))
    chosen = [int(scores[-1].argmax())]
    for row in scores[-2::-1]:
        row[: chosen[-1]] += _ADVANCE_BONUS
        chosen.append(int(row[: chosen[-1] + 1].argmax()))
    return chosen[::-1]
