"""When the first word changes, the capital passes to the new first word."""

from dataclasses import replace

from nivaradi.models.spelling.speller import Speller
from nivaradi.models.spelling.words import capitalized
from nivaradi.processors.correct.passage import Change


def keeping_the_capital(speller: Speller, words: list[str], change: Change) -> Change:
    if change.start or not words[0][0].isupper() or change.kind == "capitalization":
        return change
    end = change.end + (not change.words or not change.end)
    new = [*change.words, *words[change.end : end]]
    if not new:
        return change
    rest = [speller.in_usual_case(w) if w == words[0] else w for w in new[1:]]
    return replace(change, end=end, words=(capitalized(new[0]), *rest))
