"""Fleiss' kappa (Fleiss 1971): agreement among several raters, corrected for chance."""

from collections import Counter
from collections.abc import Hashable, Sequence


def fleiss_kappa(items: Sequence[Sequence[Hashable]]) -> float | None:
    """1 is full agreement and 0 is chance. Each item has two ratings or more.

    None if only one category was ever used: chance alone then explains the agreement.
    """
    tallies = [Counter(ratings) for ratings in items]
    shares: dict[Hashable, float] = {}
    observed = 0.0
    for tally in tallies:
        raters = tally.total()
        observed += sum(n * (n - 1) for n in tally.values()) / (raters * (raters - 1)) / len(items)
        for category, count in tally.items():
            shares[category] = shares.get(category, 0) + count / raters / len(items)
    if len(shares) < 2:
        return None
    expected = sum(share**2 for share in shares.values())
    return (observed - expected) / (1 - expected)
