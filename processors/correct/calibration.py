"""Fits the logistic regression that turns a candidate edit's features into its score."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from nivaradi.models.logistic import sigmoid
from nivaradi.models.routing.origins import WordOrigins
from nivaradi.models.spelling.speller import Speller
from nivaradi.models.spelling.words import from_tokens, split
from nivaradi.models.tagger.model import Tagger
from nivaradi.processors.correct.passage import Change, Passage
from nivaradi.processors.correct.processor import Correct
from nivaradi.processors.correct.selection import EditCandidate, Features
from nivaradi.processors.draft import Draft, Sentence
from nivaradi.processors.message import Language, Message, Options

_BATCH_SIZE = 64
_NEWTON_STEPS = 12
# A feature that is seen less often would be fitted to a few sentences.
_MIN_COUNT = 10
# References rewrite freely, so one in four that agrees is worth more than a quarter.
_AGREEMENT_POWER = 0.6


class CorrectedText(NamedTuple):
    sentences: Sequence[str]
    """Each with the space or line break that follows it."""
    references: Sequence[Sequence[str]]
    """Each sentence's corrections."""
    tokenized: bool = False
    coverage: float = 1.0
    """The share of right edits that the references make. Dividing by it corrects for the rest,
    as in learning from positive and unlabelled data (Elkan and Noto 2008)."""


class LabelledEdit(NamedTuple):
    features: Features
    target: float
    """How far the references agree with the edit. Its mean is the chance of being right."""


class EditCollector(Correct):
    """Corrects as usual, and labels each candidate on the way."""

    def __init__(self, speller: Speller, origins: WordOrigins, tagger: Tagger) -> None:
        super().__init__(speller, origins, tagger)
        self._references: dict[tuple[Draft, int], tuple[list[list[str]], float]] = {}
        self._edits: list[LabelledEdit] = []

    def collect(self, texts: Sequence[CorrectedText]) -> list[LabelledEdit]:
        self._edits = []
        for at in range(0, len(texts), _BATCH_SIZE):
            self._references.clear()
            self.process([*map(self._draft, texts[at : at + _BATCH_SIZE])])
        return self._edits

    def _draft(self, text: CorrectedText) -> Draft:
        draft = Draft(Message("".join(text.sentences), options=Options(tokenized=text.tokenized)))
        spans = pairwise(accumulate(map(len, text.sentences), initial=0))
        draft.sentences = [Sentence(start, end, Language.ENGLISH) for start, end in spans]
        for sentence, references in zip(draft.sentences, text.references, strict=True):
            words = (from_tokens(r.split()) if text.tokenized else split(r) for r in references)
            self._references[draft, sentence.start] = [*words], text.coverage
        return draft

    def score(self, passage: Passage, candidates: list[EditCandidate]) -> list[Change]:
        references, coverage = self._references[passage.draft, passage.offset]
        words = passage.words
        for change, features in candidates:
            new = [*words[: change.start], *change.words, *words[change.end :]]
            exact = change.kind == "capitalization" or "mechanical: article" in features
            nearer = [_distance(new, r, exact) < _distance(words, r, exact) for r in references]
            # Spacing does not show in the words.
            if new != words:
                agreement = np.mean(nearer) ** _AGREEMENT_POWER
                self._edits.append(LabelledEdit(features, agreement / coverage))
        return super().score(passage, candidates)


def _distance(words: list[str], reference: list[str], exact: bool) -> int:
    """Capitals, and "a" against "an", are put right after the edit is chosen."""
    sides = (words, reference)
    folded = ([("a" if w.lower() == "an" else w.lower()) for w in side] for side in sides)
    return Levenshtein.distance(*(sides if exact else folded))


def fit_calibration(
    edits: Sequence[LabelledEdit], prior: Mapping[str, float], l2_penalty: float
) -> dict[str, float]:
    """Newton's method. The penalty is on the distance from `prior`, so few edits move it little."""
    counts = Counter(name for features, _ in edits for name in features if features[name])
    names = sorted({name for name, count in counts.items() if count >= _MIN_COUNT} | {*prior})
    x = np.array([[features.get(name, 0) for name in names] for features, _ in edits], float)
    x = x.reshape(len(edits), len(names))
    targets = np.array([target for _, target in edits])
    start = np.array([prior.get(name, 0.0) for name in names])
    weights = start.copy()
    for _ in range(_NEWTON_STEPS):
        chances = sigmoid(x @ weights)
        gradient = x.T @ (chances - targets) + l2_penalty * (weights - start)
        hessian = x.T * (chances * (1 - chances)) @ x + l2_penalty * np.eye(len(names))
        step = np.linalg.solve(hessian, gradient)
        weights -= step / np.abs(step).max(initial=1)
    return {name: round(weight, 3) for name, weight in zip(names, weights.tolist(), strict=True)}
