"""The features that depend on earlier output, as one language model for the decoder.

They are a word 5-gram model, a word class model, and an operation sequence model (Durrani et
al. 2011).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import kenlm
from rapidfuzz.distance import Levenshtein

from nivaradi.models.ngram import END
from nivaradi.models.phrase_gec.class_lm import ClassLanguageModel
from nivaradi.models.phrase_gec.segmentation import Words

FEATURES = ("class_model", "operation_model")


class LmTokens(NamedTuple):
    """One phrase, as each model sees it."""

    words: Words
    classes: bytes
    operations: Words


@dataclass(slots=True, unsafe_hash=True)
class LmStates:
    words: kenlm.State = None
    classes: int = 0
    operations: kenlm.State = None


def operations(source: Words, target: Words) -> list[str]:
    """The units of an operation sequence model. In monotone order there are no gaps or jumps."""
    units: list[str] = []
    for block in Levenshtein.opcodes(source, target):
        old, new = (
            source[block.src_start : block.src_end],
            target[block.dest_start : block.dest_end],
        )
        units += old if block.tag == "equal" else [f"{'+'.join(old)}→{'+'.join(new)}"]
    return units


@dataclass(frozen=True)
class StatefulFeatures:
    """Has the KenLM methods that the decoder calls, but takes `LmTokens` for a word."""

    words: kenlm.Model
    classes: ClassLanguageModel | None = None
    operations: kenlm.Model | None = None
    weights: Sequence[float] = (0, 0)
    """For the last two. The word model's is one."""

    def step(self, source: Words, target: Words) -> LmTokens:
        classes = self.classes.encode(target) if self.classes else b""
        return LmTokens(target, classes, operations(source, target) if self.operations else ())

    def scores(self, steps: list[LmTokens]) -> tuple[float, float, float]:
        """The unweighted log10 probability of a sentence under each model."""
        words = [word for step in steps for word in step.words]
        units = " ".join(unit for step in steps for unit in step.operations)
        return (
            self.words.score(" ".join(words)),
            self.classes.score(words) if self.classes else 0,
            self.operations.score(units) if self.operations else 0,
        )

    def BeginSentenceWrite(self, state: LmStates) -> None:  # noqa: N802
        self.words.BeginSentenceWrite(words := kenlm.State())
        state.words = words
        if self.classes:
            state.classes = self.classes.start
        if self.operations:
            self.operations.BeginSentenceWrite(units := kenlm.State())
            state.operations = units

    def BaseScore(  # noqa: N802
        self, before: LmStates, step: LmTokens | str, after: LmStates
    ) -> float:
        words, classes, units = self.step([END], [END]) if isinstance(step, str) else step
        total, state = 0.0, before.words
        for word in words:
            total += self.words.BaseScore(state, word, state := kenlm.State())
        after.words = state
        if self.classes:
            score, after.classes = self.classes.advance(before.classes, classes)
            total += self.weights[0] * score
        if self.operations:
            score, state = 0.0, before.operations
            for unit in units:
                score += self.operations.BaseScore(state, unit, state := kenlm.State())
            after.operations = state
            total += self.weights[1] * score
        return total
