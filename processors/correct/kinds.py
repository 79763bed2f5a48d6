"""The kinds of edit that correction makes, as a user names them to switch them off."""

from difflib import get_close_matches

KINDS = frozenset(
    """spelling article preposition agreement tense verb_form auxiliary number possessive determiner
    pronoun word_form word_choice confusion word_order missing_word extra_word spacing punctuation
    capitalization""".split()
)


def check_kind(kind: str) -> str:
    """Any plugin may make kinds of its own, so only a near miss can be called a slip."""
    if kind not in KINDS and (meant := get_close_matches(kind.lower(), KINDS, 1, cutoff=0.85)):
        raise ValueError(f"there is no kind of edit named {kind}. Write {meant[0]}")
    return kind
