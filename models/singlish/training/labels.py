"""Marks which of each typed word's candidates a reference agrees with."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from nivaradi.models.singlish.lattice import BestPath, FirstPass, Slot
from nivaradi.models.singlish.script import fold
from nivaradi.models.singlish.symbols import NUMBER

_BATCH = 1000
_DIGITS = re.compile(r"\d+")


class AlignedPair(NamedTuple):
    tokens: Sequence[str]
    targets: Sequence[str | None]
    """What each token became, where that is known. English is as typed, and an ending that joined
    the word before it is empty."""
    is_standard: bool = True
    """Whether the targets' spelling can be trusted. If not, any accepted variant is right."""


class LabelledPath(NamedTuple):
    path: BestPath
    labels: list[tuple[int, ...] | None]
    """For each slot, the indexes of its right candidates, which may be none. None if unknown."""
    pair: AlignedPair


def label(first_pass: FirstPass, pairs: Sequence[AlignedPair]) -> Iterator[LabelledPath]:
    for start in range(0, len(pairs), _BATCH):
        batch = pairs[start : start + _BATCH]
        lattices = first_pass.lattices([pair.tokens for pair in batch])
        for pair, path in zip(batch, map(first_pass.decode, lattices), strict=True):
            labels, end = [], 0
            for slot in path.slots:
                targets = pair.targets[end : end + slot.span]
                end += slot.span
                is_whole = targets[0] != "" and [*pair.targets[end : end + 1]] != [""]
                is_known = slot.key and is_whole and None not in targets
                target = "".join(filter(None, targets))
                # A figure with a unit, such as `5kg`, is protected before it reaches the model.
                is_known = is_known and not (target.isascii() and slot.key[0].isdigit())
                labels.append(agreeing(slot, target, pair.is_standard) if is_known else None)
            yield LabelledPath(path, labels, pair)


def agreeing(slot: Slot, target: str, is_standard: bool) -> tuple[int, ...]:
    """The candidates that equal the target, in the strictest sense in which any does."""
    texts = [slot.key if c.text.isascii() else _DIGITS.sub(NUMBER, c.text) for c in slot.candidates]
    if target.isascii() and is_standard and target != slot.key:
        meant = [index for index, c in enumerate(slot.candidates) if c.text == target]
        if meant:
            return tuple(meant)
    target = slot.key if target.isascii() else target.lower()
    if is_standard and target in texts:
        return tuple(index for index, text in enumerate(texts) if text == target)
    folded = fold(target)
    variants = [index for index, text in enumerate(texts) if fold(text) == folded]
    return tuple([i for i in variants if texts[i].count(" ") == target.count(" ")] or variants)
