"""Learns from unlabelled comments: decodes them, and counts what the model was sure of."""

from collections import Counter

from nivaradi.models.singlish.lattice import Lattices, is_typed
from nivaradi.models.singlish.reader import Reader, key_of
from nivaradi.models.singlish.training.corpus import Text
from nivaradi.models.singlish.training.knowledge import Pairs

_BATCH = 2000
_MOST_UNKNOWN = 0.25
"""With a greater share of unknown words, a comment is in another language or in none."""


def decode(reader: Reader, comments: Text) -> tuple[list[list[str]], Pairs]:
    """The comments as the model reads them, and what each typed word became."""
    language, lattices = reader.model.language, Lattices(reader)
    decoded, pairs = [], Counter[tuple[str, str]]()
    for start in range(0, len(comments), _BATCH):
        batch = comments[start : start + _BATCH]
        for comment, laid in zip(batch, lattices.build(batch), strict=True):
            path = lattices.best(laid)
            words = [word for arc in path if arc.words for word in arc.text.split()]
            if sum(word not in language for word in words) > _MOST_UNKNOWN * len(words) + 1:
                continue
            decoded.append(words)
            position = 0
            for arc in path:
                typed = comment[position]
                if arc.span == 1 and is_typed(typed):
                    pairs[key_of(typed), arc.text] += 1
                position += arc.span
    return decoded, pairs
