"""Words that are spelt alike in English and Singlish: `wage`, `mama`, `den`, `ban`.

Singlish uses them far more often than English does, so by frequency `minimum wage` is Singlish.
"""

import re
from collections.abc import Sequence

_ENGLISH_RATE = 1e-6
"""English uses its own words at least this often, but for these, and these misspellings."""
_RARE_ENGLISH = frozenset({"mage", "mam", "mee", "pita", "wana"})
# English text has these too, but only as initials, names or scraps of other languages.
_NOT_ENGLISH = frozenset(
    """ba bana baya bng da ek ela epa garu hari ka kamu kara ko lu mara mata mk mn mu na nam ne nh
    nm ou ow pol ta una wada wal wei""".split()
)
# Sinhala puts a possessive or a subject first, and needs no verb: `mage phone`, `mama busy`.
_OPENING = re.compile(
    "(?:mama|api|me|mage|ape|den|dan|ada) (?:mama|mage|ape|wage|den|dan|ada|one"
    "|busy|ready|late|free|ok|off|online|offline|office|class|campus|exam)"
    "|(?:mage|ape) (?:phone|laptop|number|name|account|sim|turn|team|group|friends?|bag|car|rate)"
)


def is_only_sinhala(word: str, in_english: float, in_sinhala: float) -> bool:
    """`word` is folded, and comes with how often each language uses it."""
    is_english = in_english >= min(in_sinhala, _ENGLISH_RATE) or word in _RARE_ENGLISH
    return not is_english or word in _NOT_ENGLISH


def opens_as_sinhala(words: Sequence[str]) -> bool:
    return bool(_OPENING.fullmatch(" ".join(words[:2]).lower()))
