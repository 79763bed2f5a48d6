"""A phrase table from sentence pairs, extracted and scored as in Moses (Koehn et al., 2003)."""

from collections.abc import Iterator, Sequence
from itertools import chain, product

import numpy as np

from nivaradi.models.ngram.backoff import Floats, Ints
from nivaradi.models.phrase_gec.phrase_table import COUNTED, PhraseTable
from nivaradi.models.phrase_gec.segmentation import Words
from nivaradi.models.phrase_gec.smt import LONGEST_PHRASE
from nivaradi.models.phrase_gec.training import word_ids
from nivaradi.models.phrase_gec.training.alignment import align


def extract(sources: Sequence[Words], targets: Sequence[Words]) -> PhraseTable:
    # Both sides lie in one text, so that a phrase has the same id on each.
    words, text = word_ids.encode(chain(sources, targets))
    middle = int(np.flatnonzero(text == word_ids.BOUNDARY)[len(sources)])
    left, right = align(text[: middle + 1], text[middle:])
    right += middle
    starts, lengths = np.concatenate(list(_consistent(text, middle, left, right)), axis=2)

    ngrams = np.stack(list(word_ids.ngram_ids(text, LONGEST_PHRASE)))
    ids = ngrams[lengths - 1, starts] * LONGEST_PHRASE + lengths - 1  # (2, occurrences)
    _, seen_at, ids = np.unique(ids, return_index=True, return_inverse=True)
    # The pairs that change nothing count toward the others' scores. The rest of them are no use.
    changes = ids[0] != ids[1]
    used, needed = np.isin(ids[0], ids[0, changes]), np.unique(ids[:, changes])
    pairs, pair_at, counts = np.unique(
        ids[0, used] * len(seen_at) + ids[1, used], return_inverse=True, return_counts=True
    )
    source, target = np.divmod(pairs, len(seen_at))

    scores = np.full((4, len(pairs)), -np.inf)
    scores[0] = np.log10(counts / np.bincount(ids[0])[source])
    scores[1] = np.log10(counts / np.bincount(ids[1])[target])
    for row, side, links in ((2, 1, (left, right)), (3, 0, (right, left))):
        on_side = (np.arange(len(text)) > middle) == side
        so_far = np.cumsum(np.append(0, _word_scores(text, on_side, *links)))
        start, length = starts[side, used], lengths[side, used]
        np.maximum.at(scores[row], pair_at, so_far[start + length] - so_far[start])

    spans = zip(starts.ravel()[seen_at[needed]], lengths.ravel()[seen_at[needed]], strict=True)
    phrases = [word_ids.spell(words, text[start : start + length]) for start, length in spans]
    source, target = np.searchsorted(needed, source), np.searchsorted(needed, target)
    return PhraseTable.build(phrases, source, target, scores.T, COUNTED)


def _consistent(text: Ints, middle: int, left: Ints, right: Ints) -> Iterator[Ints]:
    """Span pairs that have a link inside and none that leaves: (start or length, side, pairs)."""
    # The first and last place that each word is linked to. A boundary fits in no span.
    size = len(text)
    first, last = np.full(size + LONGEST_PHRASE, size), np.full(size + LONGEST_PHRASE, -1)
    for here, there in ((left, right), (right, left)):
        np.minimum.at(first, here, there)
        np.maximum.at(last, here, there)
    boundaries = np.flatnonzero(text == word_ids.BOUNDARY)
    first[boundaries], last[boundaries] = -size, 2 * size

    low, high = first[:middle], last[:middle]
    for length in range(1, LONGEST_PHRASE + 1):
        added = slice(length - 1, length - 1 + middle)
        low, high = np.minimum(low, first[added]), np.maximum(high, last[added])
        start = np.flatnonzero((low <= high) & (high - low < LONGEST_PHRASE))
        # The target span may take in unlinked words on either side.
        for before, after in product(range(LONGEST_PHRASE), repeat=2):
            kept = start[high[start] - low[start] + before + after < LONGEST_PHRASE]
            for step in range(-before, LONGEST_PHRASE):
                place = np.minimum(low[kept] + step, high[kept] + after)
                kept = kept[(first[place] >= kept) & (last[place] < kept + length)]
            target_length = high[kept] - low[kept] + 1 + before + after
            yield np.array(
                [[kept, low[kept] - before], [np.full_like(kept, length), target_length]]
            )


def _word_scores(text: Ints, on_side: np.ndarray, given: Ints, produced: Ints) -> Floats:
    """log10 of each word's mean probability, given the words that it is linked to or else none."""
    unlinked = np.setdiff1d(np.flatnonzero(on_side & (text != word_ids.BOUNDARY)), produced)
    origins = np.append(text[given], np.full(len(unlinked), word_ids.BOUNDARY))
    produced = np.append(produced, unlinked)
    _, pair_at, counts = np.unique(
        origins * (text.max() + 1) + text[produced], return_inverse=True, return_counts=True
    )
    probability = counts[pair_at] / np.bincount(origins)[origins]
    sums, links = (np.bincount(produced, w, len(text)) for w in (probability, None))
    return np.asarray(np.log10(np.divide(sums, links, out=np.ones(len(text)), where=links > 0)))
