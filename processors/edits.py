"""Operations on edits: resolving overlaps, applying, composing, and mapping offsets."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from math import prod
from operator import attrgetter

from msgspec.structs import replace

from nivaradi.processors.message import Edit, Span

_position = attrgetter("start", "end")
_end = attrgetter("end")


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """Apply edits that are sorted and do not overlap."""
    pieces: list[str] = []
    cursor = 0
    for edit in edits:
        pieces += (text[cursor : edit.start], edit.replacement)
        cursor = edit.end
    pieces.append(text[cursor:])
    return "".join(pieces)


def utf16_length(text: str) -> int:
    """Our offsets count code points, but Telegram's and LanguageTool's count these units."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def resolve_overlaps(
    text: str, proposed: Iterable[Edit], protected: Sequence[Span | Edit]
) -> list[Edit]:
    """Sort edits, less those that change nothing, touch a protected span or overlap another.

    Of two that overlap, the one that starts first wins.
    """
    kept = []
    cursor = 0
    for edit in sorted(proposed, key=_position):
        start, end = edit.start, edit.end
        if not 0 <= start <= end <= len(text):
            raise ValueError(f"an edit from {start} to {end} lies outside the text")
        if start < cursor or text[start:end] == edit.replacement:
            continue
        if protected and overlaps(edit, protected):
            continue
        kept.append(edit)
        cursor = end
    return kept


def overlaps(place: Span | Edit, others: Sequence[Span | Edit]) -> bool:
    """Whether it overlaps, or is an insertion inside, one of the sorted and disjoint `others`."""
    nearest = bisect_right(others, place.start, key=_end)
    return nearest < len(others) and others[nearest].start < place.end


def shift_spans(spans: Iterable[Span], edits: Sequence[Edit]) -> list[Span]:
    """Where spans that no edit touches stand once the edits are applied."""
    shifted = []
    passed = growth = 0
    for span in spans:
        while passed < len(edits) and edits[passed].end <= span.start:
            growth += _growth(edits[passed])
            passed += 1
        shifted.append(Span(span.start + growth, span.end + growth, span.kind))
    return shifted


def replaced_spans(edits: Iterable[Edit]) -> list[Span]:
    """Where each edit's replacement stands once the edits are applied."""
    spans = []
    growth = 0
    for edit in edits:
        start = edit.start + growth
        spans.append(Span(start, start + len(edit.replacement), edit.kind))
        growth += _growth(edit)
    return spans


def shift_offsets(offsets: Iterable[int], edits: Sequence[Edit]) -> list[int]:
    """Where ascending offsets stand once the edits are applied.

    An offset inside an edit moves to its end. Text inserted at an offset comes after it.
    """
    shifted = []
    passed = growth = floor = 0
    for offset in offsets:
        while passed < len(edits) and edits[passed].start < offset:
            growth += _growth(edits[passed])
            floor = edits[passed].end + growth
            passed += 1
        shifted.append(max(offset + growth, floor))
    return shifted


def compose(original: str, first: Sequence[Edit], second: Sequence[Edit]) -> list[Edit]:
    """One set of edits on `original` that does what `first` and then `second` do.

    `second` counts offsets in the text that `first` made. Edits that overlap there become one,
    which is explained by the latest.
    """
    if not first or not second:
        return [*first, *second]
    between = apply_edits(original, first)
    composed = []
    growth = 0
    for start, end, earlier, later in _clusters(first, second):
        source_start = start - growth
        growth += sum(map(_growth, earlier))
        source_end = end - growth
        local = (Edit(e.start - start, e.end - start, e.replacement, e.kind) for e in later)
        replacement = apply_edits(between[start:end], local)
        if replacement == original[source_start:source_end]:
            continue
        last = (later or earlier)[-1]
        # An alternative stands in for one edit's whole replacement, and for no more than that.
        alternatives = last.alternatives if last.replacement == replacement else ()
        score = joint_score([*earlier, *later])
        composed.append(
            Edit(source_start, source_end, replacement, last.kind, last.reason, alternatives, score)
        )
    return composed


def joint_score(edits: Iterable[Edit]) -> float | None:
    """The chance that all are right, taking them as independent. None if none has a score."""
    scores = [edit.score for edit in edits if edit.score is not None]
    return round(prod(scores), 4) if scores else None


def to_original(suggestions: Sequence[Edit], applied: Sequence[Edit]) -> list[Edit]:
    """Sorted edits, with offsets in the text before `applied`, less those that overlap one."""
    moved = []
    passed = growth = 0
    for edit in suggestions:
        while passed < len(applied) and (
            applied[passed].end + growth + _growth(applied[passed]) <= edit.start
        ):
            growth += _growth(applied[passed])
            passed += 1
        if passed == len(applied) or edit.end <= applied[passed].start + growth:
            moved.append(replace(edit, start=edit.start - growth, end=edit.end - growth))
    return moved


def _clusters(
    first: Sequence[Edit], second: Sequence[Edit]
) -> list[tuple[int, int, list[Edit], list[Edit]]]:
    """Group the edits of two passes that overlap in the text between the passes."""
    placed = [(edit.start, edit.end, True, edit) for edit in second]
    for span, edit in zip(replaced_spans(first), first, strict=True):
        placed.append((span.start, span.end, False, edit))
    clusters: list[tuple[int, int, list[Edit], list[Edit]]] = []
    for start, end, is_later, edit in sorted(placed, key=lambda place: place[:3]):
        earlier: list[Edit] = []
        later: list[Edit] = []
        if clusters and start < clusters[-1][1]:
            start, reached, earlier, later = clusters.pop()
            end = max(end, reached)
        (later if is_later else earlier).append(edit)
        clusters.append((start, end, earlier, later))
    return clusters


def _growth(edit: Edit) -> int:
    return len(edit.replacement) - (edit.end - edit.start)
