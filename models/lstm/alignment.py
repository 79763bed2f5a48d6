"""Shares a translation out among the typed words, so that it can be given as edits in place."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

from nivaradi.models.romanize import romanize

# Where no word sounds like any other, this spreads the translation evenly.
_PULL_OF_THE_DIAGONAL = 0.5
_REWARD_FOR_A_NEW_WORD = 0.5


def align(typed: Sequence[str], translation: Sequence[str | None]) -> list[int]:
    """For each word of the translation, the typed word that it stands for, in rising order.

    The network gives no alignment, so words are matched by their sound and their place.
    """
    sounds = [romanize(word or "") for word in translation]
    fit = cdist(sounds, typed, scorer=Indel.normalized_similarity)  # [translation, typed]
    places = [(np.arange(len(words)) + 0.5) / len(words) for words in (translation, typed)]
    fit -= _PULL_OF_THE_DIAGONAL * abs(np.subtract.outer(*places))
    for before, row in pairwise(fit):
        moved_on = np.maximum.accumulate(before[:-1]) + _REWARD_FOR_A_NEW_WORD
        row += np.maximum(before, np.concatenate([[-np.inf], moved_on]))
    chosen = [int(fit[-1].argmax())]
    for row in fit[-2::-1]:
        row[: chosen[-1]] += _REWARD_FOR_A_NEW_WORD
        chosen.append(int(row[: chosen[-1] + 1].argmax()))
    return chosen[::-1]
