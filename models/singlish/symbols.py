"""Placeholder tokens for punctuation, numbers, links and rare words in the language model."""

from nivaradi.models.singlish.script import is_sinhala

STOP = "."
"""Ends a sentence: a full stop, an exclamation mark, an emoji, a line break."""
QUESTION = "?"
"""The n-gram model takes it for a `STOP`. The rescorer tells them apart."""
STOPS = frozenset({STOP, QUESTION})
COMMA = ","
NUMBER = "<number>"
LATIN = "<latin>"
"""A link, a mention, or a word in Latin letters that is too rare to have counts of its own."""
ASIDE = "-"
"""Punctuation that parts words, and tells the language model nothing."""
FIXED = "="
BY_STRENGTH = (QUESTION, STOP, COMMA, ASIDE)
MARKS = STOPS | {COMMA, ASIDE, NUMBER, LATIN}


def fixed_word(word: str) -> str:
    """An acronym or a brand that must stay as typed, but is still context for its neighbours."""
    return f"{FIXED}{word}"


def word_class(word: str) -> str:
    """The class of a word too rare for counts of its own. Sinhala's grammar is in its endings."""
    if is_sinhala(word):
        return f"<{word[-2:]}>"
    return NUMBER if word.isdigit() else LATIN
