"""The contract between the pipeline and a processor: drafts go in, findings come out."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Sequence
from enum import StrEnum
from functools import cached_property
from itertools import compress
from operator import attrgetter
from typing import Protocol

from msgspec import Struct
from msgspec.structs import replace

from nivaradi.processors.edit_policy import EditPolicy
from nivaradi.processors.edits import (
    apply_edits,
    compose,
    joint_score,
    overlaps,
    replaced_spans,
    resolve_overlaps,
    shift_offsets,
    shift_spans,
    to_original,
)
from nivaradi.processors.message import Edit, Failure, Flag, Language, Link, Message, Result, Span
from nivaradi.processors.protect import find_protected, merge
from nivaradi.processors.tokens import WORD_KINDS, Token, tokenize

_start = attrgetter("start")
_NONE_REFUSED: Counter[str] = Counter()
_WORD_LIKE_SPANS = ("acronym", "identifier", "unit")


class Output(StrEnum):
    """What a stage declares that it produces, so that nothing else needs to know its name."""

    SENTENCES = "sentences"
    """The message's sentences, each with its language."""
    EDITS = "edits"
    FLAGS = "flags"
    SINHALA_SCRIPT = "sinhala script"
    """Its edits put Singlish into Sinhala script."""
    MASKS = "masks"
    """Edits to the message itself: they come first, and nothing later sees what they replace."""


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
    protected: Sequence[Span] = ()
    """More spans for later stages to leave alone, with offsets in `draft.text`."""
    sound_spellings: Collection[str] = ()
    """Words, in lower case, whose digits stand for sounds and may be replaced, such as `2day`."""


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
        self._sound_spellings: set[str] = set()

    @cached_property
    def original_protected(self) -> list[Span]:
        return find_protected(self.message.text, self.message.protected)

    @cached_property
    def protected(self) -> list[Span]:
        return self._less_glossary(self.original_protected)

    @cached_property
    def tokens(self) -> list[Token]:
        return tokenize(self.text, self.protected)

    def tokens_in(self, sentence: Sentence) -> list[Token]:
        """The tokens of one of `sentences`."""
        first = bisect_left(self.tokens, sentence.start, key=_start)
        return self.tokens[first : bisect_left(self.tokens, sentence.end, first, key=_start)]

    def accept(self, findings: Findings, may_edit: Collection[str] = ()) -> Counter[str]:
        """Take in a stage's findings. This is the one place where a message's text changes.

        Returns how many edits were refused, for each cause.
        """
        if findings.sentences:
            self.sentences = findings.sentences
            self.language = self._main_language()
        if findings.protected:
            self.protected = merge([*self.protected, *self._less_glossary(findings.protected)])
            vars(self).pop("tokens", None)
        self._sound_spellings.update(findings.sound_spellings)
        self.flags += findings.flags
        edits: list[Edit] = []
        refused = _NONE_REFUSED
        if findings.edits or findings.suggestions:
            policy = self._policy(may_edit)
            edits, refused = policy.permitted(findings.edits), policy.refused
            if findings.suggestions:
                self.suggestions += to_original(policy.permitted(findings.suggestions), self.edits)
        if edits:
            self._rewrite(edits)
        confidence = joint_score(edits) if findings.confidence is None else findings.confidence
        if confidence is not None:
            self.confidence *= confidence
        return refused

    def masked(self, findings: Findings, may_edit: Collection[str]) -> Message:
        """The message as if it had been typed with these edits, each of them protected."""
        policy = EditPolicy(self.text, self.original_protected, may_edit, (), ())
        if not findings.edits or not (edits := policy.permitted(findings.edits)):
            return self.message
        known = _spans_after(merge(self.message.protected), edits)
        links = (
            Link(start, end, link.url)
            for link in self.message.hidden_links
            for start, end in [shift_offsets((link.start, link.end), edits)]
        )
        return replace(
            self.message,
            text=apply_edits(self.text, edits),
            protected=tuple(merge([*known, *replaced_spans(edits)])),
            hidden_links=tuple(links),
        )

    def result(self) -> Result:
        id_, original = self.message.id, self.message.text
        flags, errors = tuple(self.flags), tuple(self.errors)
        if not self.options.rewrite:
            return Result(id_, original, original, self.language, (), flags, errors)
        edits, confidence = tuple(self.edits), round(self.confidence, 4)
        offered = (
            tuple(resolve_overlaps(original, self.suggestions, edits)) if self.suggestions else ()
        )
        return Result(
            id_, original, self.text, self.language, edits, flags, errors, offered, confidence
        )

    @cached_property
    def _glossary_words(self) -> set[str]:
        return set(" ".join(self.options.glossary).lower().split())

    def _less_glossary(self, spans: Sequence[Span]) -> list[Span]:
        """The user's glossary may say what `HR` or `covid19` is to become."""
        return [
            span
            for span in spans
            if span.kind not in _WORD_LIKE_SPANS
            or self.text[span.start : span.end].lower() not in self._glossary_words
        ]

    def _policy(self, may_edit: Collection[str]) -> EditPolicy:
        sounded = self._sound_spellings
        if self.options.glossary and any(map(str.isdecimal, self.text)):
            sounded = sounded | self._glossary_words
        return EditPolicy(self.text, self.protected, may_edit, self.options.ignored_kinds, sounded)

    def _rewrite(self, edits: list[Edit]) -> None:
        self.protected = _spans_after(self.protected, edits)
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


def _spans_after(spans: list[Span], edits: list[Edit]) -> list[Span]:
    """Where the spans stand after the edits. What an edit puts into a span is protected too."""
    inside = [overlaps(edit, spans) for edit in edits] if spans else []
    if not any(inside):
        return shift_spans(spans, edits)
    bounds = shift_offsets((at for span in spans for at in (span.start, span.end)), edits)
    moved = map(Span, bounds[::2], bounds[1::2], (span.kind for span in spans))
    written = compress(replaced_spans(edits), inside)
    return merge(span for span in (*moved, *written) if span.start < span.end)


class Processor(Protocol):
    """What a stage builds. It runs in a worker process, so it may block."""

    def process(self, drafts: Sequence[Draft]) -> Sequence[Findings]:
        """Return one `Findings` for each draft, in order, and keep no state between messages."""
