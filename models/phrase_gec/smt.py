"""Phrase-based statistical machine translation (Koehn et al. 2003), in monotone order.

A log-linear model over the phrase table's features and the stateful ones.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from heapq import nlargest
from itertools import accumulate
from operator import itemgetter
from typing import NamedTuple

import kenlm
import numpy as np

from nivaradi.models.decoder import Arc, Decoder, Lattice
from nivaradi.models.ngram import END
from nivaradi.models.phrase_gec import phrase_table, stateful_features
from nivaradi.models.phrase_gec.segmentation import JOINER, Words

FEATURES = (*phrase_table.FEATURES, *stateful_features.FEATURES)
LONGEST_PHRASE = 5

# As in Moses, a phrase keeps its best few translations, scored out of context.
_TABLE_LIMIT = 20
# Nearly all of those score badly in context. The search gets the few at each place that,
# as the sentence's only change, come this near (in log10) to leaving it alone.
_SHORTLIST = 3
_SHORTLIST_MARGIN = 2.0
_LOOKAHEAD = 2
_CANDIDATES = 8


class _Change(NamedTuple):
    """A row of the table, less the words at either end that it keeps."""

    score: float
    start: int
    end: int
    words: tuple[str, ...]
    row: int


class PhraseBasedSystem:
    def __init__(
        self,
        phrases: phrase_table.PhraseTable,
        models: stateful_features.StatefulFeatures,
        weights: Sequence[float],
    ) -> None:
        self._table = phrases
        self._weights = np.array(weights[: len(phrase_table.FEATURES)], np.float32)
        self._models = replace(models, weights=weights[len(phrase_table.FEATURES) :])
        self._decoder = Decoder(
            self._models, beam=4, margin=3, new_state=stateful_features.LmStates
        )
        self._sources = {phrase: at for at, phrase in enumerate(phrases.sources)}
        self._lm_score = np.array([models.words.score(t, False, False) for t in phrases.targets])
        self._changes = cache(self._best_changes)
        self._copy = lru_cache(maxsize=50_000)(self._copy_arc)

    def translate(self, pieces: Words) -> list[str]:
        return _output_pieces(self._decoder.best(self._lattice(pieces)))

    def candidates(self, pieces: Words) -> Iterator[tuple[list[float], list[str]]]:
        """The best translations, each after its language model score and its `FEATURES`."""
        for _, path in replace(self._decoder, beam=_CANDIDATES, margin=8).n_best(
            self._lattice(pieces)
        ):
            lm_score, *stateful = self._models.scores([arc.words[0] for arc in path])
            changes = (arc.features for arc in path if arc.features)
            stateless = map(sum, zip([0.0] * len(phrase_table.FEATURES), *changes, strict=True))
            yield [lm_score, *stateless, *stateful], _output_pieces(path)

    def _lattice(self, pieces: Words) -> Lattice:
        lattice = [[self._copy(piece)] for piece in pieces]
        for start, changes in self._shortlist(pieces).items():
            for _, change in nlargest(_SHORTLIST, changes.values(), key=itemgetter(0)):
                span = change.end - change.start
                step = self._models.step(pieces[start : start + span], change.words)
                features = tuple(self._table.features[change.row].tolist())
                lattice[start].append(Arc("", (step,), change.score, features, span))
        return lattice

    def _shortlist(self, pieces: Words) -> dict[int, dict[object, tuple[float, _Change]]]:
        """By place, the distinct changes that pass the margin, each with its gain."""
        advance, new_state = self._models.words.BaseScore, kenlm.State
        words = (*pieces, END)
        states = [new_state() for _ in range(len(words) + 1)]
        self._models.words.BeginSentenceWrite(states[0])
        so_far = [0.0, *accumulate(map(advance, states, words, states[1:]))]
        so_far += so_far[-1:] * _LOOKAHEAD
        found: dict[int, dict[object, tuple[float, _Change]]] = {}
        for at, changes in self._matches(words):
            for change in changes:
                start, end = at + change.start, at + change.end
                gain = change.score - so_far[end + _LOOKAHEAD] + so_far[start]
                state = states[start]
                for word in change.words + words[end : end + _LOOKAHEAD]:
                    gain += advance(state, word, state := new_state())
                    if gain < -_SHORTLIST_MARGIN:
                        break
                else:
                    at_start = found.setdefault(start, {})
                    if (key := (end, change.words)) not in at_start or gain > at_start[key][0]:
                        at_start[key] = (gain, change)
        return found

    def _matches(self, words: Words) -> Iterator[tuple[int, list[_Change]]]:
        for start in range(len(words)):
            for end in range(start + 1, min(start + LONGEST_PHRASE + 1, len(words))):
                source = self._sources.get(" ".join(words[start:end]))
                if source is not None and not words[end].startswith(JOINER):
                    yield start, self._changes(source)

    def _best_changes(self, source: int) -> list[_Change]:
        first, last = self._table.starts[source : source + 2].tolist()
        choices = self._table.choices[first:last]
        scores = self._table.features[first:last] @ self._weights
        best = np.argsort(-scores - self._lm_score[choices], kind="stable")[:_TABLE_LIMIT].tolist()
        old = self._table.sources[source].split()
        return [
            _Change(
                float(scores[at]),
                *_trim_common_words(old, self._table.targets[choices[at]]),
                first + at,
            )
            for at in best
        ]

    def _copy_arc(self, piece: str) -> Arc:
        return Arc("", (self._models.step([piece], [piece]),), 0)


def _trim_common_words(old: Words, target: str) -> tuple[int, int, tuple[str, ...]]:
    """The part of `old` that changes, which is one piece at least, and what replaces it."""
    start, end, new = 0, len(old), target.split()
    while new and end - start > 1 and old[start] == new[0]:
        start += 1
        del new[0]
    while new and end - start > 1 and old[end - 1] == new[-1]:
        end -= 1
        del new[-1]
    return start, end, tuple(new)


def _output_pieces(path: list[Arc]) -> list[str]:
    return [word for arc in path for word in arc.words[0].words]
