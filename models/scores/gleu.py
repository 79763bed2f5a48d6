"""GLEU (Napoles et al. 2016): n-gram precision, less the source's n-grams that were wrong to keep.

The published script averages 500 random draws of one reference a sentence. This takes each
sentence's mean counts over its references, which agrees to about 0.05 and needs no seed.
"""

from collections import Counter
from collections.abc import Sequence
from math import exp, log
from statistics import fmean

_ORDERS = (1, 2, 3, 4)
Words = Sequence[str]


def sentence_counts(source: Words, references: Sequence[Words], output: Words) -> list[float]:
    """The two lengths, then the credit and the n-grams of each order."""
    counts = [len(output), fmean(map(len, references))]
    for order in _ORDERS:
        made, given = _ngrams(output, order), _ngrams(source, order)
        credits = []
        for reference in references:
            wanted = _ngrams(reference, order)
            unwanted = Counter({ngram: n for ngram, n in given.items() if ngram not in wanted})
            credits.append(max((made & wanted).total() - (made & unwanted).total(), 0))
        counts += [fmean(credits), made.total()]
    return counts


def score(counts: Sequence[float]) -> float:
    """GLEU of summed counts, out of 100."""
    if not all(counts):
        return 0.0
    length, reference_length, *rest = counts
    precision = fmean(
        log(credit / made) for credit, made in zip(rest[::2], rest[1::2], strict=True)
    )
    return 100 * exp(min(0, 1 - reference_length / length) + precision)


def gleu(
    sources: Sequence[Words], references: Sequence[Sequence[Words]], outputs: Sequence[Words]
) -> float:
    """`references` has each sentence's references together."""
    counts = map(sentence_counts, sources, references, outputs)
    return score([sum(column) for column in zip(*counts, strict=True)])


def _ngrams(words: Words, order: int) -> Counter[tuple[str, ...]]:
    return Counter(zip(*(words[at:] for at in range(order)), strict=False))
