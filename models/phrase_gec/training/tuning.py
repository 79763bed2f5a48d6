"""Tunes the feature weights on a dev set by minimum error rate training, for MaxMatch or GLEU."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from nivaradi.models.decoder.mert import coordinate_descent
from nivaradi.models.phrase_gec.segmentation import BpeSegmenter, Words
from nivaradi.models.phrase_gec.smt import PhraseBasedSystem
from nivaradi.models.scores import gleu, maxmatch
from nivaradi.models.scores.m2 import Annotated, Annotation
from nivaradi.models.spelling.words import as_tokens, from_tokens

_ROUNDS = 3
_L2_PENALTY = 0.05


@dataclass(frozen=True)
class DevSet:
    """Sentences in benchmark tokens. With `annotated` it is scored by MaxMatch, else by GLEU."""

    sources: list[list[str]]
    references: list[list[list[str]]]
    annotated: list[Annotated] | None = None

    @property
    def metric(self) -> str:
        return "f0.5" if self.annotated else "gleu"

    def counts(self, index: int, output: Words) -> Sequence[float]:
        if self.annotated:
            return maxmatch.corpus_counts([self.annotated[index]], [output])[0]
        return gleu.sentence_counts(self.sources[index], self.references[index], output)

    def score(self, counts: np.ndarray) -> float:
        return (maxmatch.f_score if self.annotated else gleu.score)(counts.tolist())

    def reversed(self) -> "DevSet":
        """For the system that makes errors: from each first reference to its faulty sentence."""
        return DevSet(
            [own[0] for own in self.references],
            [[source] for source in self.sources],
            self.annotated and [_reversed_annotations(sentence) for sentence in self.annotated],
        )


def tune(
    system_with: Callable[[Sequence[float]], PhraseBasedSystem],
    start: Sequence[float],
    dev: DevSet,
    segmenter: BpeSegmenter,
    spell: Callable[[Words], Words],
) -> tuple[Sequence[float], float]:
    """The best weights that were tried, and their score."""
    sentences = [spell(_words(tokens)) for tokens in dev.sources]
    inputs = [segmenter.encode(words) for words in sentences]

    @cache
    def measure(index: int, pieces: tuple[str, ...]) -> Sequence[float]:
        return dev.counts(index, as_tokens(segmenter.decode(pieces, sentences[index])))

    # For each sentence: a candidate's features -> its counts.
    pools: list[dict[tuple[float, ...], Sequence[float]]] = [{} for _ in inputs]
    weights, tried = start, []
    for _ in range(_ROUNDS):
        system, chosen = system_with(weights), []
        for index, (pieces, pool) in enumerate(zip(inputs, pools, strict=True)):
            found = {tuple(f): measure(index, tuple(o)) for f, o in system.candidates(pieces)}
            chosen.append(next(iter(found.values())))
            pool.update(found)
        tried.append((weights, dev.score(np.sum(chosen, axis=0))))
        weights = coordinate_descent(
            pools, np.array(start), lambda counts: -dev.score(counts), _L2_PENALTY
        )
    translate = system_with(weights).translate
    chosen = [measure(index, tuple(translate(pieces))) for index, pieces in enumerate(inputs)]
    tried.append((weights, dev.score(np.sum(chosen, axis=0))))
    return max(tried, key=lambda attempt: attempt[1])


def _words(tokens: list[str]) -> list[str]:
    """The words that users would type, unless writing them back would change the tokens."""
    words = from_tokens(tokens)
    return words if as_tokens(words) == tokens else tokens


def _reversed_annotations(sentence: Annotated) -> Annotated:
    edits = sentence.annotations[0]
    undone, growth, cursor = [], 0, 0
    for start, end, (correction, *_) in sorted(edits, key=lambda edit: edit[:2]):
        if start >= cursor:
            wrong = tuple(sentence.source[start:end])
            undone.append(Annotation(start + growth, start + growth + len(correction), (wrong,)))
            growth, cursor = growth + len(correction) - len(wrong), end
    return Annotated(sentence.corrected(edits), {"0": undone})
