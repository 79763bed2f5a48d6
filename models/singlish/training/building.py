"""Builds a model's first pass from its counts."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from nivaradi.models.singlish.candidates import Slang
from nivaradi.models.singlish.lattice import FirstPass
from nivaradi.models.singlish.training.channel import Channels
from nivaradi.models.singlish.training.first_pass_weights import fit_weights
from nivaradi.models.singlish.training.labels import AlignedPair, label
from nivaradi.models.singlish.training.model_counts import ModelCounts
from nivaradi.models.singlish.training.table import TableBuilder

_FREQUENT = 3
"""A word that unlabelled comments have this often gets a place in the table."""


def build(
    counts: ModelCounts,
    channels: Channels,
    folder: Path,
    slang: Slang,
    typed: Mapping[str, int] = {},
) -> TableBuilder:
    """Write the first pass to `folder`. `typed` counts the keys of comments not yet decoded."""
    folder.mkdir(exist_ok=True)
    builder = TableBuilder(counts.write(folder, channels), slang, counts)
    decoded: Counter[str] = Counter()
    for (key, _), count in counts.decoded.items():
        decoded[key] += count
    frequent = Counter({key: n for key, n in (decoded | Counter(typed)).items() if n >= _FREQUENT})
    for (key, _), count in counts.taught.items():
        frequent[key] += min(count, 1000)
    builder.fill(frequent)
    builder.write(folder)
    return builder


def with_fitted_weights(
    counts: ModelCounts, builder: TableBuilder, held_out: Sequence[AlignedPair]
) -> ModelCounts:
    labelled = [*label(FirstPass(builder), held_out)]
    model = builder.model
    return replace(counts, weights=fit_weights(labelled, model.language, model.weights))
