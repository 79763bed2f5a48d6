"""Tunes the weights of the readings' features for the lowest word error rate."""

import re
from collections.abc import Sequence
from operator import itemgetter

from rapidfuzz.distance import Levenshtein

from nivaradi.models.decoder import Arc, Decoder
from nivaradi.models.decoder.tuner import tune
from nivaradi.models.scores.wer import words_of
from nivaradi.models.singlish.converter import words_on, write_out
from nivaradi.models.singlish.lattice import Lattices
from nivaradi.models.singlish.reader import Features
from nivaradi.models.singlish.symbols import NUMBER
from nivaradi.models.singlish.training.corpus import tokens
from nivaradi.models.singlish.training.table import TableReader

_NUMBER = re.compile(r"\d+(?:[.,:/]\d+)*")


class _OpenLattices(Lattices):
    """Lattices whose arcs show their features."""

    def arc(
        self, text: str, words: tuple[str, ...], features: Features, score: float = 0, span: int = 1
    ) -> Arc:
        arc = super().arc(text, words, features, score, span)
        arc.features = tuple(features.get(name, 0) for name in self.reader.model.weights)
        return arc


def tune_weights(
    reader: TableReader, pairs: Sequence[tuple[str, str]], caution: float = 2
) -> dict[str, float]:
    """`pairs` are typed sentences that training has not seen, with their English words kept."""
    texts = [tokens(typed) for typed, _ in pairs]
    references = [_compared(written) for _, written in pairs]
    lattices = _OpenLattices(reader).build(texts)

    def errors(index: int, path: list[Arc]) -> list[float]:
        words = write_out(words_on(path, texts[index], lattices[index]))
        output = _compared(" ".join(word.text for word in words).replace(NUMBER, "0"))
        return [Levenshtein.distance(references[index], output)]

    weights, decoder = reader.model.weights, Decoder(reader.model.language)
    start = [*weights.values()]
    tuned = tune(decoder, lattices, start, errors, itemgetter(0), rounds=2, caution=caution)
    return dict(zip(weights, tuned, strict=True))


def _compared(text: str) -> list[str]:
    return words_of(_NUMBER.sub("0", text))
