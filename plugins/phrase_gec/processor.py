"""Turns the phrase-based corrector's sentences into edits, for the `correct` stage."""

from collections.abc import Iterator, Sequence

from rapidfuzz.distance import Indel

from nivaradi.models.phrase_gec.model import PhraseCorrector
from nivaradi.models.phrase_gec.settings import SpellingOrder
from nivaradi.processors.correct.passage import Change, Passage, english_passages, findings
from nivaradi.processors.draft import Draft, Findings

_PAIRED_MARKS = frozenset("\"'“”‘’()[]{}")


class PhraseCorrect:
    def __init__(self, corrector: PhraseCorrector) -> None:
        self._corrector = corrector
        self._passes = {
            SpellingOrder.BEFORE: (self._spelling, self._phrases),
            SpellingOrder.AFTER: (self._phrases, self._spelling),
            SpellingOrder.NONE: (self._phrases,),
        }[corrector.spelling_order]

    def process(self, drafts: Sequence[Draft]) -> list[Findings]:
        return [findings(map(self._corrected, english_passages(draft))) for draft in drafts]

    def _corrected(self, passage: Passage) -> Passage:
        for changes in self._passes:
            passage.apply(list(changes(passage.words)))
        return passage

    def _spelling(self, words: list[str]) -> Iterator[Change]:
        for start, end, new in _differences(words, self._corrector.spelling.correct(words)):
            yield Change(start, end, new, "spelling", f"Did you mean “{' '.join(new)}”?")

    def _phrases(self, words: list[str]) -> Iterator[Change]:
        for start, end, new in _differences(words, self._corrector.rewrite(words)):
            if _paired_marks(old := words[start:end]) == _paired_marks(new):
                yield Change(start, end, new, *_explained(old, new))


def _differences(old: list[str], new: list[str]) -> Iterator[tuple[int, int, tuple[str, ...]]]:
    """Each stretch of `old` that is gone, with what stands in its place."""
    start = new_start = 0
    for end, new_end, kept in Indel.opcodes(old, new).as_matching_blocks():
        if start < end or new_start < new_end:
            yield start, end, tuple(new[new_start:new_end])
        start, new_start = end + kept, new_end + kept


def _paired_marks(words: Sequence[str]) -> list[str]:
    """An n-gram model cannot see the other half of a pair, and would open quotations at will."""
    return [word for word in words if word in _PAIRED_MARKS]


def _explained(old: Sequence[str], new: Sequence[str]) -> tuple[str, str]:
    """A kind and a reason. The model knows no grammar, so these say little."""
    before, after = " ".join(old), " ".join(new)
    reason = f"“{after}” is likelier here." if new else f"This reads better without “{before}”."
    if before.lower() == after.lower():
        return "capitalization", reason
    return "grammar" if any(map(str.isalnum, before + after)) else "punctuation", reason
