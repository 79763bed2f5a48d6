"""Limits the work on a message, so that no shape of text costs much more than prose."""

# Work is counted in subwords read by the encoder. One pass over prose takes 0.26 a character.
_PER_CHARACTER = 0.42
# Enough for every pass over a short message.
_MINIMUM = 330
_PASS_OVERHEAD = 3
_SPELLING_LOOKUP = 20


class WorkBudget:
    """First passes are paid for before second ones, so it is those that dense text loses first."""

    def __init__(self, characters: int) -> None:
        self._left = max(_MINIMUM, _PER_CHARACTER * characters)

    def spend_on_tagging(self, subwords: int) -> bool:
        affordable = subwords + _PASS_OVERHEAD <= self._left
        self._left -= affordable * (subwords + _PASS_OVERHEAD)
        return affordable

    def spend_on_spelling(self, positions: list[int]) -> list[int]:
        """Those of the unknown words that can be looked up."""
        affordable = positions[: int(self._left // _SPELLING_LOOKUP)]
        self._left -= _SPELLING_LOOKUP * len(affordable)
        return affordable
