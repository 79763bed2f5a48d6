"""Chooses "a" or "an" by the sound of the next word."""

import itertools
import re
from collections.abc import Callable, Iterator

from nivaradi.models.spelling.words import cased_like
from nivaradi.models.tagger import word_classes as classes
from nivaradi.processors.correct.passage import Change, Passage

_SILENT_H = re.compile(r"hour|honest|hono|heir")
_Y_OR_W_SOUND = re.compile(
    r"eu|ew|one(?!r)|once|ouija|ubi|uk[ru]|u[rst][aeiou]|unan|uni(?![mn]|d[eio]|ro|ss)|uv|ux|usb|url"
)
# Speakers differ: a herb, an historic day, a SQL table.
_EITHER = re.compile(r"herb|histor|homage|x|sql|faq|ugand")
_LETTERS_WITH_A_VOWEL = "aefhilmnorsx"
# Any other word of three letters may be said letter by letter, like "mri".
_SHORT_WORDS = frozenset("man lot new red few fan hat leg map net one sad hot fat low".split())
_NUMBER_WITH_A_VOWEL = re.compile(r"8|1[18](?:\d{3})*(?!\d)")
_NEVER_AFTER_ARTICLE = (
    classes.PREPOSITIONS | classes.CONJUNCTIONS | classes.AUXILIARIES | {"any", "all", "equals"}
)


def article_for(word: str, knows: Callable[[str], bool]) -> str | None:
    """None when the spelling does not settle it, as with NASA against NSA."""
    first = word.split("-")[0].removesuffix("'s")
    lower = first.lower()
    if not lower[:1].isalnum() or not lower.isascii() or _EITHER.match(lower):
        return None
    if lower[0].isdigit():
        said_as_year = len(lower) >= 4 and lower[:2] in ("11", "18")
        return None if said_as_year else "an" if _NUMBER_WITH_A_VOWEL.match(lower) else "a"
    as_letters = "an" if lower[0] in _LETTERS_WITH_A_VOWEL else "a"
    if len(lower) == 1 or not re.search("[aeiouy]", lower):
        return as_letters if len(lower) == 1 or first.isupper() else None
    vowel = _SILENT_H.match(lower) or (lower[0] in "aeiou" and not _Y_OR_W_SOUND.match(lower))
    as_word = "an" if vowel else "a"
    may_be_letters = first[:2].isupper() or len(lower) <= 3 or not knows(lower)
    common = first.islower() and lower in _SHORT_WORDS
    return None if may_be_letters and not common and as_letters != as_word else as_word


def wrong_articles(passage: Passage, knows: Callable[[str], bool]) -> Iterator[Change]:
    words = passage.words
    for at, (word, after) in enumerate(itertools.pairwise(words)):
        # Further on, "A" is a letter: plan A, vitamin A.
        if word not in (("a", "an") if at else ("a", "an", "A", "An")):
            continue
        right = None if after.lower() in _NEVER_AFTER_ARTICLE else article_for(after, knows)
        if right and right != word.lower():
            sound = "vowel" if right == "an" else "consonant"
            reason = f"Use “{right}” before a {sound} sound, as in “{after}”."
            yield Change(at, at + 1, (cased_like(word, right),), "article", reason)
