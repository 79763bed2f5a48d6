"""Cuts a long draft into parts that are quick to process, and joins their findings again."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from operator import attrgetter

from msgspec.structs import replace

from nivaradi.processors.draft import Draft, Findings, Sentence
from nivaradi.processors.edits import joint_score
from nivaradi.processors.message import Edit, Message, Span

PART_LENGTH = 1_500
"""In characters. The slowest stage takes under half a second on this much, on a slow machine."""

_start, _end = attrgetter("start"), attrgetter("end")


def split(draft: Draft) -> list[tuple[int, Draft]]:
    """Each part with its offset. Only a part with one enormous token passes `PART_LENGTH`."""
    bounds = [0, *_cuts(draft), len(draft.text)]
    return [(start, _part(draft, start, end)) for start, end in pairwise(bounds)]


def join(parts: Sequence[tuple[int, Findings]]) -> Findings:
    edits: list[Edit] = []
    suggestions: list[Edit] = []
    sounded: list[str] = []
    confidence = 1.0
    for offset, findings in parts:
        edits += _moved(findings.edits, offset)
        suggestions += _moved(findings.suggestions, offset)
        sounded += findings.sound_spellings
        own = joint_score(findings.edits) if findings.confidence is None else findings.confidence
        confidence *= 1 if own is None else own
    return Findings(edits, suggestions=suggestions, confidence=confidence, sound_spellings=sounded)


def _cuts(draft: Draft) -> Iterator[int]:
    text, tokens = draft.text, draft.tokens
    sentence_starts = set(map(_start, draft.sentences))

    def strength(index: int) -> tuple[bool, ...]:
        """How little context a cut before this token would cost."""
        before, token = tokens[index - 1], tokens[index]
        gap, opens = text[before.end : token.start], token.start in sentence_starts
        return gap.count("\n") > 1, opens and before.text in ".!?", opens, bool(gap)

    start = 0
    while len(text) - start > PART_LENGTH:
        first = max(bisect_right(tokens, start + PART_LENGTH // 2, key=_start), 1)
        if first >= len(tokens):
            return
        last = max(bisect_right(tokens, start + PART_LENGTH, key=_start) - 1, first)
        start = tokens[max(range(last, first - 1, -1), key=strength)].start
        yield start


def _part(draft: Draft, start: int, end: int) -> Draft:
    part = Draft(Message(draft.text[start:end], draft.message.id, draft.options))
    part.language, part.planned = draft.language, draft.planned
    spans, sentences = draft.protected, draft.sentences
    part.protected = [
        Span(span.start - start, span.end - start, span.kind)
        for span in spans[
            bisect_left(spans, start, key=_start) : bisect_left(spans, end, key=_start)
        ]
    ]
    first, last = bisect_right(sentences, start, key=_end), bisect_left(sentences, end, key=_start)
    part.sentences = [
        Sentence(max(each.start, start) - start, min(each.end, end) - start, each.language)
        for each in sentences[first:last]
    ]
    return part


def _moved(edits: Sequence[Edit], offset: int) -> Iterator[Edit]:
    return (replace(edit, start=edit.start + offset, end=edit.end + offset) for edit in edits)
