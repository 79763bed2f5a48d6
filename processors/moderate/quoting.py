"""Detects quotation and reported speech, as in `he shouted, you idiot`."""

import re

_REACH = 60
"""In characters, on either side."""
# `I told you, …` is still the writer's own voice. Sinhala closes a quotation with කියලා.
_BEFORE = re.compile(
    r"[\"“]|kiww[ae]|කිව්ව[ාේ]|(?<!\bi )\b(?:said|says|saying|told|tells|telling|wrote|writes"
    r"|(?:shout|yell|scream|text|messag|threaten|comment|repli)ed|(?:never|to) (?:say|tell))\b",
    re.IGNORECASE,
)
_AFTER = re.compile(r"\W*(?:\S+ )?(?:kiya?la|ki[wv]+[ae]|කියලා?|කිව්ව|ලු(?!\w))", re.IGNORECASE)


def is_quoted(text: str, start: int, end: int) -> bool:
    """Whether the words from `start` to `end` may be someone else's."""
    before = _BEFORE.search(text, max(start - _REACH, 0), start)
    return bool(before or _AFTER.match(text, end, end + _REACH))
