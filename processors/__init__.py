"""What happens to a message: its types, its protected spans and the built-in stages."""

from nivaradi.processors.draft import Draft, Findings, Output, Processor, Sentence
from nivaradi.processors.message import (
    ANY_SPAN,
    MAX_MESSAGE_LENGTH,
    Cause,
    Edit,
    Failure,
    Flag,
    Language,
    Link,
    Message,
    Options,
    Result,
    Span,
)
from nivaradi.processors.tokens import Token

__all__ = [
    "ANY_SPAN",
    "MAX_MESSAGE_LENGTH",
    "Cause",
    "Draft",
    "Edit",
    "Failure",
    "Findings",
    "Flag",
    "Language",
    "Link",
    "Message",
    "Options",
    "Output",
    "Processor",
    "Result",
    "Sentence",
    "Span",
    "Token",
]
