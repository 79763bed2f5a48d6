"""The noisy channel's error model: costs of substring edits (Brill and Moore 2000)."""

from collections import Counter
from collections.abc import Iterable, Iterator
from math import log10

from rapidfuzz.distance import Levenshtein

# A typo that the examples never showed, such as a finger on the wrong key.
_UNSEEN_COST = 3.2
_SWAP_COST = 2.0
_FIRST_LETTER_COST = 0.7


def typos(right: str, wrong: str) -> Iterator[tuple[str, str]]:
    """Each stretch that differs, as (meant, typed). A lost or added letter brings its neighbour."""
    right, wrong = f"^{right}$", f"^{wrong}$"
    stretches: list[list[int]] = []
    for step in Levenshtein.opcodes(right, wrong):
        if step.tag == "equal":
            continue
        start, end, typed_start, typed_end = (
            step.src_start,
            step.src_end,
            step.dest_start,
            step.dest_end,
        )
        swap = stretches and sorted(right[stretches[-1][0] : end]) == sorted(
            wrong[stretches[-1][2] : typed_end]
        )
        if stretches and (stretches[-1][1] == start or (swap and end - stretches[-1][0] == 2)):
            stretches[-1][1], stretches[-1][3] = end, typed_end
        else:
            stretches.append([start, end, typed_start, typed_end])
    for start, end, typed_start, typed_end in stretches:
        lead = start == end or typed_start == typed_end
        yield right[start - lead : end], wrong[typed_start - lead : typed_end]


class TypoModel:
    def __init__(self, costs: dict[str, float]) -> None:
        self.costs = costs

    @classmethod
    def learn(cls, pairs: Iterable[tuple[str, str]]) -> "TypoModel":
        """`pairs` are (wrong, right)."""
        made: Counter[tuple[str, str]] = Counter()
        chances: Counter[str] = Counter()
        for wrong, right in pairs:
            if Levenshtein.distance(wrong, right) <= 3:
                made.update(typos(right, wrong))
                marked = f"^{right}$"
                chances.update(
                    marked[at : at + n] for n in (1, 2, 3, 4) for at in range(len(marked) - n + 1)
                )
        return cls(
            {
                f"{meant}>{typed}": round(-log10(count / (chances[meant] + 30)), 2)
                for (meant, typed), count in sorted(made.items())
                if count > 1
            }
        )

    def cost(self, right: str, wrong: str) -> float:
        """Minus the log10 probability of typing `wrong`, given that `right` is misspelt."""
        total = _FIRST_LETTER_COST * (right[0] != wrong[0])
        for meant, typed in typos(right, wrong):
            cost = self.costs.get(
                f"{meant}>{typed}", _UNSEEN_COST * Levenshtein.distance(meant, typed)
            )
            swapped = len(meant) == 2 and meant == typed[::-1]
            total += min(cost, _SWAP_COST) if swapped else cost
        return total
