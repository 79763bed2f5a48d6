"""Fits the first pass's feature weights by maximum pseudo-likelihood (Besag, 1975).

Each labelled word is a softmax over its candidates, with the other words fixed at the best path.
"""

from collections.abc import Mapping, Sequence
from math import log

import kenlm
import numpy as np

from nivaradi.models.singlish.lattice import window_scores
from nivaradi.models.singlish.styles import FORMAL, STYLES
from nivaradi.models.singlish.training.conditional_logit import fit_conditional_logit
from nivaradi.models.singlish.training.labels import LabelledPath

_L2_PENALTY = 10.0


def fit_weights(
    labelled: Sequence[LabelledPath], language: kenlm.Model, start: Mapping[str, float]
) -> dict[str, float]:
    """`start` gave the candidates their scores, and the L2 penalty is on the distance from it."""
    columns = {name: column for column, name in enumerate(start)}
    windows = iter(np.reshape(window_scores(language, [p.path for p in labelled]), (-1, 3)).sum(1))
    rows, scores, is_right, owners = [], [], [], []
    for owner, (slot, right) in enumerate(
        pair for path, labels, _ in labelled for pair in zip(path.slots, labels, strict=True)
    ):
        if not slot.key or len(slot.candidates) < 2:
            continue
        for index, (candidate, window) in enumerate(zip(slot.candidates, windows, strict=False)):
            if right:
                row = np.zeros(len(columns), np.float32)
                for name, value in candidate.features:
                    row[columns[name]] += value
                    if STYLES[slot.style].is_formal and FORMAL + name in columns:
                        row[columns[FORMAL + name]] += value
                rows.append(row)
                scores.append(window + candidate.scores[slot.style] - candidate.unigram)
                is_right.append(index in right)
                owners.append(owner)
    if not rows:
        return dict(start)

    # The last column is a temperature, since only the order of the scores matters to the decoder.
    inputs = log(10) * np.column_stack([rows, scores])
    prior = np.append(np.zeros(len(columns)), 0.7)
    weights = fit_conditional_logit(inputs, owners, is_right, prior, _L2_PENALTY)
    changes = weights[:-1] / weights[-1]
    return {name: round(start[name] + float(changes[columns[name]]), 2) for name in start}
