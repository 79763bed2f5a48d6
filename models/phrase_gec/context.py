"""The three models that judge a phrase by what came before it, as one model for the decoder."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import kenlm
from rapidfuzz.distance import Levenshtein

from nivaradi.models.ngram import END
from nivaradi.models.phrase_gec.classes import ClassModel
from nivaradi.models.phrase_gec.text import Words

FEATURES = ("class_model", "operation_model")


class Step(NamedTuple):
    """One phrase, as each model sees it."""

    words: Words
    classes: bytes
    operations: Words


@dataclass(slots=True, unsafe_hash=True)
class State:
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
class ContextModel:
    """Has the methods of a KenLM model that the decoder calls, but takes a `Step` for a word."""

    words: kenlm.Model
    classes: ClassModel | None = None
    operations: kenlm.Model | None = None
    weights: Sequence[float] = (0, 0)
    """For the last two. The word model's is one."""

    def step(self, source: Words, target: Words) -> Step:
        classes = self.classes.encode(target) if self.classes else b""
        return Step(target, classes, operations(source, target) if self.operations else ())

    def scores(self, steps: list[Step]) -> tuple[float, float, float]:
        """The unweighted log10 probability of a sentence under each model."""
        words = [word for step in steps for word in step.words]
        units = " ".join(unit for step in steps for unit in step.operations)
        return (
            self.words.score(" ".join(words)),
            self.classes.score(words) if self.classes else 0,
            self.operations.score(units) if self.operations else 0,
        )

    def BeginSentenceWrite(self, state: State) -> None:  # noqa: N802
        self.words.BeginSentenceWrite(words := kenlm.State())
        state.words = words
        if self.classes:
            state.classes = self.classes.start
        if self.operations:
            self.operations.BeginSentenceWrite(units := kenlm.State())
            state.operations = units

    def BaseScore(self, before: State, step: Step | str, after: State) -> float:  # noqa: N802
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
