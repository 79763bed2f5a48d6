"""What goes in and what comes out: one shape for the CLI, Kafka, HTTP, chat and the library."""

import json
from collections.abc import Mapping
from enum import StrEnum
from typing import Any

import msgspec
from msgspec import Struct

MAX_MESSAGE_LENGTH = 50_000
"""In code points. A longer message is refused whole, never cut."""


class Language(StrEnum):
    ENGLISH = "english"
    SINGLISH = "singlish"
    SINHALA = "sinhala"
    OTHER = "other"


class Options(Struct, frozen=True, kw_only=True):
    """What to do with one message. They travel with it, so one batch can serve many chats."""

    stages: tuple[str, ...] = ("route", "normalize", "translate", "correct", "moderate")
    expected: Language | None = None
    """The language that the request implies. Routing takes it as a strong prior."""
    mask: bool = False
    """Replace personal details with placeholders before anything else, in `original` too."""
    rewrite: bool = True
    """When false the result has flags but no edits."""
    keep_english: bool = False
    """Leave the English words in Singlish as typed."""
    spell_english: bool = False
    """Write the English words in Singlish in Sinhala letters, as they sound."""
    glossary: Mapping[str, str] = {}
    """Words or phrases as typed, each with the Sinhala that it must become."""
    words: tuple[str, ...] = ()
    """Words that are right as they stand."""
    ignored_kinds: tuple[str, ...] = ()
    """Kinds of edit never to make."""
    tokenized: bool = False
    """Read and write English as the benchmarks do, with spaces around punctuation."""
    blocklist: tuple[str, ...] = ()
    """Words and phrases always to flag."""
    allowlist: tuple[str, ...] = ()
    """Words and phrases never to flag."""
    allowed_links: tuple[str, ...] = ()
    """If any are given, links to other sites are flagged."""
    denied_links: tuple[str, ...] = ()
    """Sites whose links are flagged."""

    def __post_init__(self) -> None:
        if self.keep_english and self.spell_english:
            raise ValueError("keep_english and spell_english cannot both be set")


ANY_SPAN = "*"
"""In `Stage.may_edit`, every kind of protected span."""


class Span(Struct, frozen=True, gc=False):
    """A stretch of text, in code points, that no edit may touch."""

    start: int
    end: int
    kind: str


class Link(Struct, frozen=True, gc=False):
    """A URL that a platform hides behind the text from `start` to `end`."""

    start: int
    end: int
    url: str


class Message(Struct, frozen=True):
    """One text to process. Its `id` comes back in its result."""

    text: str
    id: str | None = None
    options: Options = Options()
    protected: tuple[Span, ...] = ()
    """Spans that only the source knows of, such as code that a platform marks outside the text."""
    hidden_links: tuple[Link, ...] = ()


class Edit(Struct, frozen=True, omit_defaults=True, gc=False):
    """A change to a text.

    Attributes:
        start: Where the text to replace starts, in code points.
        end: Where it ends. For an insertion, the same as `start`.
        replacement: The new text.
        kind: A short name, by which `correction.ignore` can switch such edits off.
        reason: One sentence for the writer.
        alternatives: Other replacements, likeliest first.
        score: The chance, from 0 to 1, that the edit is right, if its processor estimates it.
    """

    start: int
    end: int
    replacement: str
    kind: str
    reason: str | None = None
    alternatives: tuple[str, ...] = ()
    score: float | None = None


class Flag(Struct, frozen=True, gc=False):
    """Something in a message that a moderator may want to act on.

    Attributes:
        kind: Such as `abuse` or `spam`.
        score: From 0 to 1. A rule that matches gives 1.
        start: Where the evidence starts in the original text, in code points.
        end: Where it ends.
        reason: A few words for the moderator.
    """

    kind: str
    score: float
    start: int
    end: int
    reason: str


class Cause(StrEnum):
    TOO_LONG = "too_long"
    NOT_UNICODE = "not_unicode"
    STAGE_FAILED = "stage_failed"
    DEADLINE = "deadline"
    WORKER_DIED = "worker_died"


class Failure(Struct, frozen=True, omit_defaults=True, gc=False):
    """Why a message missed one stage or, when `stage` is None, all of them."""

    kind: Cause
    reason: str
    stage: str | None = None


class Result(Struct, frozen=True):
    """Offsets count code points in `original`. Applied to it, `edits` give `text`."""

    id: str | None
    original: str
    text: str
    language: Language = Language.OTHER
    edits: tuple[Edit, ...] = ()
    flags: tuple[Flag, ...] = ()
    errors: tuple[Failure, ...] = ()
    suggestions: tuple[Edit, ...] = ()
    """Edits that were not sure enough to apply. None overlaps another, or one of `edits`."""
    confidence: float = 1.0
    """The chance, from 0 to 1, that all of the edits are right."""

    @classmethod
    def refused(cls, message: Message, cause: Cause, reason: str) -> "Result":
        """The result of a message that could not be processed at all: its text, untouched."""
        errors = (Failure(cause, reason),)
        # Text that was to be masked, and could not be, is withheld.
        text = "" if message.options.mask else message.text
        return cls(message.id, text, text, errors=errors, confidence=0.0)

    @property
    def refusal(self) -> Failure | None:
        return next((error for error in self.errors if error.stage is None), None)

    def to_dict(self) -> dict[str, Any]:
        fields: dict[str, Any] = msgspec.to_builtins(self)
        return fields

    def to_json(self) -> bytes:
        try:
            return msgspec.json.encode(self)
        except UnicodeEncodeError:
            # A lone surrogate has no UTF-8 form, but JSON can still carry it as an escape.
            return json.dumps(self.to_dict()).encode()
