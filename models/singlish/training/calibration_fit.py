"""Fits the calibration to pairs that no other part of the model has learnt from."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from nivaradi.models.logistic import fit_logistic
from nivaradi.models.singlish.converter import Converter, TypedPassage
from nivaradi.models.singlish.script import fold
from nivaradi.models.singlish.training.corpus import tokens
from nivaradi.models.singlish.training.labels import AlignedPair, label

_L2_PENALTY = 2.0


def fit_word_weights(converter: Converter, pairs: Sequence[AlignedPair]) -> tuple[float, ...]:
    """A word is right if it is the reference's, or an accepted variant of it."""
    lenient = [pair._replace(is_standard=False) for pair in pairs if pair.tokens]
    labelled = [*label(converter.first_pass, lenient)]
    orders, evidence, _ = converter.rescorer.rescore([text.path for text in labelled])
    labels = [right for text in labelled for right in text.labels]
    known = [slot for slot, right in enumerate(labels) if right is not None]
    is_right = np.array([orders[slot][0] in (labels[slot] or ()) for slot in known], float)
    return tuple(fit_logistic(evidence[known], is_right, _L2_PENALTY).round(4).tolist())


def translation_precision(
    converter: Converter, pairs: Sequence[tuple[str, str]]
) -> dict[str, float]:
    """For each method of translation, the share of its output that is in the reference."""
    outcomes = defaultdict(list)
    conversions = converter.convert([TypedPassage(tokens(typed)) for typed, _ in pairs])
    for conversion, (_, reference) in zip(conversions, pairs, strict=True):
        for change in conversion.changes:
            if change.method:
                outcomes[change.method].append(fold(change.text) in fold(reference))
    # Laplace smoothing, since some methods are seldom used.
    return {name: round((sum(hits) + 1) / (len(hits) + 2), 3) for name, hits in outcomes.items()}
