"""Text as one array of word ids, on which n-grams can be counted without a loop."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, count

import numpy as np

from nivaradi.models.ngram.backoff import Ints
from nivaradi.models.phrase_gec.segmentation import Words

BOUNDARY = 0


def encode(sentences: Iterable[Words]) -> tuple[list[str], Ints]:
    """The distinct words, and their ids with a `BOUNDARY` before and after each sentence."""
    ids: defaultdict[str, int] = defaultdict(count().__next__)
    words = chain([""], chain.from_iterable((*sentence, "") for sentence in sentences))
    text = np.fromiter(map(ids.__getitem__, words), np.int64)
    return list(ids), text


def ngram_ids(text: Ints, longest: int) -> Iterator[Ints]:
    """For each length, an id for the n-gram at each place, or 0 if it leaves its sentence."""
    ids, size = text, text.max() + 1
    yield ids
    for length in range(2, longest + 1):
        last = np.roll(text, 1 - length)
        keys = np.where((ids != BOUNDARY) & (last != BOUNDARY), ids * size + last, 0)
        ids = np.unique(keys, return_inverse=True)[1]
        yield ids


def spell(words: list[str], ids: Ints) -> str:
    return " ".join(map(words.__getitem__, ids.tolist()))
