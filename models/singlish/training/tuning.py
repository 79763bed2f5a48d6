"""Tunes the weights of the readings' features for the lowest word error rate."""

import re
from collections.abc import Sequence
from operator import itemgetter

from msgspec.structs import replace
from rapidfuzz.distance import Levenshtein

from nivaradi.models.decoder import Arc, Decoder
from nivaradi.models.decoder.tuner import tune
from nivaradi.models.scores.wer import words_of
from nivaradi.models.singlish.converter import words_on, write_out
from nivaradi.models.singlish.lattice import Lattices
from nivaradi.models.singlish.reader import Reading
from nivaradi.models.singlish.styles import FORMAL, STYLES
from nivaradi.models.singlish.symbols import NUMBER
from nivaradi.models.singlish.training.corpus import tokens
from nivaradi.models.singlish.training.table import TableReader

_NUMBER = re.compile(r"\d+(?:[.,:/]\d+)*")
_CAUTION = 2
"""A weight must save so many word errors to move by one."""


class _OpenLattices(Lattices):
    """Lattices whose arcs show their features."""

    def arc(self, reading: Reading, style: int, span: int) -> Arc:
        features = dict.fromkeys(self.reader.model.weights, 0.0)
        for name, value in reading.features:
            features[name] += value
            if STYLES[style].is_formal and FORMAL + name in features:
                features[FORMAL + name] += value
        return replace(super().arc(reading, style, span), features=tuple(features.values()))


def tune_weights(reader: TableReader, pairs: Sequence[tuple[str, str]]) -> dict[str, float]:
    """`pairs` are typed sentences that training has not seen, with their English words kept."""
    texts = [tokens(typed) for typed, _ in pairs]
    references = [_compared(written) for _, written in pairs]
    lattices = _OpenLattices(reader).build(texts)

    def errors(index: int, path: list[Arc]) -> list[float]:
        words = write_out(
            words_on(path, texts[index], lattices[index].arcs), lattices[index].is_formal
        )
        output = _compared(" ".join(word.text for word in words).replace(NUMBER, "0"))
        return [Levenshtein.distance(references[index], output)]

    weights, decoder = reader.model.weights, Decoder(reader.model.language)
    start = [*weights.values()]
    tuned = tune(
        decoder,
        [laid.arcs for laid in lattices],
        start,
        errors,
        itemgetter(0),
        rounds=2,
        caution=_CAUTION,
    )
    return dict(zip(weights, tuned, strict=True))


def _compared(text: str) -> list[str]:
    return words_of(_NUMBER.sub("0", text))
