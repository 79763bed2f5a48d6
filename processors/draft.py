"""The contract between the pipeline and a processor: drafts go in, findings come out."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from enum import StrEnum
from functools import cached_property
from operator import attrgetter
from typing import Protocol

from msgspec import Struct

from nivaradi.processors.edits import (
    apply_edits,
    compose,
    joint_score,
    settle,
    shift_offsets,
    shift_spans,
    to_original,
)
from nivaradi.processors.message import Edit, Failure, Flag, Language, Message, Result, Span
from nivaradi.processors.protect import find_protected
from nivaradi.processors.tokens import WORD_KINDS, Token, tokenize

_start = attrgetter("start")


class Output(StrEnum):
    """What a stage declares that it produces, so that nothing else needs to know its name."""

    SENTENCES = "sentences"
    """The message's sentences, each with its language."""
    EDITS = "edits"
    FLAGS = "flags"
    SINHALA_SCRIPT = "sinhala script"
    """Its edits put Singlish into Sinhala script."""


class Sentence(Struct, frozen=True, gc=False):
    """Sentences tile their text: each starts where the last one ended."""

    start: int
    end: int
    language: Language


class Findings(Struct, frozen=True):
    """What one processor reports about one draft. The pipeline decides what becomes of it."""

    edits: Sequence[Edit] = ()
    """With offsets in `draft.text`."""
    flags: Sequence[Flag] = ()
    """With offsets in `draft.message.text`, the original."""
    sentences: Sequence[Sentence] = ()
    """From a router, with offsets in `draft.text`."""
    suggestions: Sequence[Edit] = ()
    """Edits to offer and not to apply, with offsets in `draft.text`."""
    confidence: float | None = None
    """The chance that the stage got the message right. By default, the product of the scores."""


class Draft:
    """A message on its way through the pipeline. Processors read it and never change it."""

    def __init__(self, message: Message) -> None:
        self.message = message
        self.options = message.options
        self.text = message.text
        """As the stages so far have left it. `protected`, `tokens` and `sentences` follow it."""
        self.sentences: Sequence[Sentence] = ()
        self.language = Language.OTHER
        self.edits: Sequence[Edit] = ()
        """All edits so far, with offsets in the original."""
        self.planned: frozenset[Output] = frozenset()
        """What this message's stages produce, those still to run included."""
        self.suggestions: list[Edit] = []
        self.confidence = 1.0
        self.flags: list[Flag] = []
        self.errors: list[Failure] = []

    @cached_property
    def original_protected(self) -> list[Span]:
        return find_protected(self.message.text, self.message.protected)

    @cached_property
    def protected(self) -> list[Span]:
        return self.original_protected

    @cached_property
    def tokens(self) -> list[Token]:
        return tokenize(self.text, self.protected)

    def tokens_in(self, sentence: Sentence) -> list[Token]:
        first = bisect_left(self.tokens, sentence.start, key=_start)
        return self.tokens[first : bisect_left(self.tokens, sentence.end, first, key=_start)]

    def accept(self, findings: Findings) -> None:
        """Take in a stage's findings. This is the one place where a message's text changes."""
        if findings.sentences:
            self.sentences = findings.sentences
            self.language = self._main_language()
        if findings.suggestions:
            self.suggestions += to_original(self._permitted(findings.suggestions), self.edits)
        confidence = findings.confidence
        if findings.edits and (edits := self._permitted(findings.edits)):
            self._rewrite(edits)
            if confidence is None:
                confidence = joint_score(edits)
        if confidence is not None:
            self.confidence *= confidence
        self.flags += findings.flags

    def result(self) -> Result:
        id_, original = self.message.id, self.message.text
        flags, errors = tuple(self.flags), tuple(self.errors)
        if not self.options.rewrite:
            return Result(id_, original, original, self.language, (), flags, errors)
        edits, confidence = tuple(self.edits), round(self.confidence, 4)
        offered = tuple(settle(original, self.suggestions, edits)) if self.suggestions else ()
        return Result(
            id_, original, self.text, self.language, edits, flags, errors, offered, confidence
        )

    def _permitted(self, edits: Sequence[Edit]) -> list[Edit]:
        ignored = self.options.ignored_kinds
        wanted = (edit for edit in edits if edit.kind not in ignored)
        return settle(self.text, wanted, self.protected)

    def _rewrite(self, edits: list[Edit]) -> None:
        self.protected = shift_spans(self.protected, edits)
        self.edits = compose(self.message.text, self.edits, edits)
        self.text = apply_edits(self.text, edits)
        starts = shift_offsets((sentence.start for sentence in self.sentences), edits)
        ends = [*starts[1:], len(self.text)]
        self.sentences = [
            Sentence(start, end, sentence.language)
            for start, end, sentence in zip(starts, ends, self.sentences, strict=False)
        ]
        vars(self).pop("tokens", None)

    def _main_language(self) -> Language:
        if len({sentence.language for sentence in self.sentences}) == 1:
            return self.sentences[0].language
        words: Counter[Language] = Counter()
        for sentence in self.sentences:
            words[sentence.language] += sum(t.kind in WORD_KINDS for t in self.tokens_in(sentence))
        return words.most_common(1)[0][0]


class Processor(Protocol):
    def process(self, drafts: Sequence[Draft]) -> Sequence[Findings]:
        """Return one `Findings` for each draft, in order, and keep no state between messages."""
