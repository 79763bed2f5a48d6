"""Groups encoded sentence pairs into padded batches, bucketed by length."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from nivaradi.models.lstm.inference import Weights, greedy_decode
from nivaradi.models.lstm.vocabulary import END, START, WordIds, pad

Example = tuple[list[int], list[int]]

# Batches of exactly one length would each teach the decoder to stop at that length.
_LENGTH_JITTER = 4


class PairBatch(NamedTuple):
    sources: WordIds  # [batch, source]
    targets: WordIds  # [batch, target], each with its END

    def previous(self, weights: Weights | None) -> WordIds:
        """What the decoder reads at each step: the right word, or what `weights` predicted.

        No gradient passes through a choice of word, so predicting first and then training on the
        predictions is the same as feeding them back while training.
        """
        words = self.targets[:, :-1]
        if weights is not None:
            words = greedy_decode(weights, self.sources, words.shape[1], stop_at_end=False)
        return np.insert(words, 0, START, axis=1)


def shuffled_batches(
    examples: Sequence[Example], size: int, random: np.random.Generator
) -> Iterator[PairBatch]:
    lengths = np.array([len(target) for _, target in examples])
    order = np.argsort(lengths + random.random(len(examples)) * _LENGTH_JITTER)
    for first in random.permutation(range(0, len(order), size)):
        sources, targets = zip(*(examples[at] for at in order[first : first + size]), strict=True)
        yield PairBatch(pad(sources), pad([[*target, END] for target in targets]))
