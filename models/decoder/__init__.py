"""Monotone beam search over a word lattice under an n-gram model, as in Moses' stack decoder."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from math import inf
from operator import itemgetter, mul
from typing import Any

import kenlm
from msgspec import Struct

from nivaradi.models.ngram import END


class Arc(Struct, gc=False):
    """One candidate for the `span` input tokens that start where the arc is listed.

    An arc does not know its position, so a word's arcs can be built once and reused.
    """

    text: str  # what to write; the search does not look at it
    words: tuple[Any, ...]  # what the language model sees: any number of words
    score: float  # `weigh(features, weights)`; higher is better
    features: tuple[float, ...] = ()  # only for fitting the weights
    span: int = 1


Lattice = Sequence[Sequence[Arc]]
"""For each input token, the arcs that start there. Some path must reach the end."""

# Score, language model state, last arc, the hypothesis before it.
_Hypothesis = tuple[float, Any, Any, Any]
_score = itemgetter(0)


def weigh(features: Sequence[float], weights: Sequence[float]) -> float:
    return float(sum(map(mul, features, weights)))


@dataclass(frozen=True)
class Decoder:
    """A path scores its arcs' scores plus the log10 probability of its words.

    At each token, at most `beam` hypotheses go on, none more than `margin` behind the best.
    """

    language_model: kenlm.Model
    beam: int = 6
    margin: float = 4.0
    new_state: Callable[[], Any] = kenlm.State  # a model that stands in for KenLM's has its own

    def best(self, lattice: Lattice) -> list[Arc]:
        return _path(max(self._search(lattice, recombine=True), key=_score))

    def n_best(self, lattice: Lattice) -> list[tuple[float, list[Arc]]]:
        """Up to `beam` paths with their scores, best first."""
        finished = sorted(self._search(lattice, recombine=False), key=_score, reverse=True)
        return [(hypothesis[0], _path(hypothesis)) for hypothesis in finished[: self.beam]]

    def _search(self, lattice: Lattice, *, recombine: bool) -> list[_Hypothesis]:
        # This loop is the product's hottest, hence the tuples and local names.
        advance, new_state = self.language_model.BaseScore, self.new_state
        beam, margin = self.beam, self.margin
        start = new_state()
        self.language_model.BeginSentenceWrite(start)
        stacks: list[dict[object, _Hypothesis]] = [{} for _ in range(len(lattice) + 1)]
        stacks[0][start] = (0.0, start, None, None)
        thresholds = [-inf] * len(stacks)
        for position, arcs in enumerate(lattice):
            hypotheses: Collection[_Hypothesis] = stacks[position].values()
            if len(hypotheses) > 1:
                hypotheses = sorted(hypotheses, key=_score, reverse=True)[:beam]
            for hypothesis in hypotheses:
                so_far, context, _, _ = hypothesis
                if so_far < thresholds[position]:
                    break
                for arc in arcs:
                    score, state, end = so_far + arc.score, context, position + arc.span
                    for word in arc.words:
                        score += advance(state, word, state := new_state())
                    if score < thresholds[end]:
                        continue
                    if score - margin > thresholds[end]:
                        thresholds[end] = score - margin
                    stack = stacks[end]
                    key = state if recombine else len(stack)
                    if (existing := stack.get(key)) is None or score > existing[0]:
                        stack[key] = (score, state, arc, hypothesis)
        return [
            (score + advance(state, END, new_state()), state, arc, previous)
            for score, state, arc, previous in stacks[-1].values()
        ]


def _path(hypothesis: _Hypothesis) -> list[Arc]:
    arcs = []
    while hypothesis[2] is not None:
        arcs.append(hypothesis[2])
        hypothesis = hypothesis[3]
    return arcs[::-1]
