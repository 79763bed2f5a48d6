"""Decides whether an edit may be applied. Every stage's edits come through here."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from nivaradi.processors.edits import overlaps, resolve_overlaps
from nivaradi.processors.message import ANY_SPAN, Edit, Span

TOUCHES_PROTECTED, LOSES_DIGITS = "protected", "digits"

_DIGIT = re.compile(r"\d")
_WORD = re.compile(r"\w+")


@dataclass
class EditPolicy:
    text: str
    protected: Sequence[Span]
    may_edit: Collection[str]
    """The kinds of span that the stage has declared that it may edit."""
    ignored_kinds: Collection[str]
    sound_spellings: Collection[str]
    """The words, in lower case, whose digits may go."""
    refused: Counter[str] = field(default_factory=Counter)
    """How many edits were refused, for each cause."""

    def permitted(self, proposed: Iterable[Edit]) -> list[Edit]:
        """The edits that may be applied, sorted and disjoint."""
        edits = [edit for edit in proposed if edit.kind not in self.ignored_kinds]
        if ANY_SPAN not in self.may_edit:
            if guarded := [span for span in self.protected if span.kind not in self.may_edit]:
                kept = [edit for edit in edits if not overlaps(edit, guarded)]
                edits = self._count(TOUCHES_PROTECTED, edits, kept)
            if _DIGIT.search(self.text):
                edits = self._count(LOSES_DIGITS, edits, self._keeping_digits(edits))
        return resolve_overlaps(self.text, edits, ())

    def _keeping_digits(self, edits: list[Edit]) -> list[Edit]:
        """A wrong word is a nuisance, but a lost figure changes a price, a dose or a time."""
        kept = []
        for edit in edits:
            # A span that the edit overlaps by now is one that the stage may edit, digits and all.
            if not _DIGIT.search(self.text, edit.start, edit.end) or overlaps(edit, self.protected):
                kept.append(edit)
                continue
            words = _WORD.findall(self.text[edit.start : edit.end].lower())
            digits = _digits("".join(word for word in words if word not in self.sound_spellings))
            if digits in _digits(edit.replacement):
                others = tuple(other for other in edit.alternatives if digits in _digits(other))
                kept.append(replace(edit, alternatives=others))
        return kept

    def _count(self, cause: str, before: list[Edit], kept: list[Edit]) -> list[Edit]:
        if len(kept) < len(before):
            self.refused[cause] += len(before) - len(kept)
        return kept


def _digits(text: str) -> str:
    """By value, so that `５` may become `5`."""
    return "".join(str(int(digit)) for digit in _DIGIT.findall(text))
