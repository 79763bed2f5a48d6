"""Capitals and commas are owed in prose, and a matter of taste in chat."""

import itertools
import re
from collections.abc import Iterator

from nivaradi.models.spelling.words import capitalized
from nivaradi.processors.correct.passage import Change, Passage

_PROSE_WORDS = 9
_FULL_STOP = re.compile(r"(?<![.A-Z])\.[\s\"'”’)]*\Z")
_SENTENCE_END = re.compile(r"(?:\w\w|[\w)\"”] )\.\s+\Z")
_PRONOUN = re.compile(r"i(?:'(?:m|ve|ll|d))?")


def is_prose(text: str) -> bool:
    """Whether the writer took the trouble to write a long sentence and to close it."""
    return (
        bool(_FULL_STOP.search(text[-12:])) and len(text.split(None, _PROSE_WORDS)) > _PROSE_WORDS
    )


def missing_capitals(passage: Passage) -> Iterator[Change]:
    words, before = passage.words, passage.draft.text[max(passage.offset - 12, 0) : passage.offset]
    opens = not passage.offset or _SENTENCE_END.search(before)
    for at, (word, after) in enumerate(itertools.pairwise(words)):
        if _PRONOUN.fullmatch(word) and after[0].isalpha():
            reason = "The pronoun “I” is always a capital."
        elif not at and opens and word.islower():
            reason = "A sentence starts with a capital."
        else:
            continue
        yield Change(at, at + 1, (capitalized(word),), "capitalization", reason)
