"""Groups numbered pairs into batches of about one length."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from nivaradi.models.lstm.network import Weights, guess
from nivaradi.models.lstm.vocabulary import END, START, Numbers, pad

Example = tuple[list[int], list[int]]

# Batches of exactly one length would each teach the decoder to stop at that length.
_LENGTH_JITTER = 4


class Batch(NamedTuple):
    sources: Numbers  # [batch, source]
    targets: Numbers  # [batch, target], each with its END

    def previous(self, weights: Weights | None) -> Numbers:
        """What the decoder reads at each step: the right word, or what `weights` guessed.

        No gradient passes through a choice of word, so guessing first and then training on the
        guesses is the same as feeding them back while training.
        """
        words = self.targets[:, :-1]
        if weights is not None:
            words = guess(weights, self.sources, words.shape[1], stop_at_end=False)
        return np.insert(words, 0, START, axis=1)


def shuffled_batches(
    examples: Sequence[Example], size: int, random: np.random.Generator
) -> Iterator[Batch]:
    lengths = np.array([len(target) for _, target in examples])
    order = np.argsort(lengths + random.random(len(examples)) * _LENGTH_JITTER)
    for first in random.permutation(range(0, len(order), size)):
        sources, targets = zip(*(examples[at] for at in order[first : first + size]), strict=True)
        yield Batch(pad(sources), pad([[*target, END] for target in targets]))
