"""Capitals and spacing that prose must have, and that are a matter of taste in chat."""

import re
from collections.abc import Iterator

from nivaradi.models.spelling.speller import Speller
from nivaradi.models.spelling.words import capitalized
from nivaradi.processors.correct.passage import Change, Passage

# Not after an ellipsis, or what may be an abbreviation: "Corp." and "p.m.".
_SENTENCE_END = re.compile(r"(?:\A|\s)(?:[a-z'’-]{2,}|[A-Z][a-z]{4,})[)\"”]? ?\.\s+\Z")
_PRONOUN = re.compile(r"i(?:'(?:m|ve|ll|d))?")
# In log10. A name in code, such as `item.Name`, is rarer than the words that open sentences.
_COMMON = 3.4


def missing_capitals(passage: Passage) -> Iterator[Change]:
    before = passage.draft.text[max(passage.offset - 30, 0) : passage.offset]
    opens = not passage.offset or before.endswith("\n\n") or _SENTENCE_END.search(before)
    for at, word in enumerate(passage.words[:-1]):
        if _PRONOUN.fullmatch(word) and passage.words[at + 1][0].isalpha():
            reason = "The pronoun “I” is always a capital."
        elif not at and opens and word.islower() and (len(word) > 1 or word == "a"):
            reason = "A sentence starts with a capital."
        else:
            continue
        yield Change(at, at + 1, (capitalized(word),), "capitalization", reason)


def missing_spaces(passage: Passage, speller: Speller) -> Iterator[Change]:
    words = passage.words
    for at in range(1, len(words) - 1):
        before, mark, after = words[at - 1 : at + 2]
        if mark not in (".", ",") or passage.has_space_before(at + 1):
            continue
        ordinary = before.islower() and len(before) > 2 and speller.knows(before)
        fits = after.istitle() if mark == "." else after.isalpha()
        if ordinary and fits and speller.rarity(after) < _COMMON:
            reason = f"Leave a space after “{mark}”."
            yield Change(at - 1, at + 2, (before, mark, after), "spacing", reason)
