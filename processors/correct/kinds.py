"""The kinds of edit that correction makes, which a user can switch off like a rule, by name."""

from difflib import get_close_matches

KINDS = frozenset(
    """spelling article preposition agreement tense verb_form auxiliary number possessive determiner
    pronoun word_form word_choice confusion word_order missing_word extra_word spacing punctuation
    capitalization""".split()
)


def check_kind(kind: str) -> str:
    """Any plugin may make kinds of its own, so only a near miss can be called a typo."""
    # Settings import this module, and most commands never need the rules.
    from nivaradi.processors.correct.rules import EXAMPLES

    names = KINDS.union(EXAMPLES)
    if kind not in names and (meant := get_close_matches(kind.lower(), names, 1, cutoff=0.85)):
        raise ValueError(f"there is no kind of edit named {kind}. Write {meant[0]}")
    return kind
