"""Word alignment by FastAlign's model (Dyer et al., 2013), joined by grow-diag-final-and."""

import numpy as np
from scipy.special import digamma

from nivaradi.models.ngram.backoff import Ints
from nivaradi.models.phrase_gec.training.word_ids import BOUNDARY

_ITERATIONS = 5
_NULL_PROBABILITY = 0.08
_DIRICHLET = 0.01
# FastAlign's upper bound on the strength of its diagonal prior, which suits monotone output.
_TENSION = 14
# For the same reason, a word looks no further than this from the diagonal.
_BAND = 6


def align(source: Ints, target: Ints) -> tuple[Ints, Ints]:
    """The places of linked words in two encoded texts with as many sentences as each other."""
    origins, images = _viterbi_alignment(source, target), _viterbi_alignment(target, source)
    # A link is one number, so that its eight neighbours are a fixed step away.
    width = len(target)
    forward = origins[origins >= 0] * width + np.flatnonzero(origins >= 0)
    backward = np.flatnonzero(images >= 0) * width + images[images >= 0]
    agreed = np.intersect1d(forward, backward, assume_unique=True)
    links, disputed = set(agreed.tolist()), np.setxor1d(forward, backward, True).tolist()
    linked_sources, linked_targets = np.zeros(len(source), bool), np.zeros(width, bool)
    linked_sources[agreed // width] = linked_targets[agreed % width] = True

    def free_ends(link: int) -> int:
        return (not linked_sources[link // width]) + (not linked_targets[link % width])

    def add(link: int) -> None:
        links.add(link)
        linked_sources[link // width] = linked_targets[link % width] = True

    steps = [row + column for row in (-width, 0, width) for column in (-1, 0, 1)]
    size = -1
    while size < (size := len(links)):
        for link in (disputed := list(filter(free_ends, disputed))):
            if free_ends(link) and any(link + step in links for step in steps):
                add(link)
    for link in disputed:
        if free_ends(link) == 2:
            add(link)
    return np.divmod(np.sort(np.fromiter(links, np.int64)), width)


def _viterbi_alignment(source: Ints, target: Ints) -> Ints:
    """For each place in the target, the place in the source that explains it best, or -1."""
    source_bounds, target_bounds = (np.flatnonzero(text == BOUNDARY) for text in (source, target))
    places = np.flatnonzero(target != BOUNDARY)
    sentence = np.searchsorted(target_bounds, places) - 1
    along = (places - target_bounds[sentence] - 0.5) / (np.diff(target_bounds) - 1)[sentence]
    length = (np.diff(source_bounds) - 1)[sentence, None]
    near = (along[:, None] * length).astype(np.int64) + np.arange(-_BAND, _BAND + 1)
    inside = (near >= 0) & (near < length)
    prior = inside * np.exp(-_TENSION * np.abs((near + 0.5) / length - along[:, None]))
    prior *= (1 - _NULL_PROBABILITY) / prior.sum(axis=1, keepdims=True)

    # (words, 1 + band). Place 0 holds a boundary, which serves as the null word.
    prior = np.insert(prior, 0, _NULL_PROBABILITY, axis=1)
    origins = np.insert(inside * (source_bounds[sentence, None] + 1 + near), 0, 0, axis=1)
    size = target.max() + 1
    pairs, pair_at = np.unique(source[origins] * size + target[places, None], return_inverse=True)
    given, posterior = pairs // size, prior
    for _ in range(_ITERATIONS - 1):
        shares = posterior / posterior.sum(axis=1, keepdims=True)
        counts = np.bincount(pair_at.ravel(), shares.ravel()) + _DIRICHLET
        translation = np.exp(digamma(counts) - digamma(np.bincount(given, counts)[given]))
        posterior = prior * translation[pair_at]
    best = np.full(len(target), -1)
    chosen = origins[np.arange(len(places)), posterior.argmax(axis=1)]
    best[places] = np.where(chosen > 0, chosen, -1)
    return best
