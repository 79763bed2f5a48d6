"""Detects near-duplicate messages, and extracts links, addresses, @names and phone numbers."""

from hashlib import blake2b

import regex
from rapidfuzz import fuzz

from nivaradi.models.moderation.letters import plain
from nivaradi.processors.protect import find_protected

SHORTEST_COPY = 12
"""In letters. Two people may well write the same shorter text for different reasons."""
SHORTEST_NEAR_COPY = 30
"""In a shorter text, one changed word changes the meaning."""

_LEAST_SIMILARITY = 85
_NOT_A_LETTER = regex.compile(r"[^\p{L}\p{M}\p{N}]+")
_PHONE = regex.compile(r"\d(?:[ -]?\d){8,14}")


def comparable(text: str) -> str:
    """The text's letters and digits, with case, accents and look-alike letters folded."""
    return _NOT_A_LETTER.sub("", "".join(map(plain, text.split())))


def digest(letters: str) -> str:
    return blake2b(letters.encode(), digest_size=16).hexdigest()


def similarity(first: str, second: str, shortest: int = SHORTEST_NEAR_COPY) -> float:
    """From 85 to 100 if two `comparable` texts are copies, by edit distance, and otherwise 0.

    Under `shortest` letters they must be equal.
    """
    if min(len(first), len(second)) < shortest:
        return 100 if first and first == second else 0
    return fuzz.ratio(first, second, score_cutoff=_LEAST_SIMILARITY)


def links(text: str) -> set[str]:
    return _spans(text, "url", "domain")


def contacts(text: str) -> set[str]:
    """The ways to reach someone that the text gives: links, addresses, `@names` and phones."""
    phones = {_NOT_A_LETTER.sub("", number) for number in _PHONE.findall(text)}
    return _spans(text, "url", "domain", "email", "mention") | phones


def _spans(text: str, *kinds: str) -> set[str]:
    # A link inside code can still be copied.
    text = text.replace("`", " ")
    return {text[s.start : s.end].casefold() for s in find_protected(text) if s.kind in kinds}
