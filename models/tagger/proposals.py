"""Turns the tagger's probabilities into the edits that they stand for."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from nivaradi.models.spelling.words import cased_like
from nivaradi.models.tagger.labels import INSERTIONS, EditTag
from nivaradi.models.tagger.model import Prediction, Tagger

_NEGLIGIBLE = 0.07
# Replacements share their action's probability, and ranking them is slow.
_WORTH_RANKING = 0.12
_ACTIONS = tuple(EditTag)


@dataclass(frozen=True, slots=True)
class Proposal:
    """`words` in place of those from `start` to `end`. An insertion has no action."""

    start: int
    end: int
    words: tuple[str, ...]
    action: EditTag | None
    probability: float


def propose(tagger: Tagger, words: Sequence[str], prediction: Prediction) -> list[Proposal]:
    proposals = [
        Proposal(at, at, (INSERTIONS[label],), None, float(prediction.insertions[at, label]))
        for at, label in np.argwhere(prediction.insertions > _NEGLIGIBLE).tolist()
        if label
    ]
    for at in np.flatnonzero(prediction.actions[:, EditTag.KEEP] < 1 - _NEGLIGIBLE).tolist():
        # Several actions can end in the same word, as PLURAL and THIRD_PERSON do for "use".
        routes: dict[tuple[int, tuple[str, ...]], list[tuple[float, EditTag]]] = defaultdict(list)
        for action, chance in zip(_ACTIONS, prediction.actions[at].tolist(), strict=True):
            least = _WORTH_RANKING if action is EditTag.REPLACE else _NEGLIGIBLE / 6
            if action and chance > least:
                for span, new, share in _outcomes(
                    tagger, action, words[at : at + 2], prediction.embeddings[at]
                ):
                    routes[at + span, new].append((chance * share, action))
        proposals += [
            Proposal(at, end, new, max(ways)[1], total)
            for (end, new), ways in routes.items()
            if (total := sum(chance for chance, _ in ways)) > _NEGLIGIBLE
            and new != tuple(words[at:end])
        ]
    return proposals


def _outcomes(
    tagger: Tagger, action: EditTag, pair: Sequence[str], embedding: np.ndarray
) -> Iterator[tuple[int, tuple[str, ...], float]]:
    """How many words the action takes, what it leaves, and that outcome's share of the action."""
    word = pair[0]
    if action is EditTag.DELETE:
        yield 1, (), 1
    elif action is EditTag.REPLACE:
        if choices := tagger.replacements.get(word.lower()):
            shares = tagger.word_probabilities(embedding, choices)
            for index in np.flatnonzero(shares > _NEGLIGIBLE / 6).tolist():
                yield 1, tuple(_cased(word, choices[index]).split()), float(shares[index])
    elif action in (EditTag.JOIN_NEXT, EditTag.SWAP_NEXT):
        if len(pair) == 2 and pair[0][0].isalpha() and pair[1][0].isalpha():
            yield 2, ("".join(pair),) if action is EditTag.JOIN_NEXT else (pair[1], word), 1
    else:
        yield 1, (tagger.forms.apply(action, word),), 1


def _cased(word: str, choice: str) -> str:
    if choice.partition("'")[0] == "i":
        return "I" + choice[1:]
    return choice if word == "I" else cased_like(word, choice)
