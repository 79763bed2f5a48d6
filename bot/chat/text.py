"""Plain text with formatting entities beside it, so that users' words are never read as markup."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

import regex

from nivaradi.processors import Edit, Link, Message, Options, Span
from nivaradi.processors.edits import apply_edits
from nivaradi.processors.protect import find_protected

CHANGED = "changed"
"""Words that the bot corrected."""
LITERAL = "literal"
"""A name or a piece of evidence, in which no link, mention or markup may come alive."""

SINHALA_LETTER = regex.compile(r"\p{Sinhala}")
LATIN_LETTER = regex.compile(r"\p{Latin}")
# Unicode ends a grapheme after a Sinhala joiner, but the conjunct goes on.
_GRAPHEME = regex.compile(r"(?:\X(?<=\u200D\u0DCA?)){0,8}\X")
_INITIAL = regex.compile(r"\p{L}\p{M}?")
_WORD = regex.compile(r"[\p{L}\p{M}\p{N}'’\u200D]+")


@dataclass(frozen=True, slots=True)
class TextEntity:
    """Offsets count code points. `kind` is one of the two above, or a platform's own."""

    start: int
    end: int
    kind: str
    url: str | None = None
    syntax: str | None = None
    protects: str | None = None
    """The kind of protected span that the text under it is, if no edit may touch it."""


@dataclass(frozen=True, slots=True)
class Text:
    plain: str = ""
    entities: tuple[TextEntity, ...] = ()

    def __len__(self) -> int:
        return len(self.plain)

    def __getitem__(self, part: slice) -> Text:
        start, end, _ = part.indices(len(self))
        inside = (
            replace(
                entity, start=max(entity.start, start) - start, end=min(entity.end, end) - start
            )
            for entity in self.entities
            if max(entity.start, start) < min(entity.end, end)
        )
        return Text(self.plain[start:end], tuple(inside))

    def strip(self) -> Text:
        return self[len(self) - len(self.plain.lstrip()) : len(self.plain.rstrip())]

    def to_message(self, options: Options) -> Message:
        spans = tuple(Span(s.start, s.end, s.protects) for s in self.entities if s.protects)
        links = tuple(Link(s.start, s.end, s.url) for s in self.entities if s.url)
        return Message(self.plain, None, options, spans, links)

    def with_links_shown(self) -> str:
        return " ".join([self.plain, *(entity.url for entity in self.entities if entity.url)])

    def edited(self, edits: Sequence[Edit]) -> Text:
        """Apply the edits. An entity that covered part of one covers its whole replacement."""
        growth = _growth(edits)

        def move(entity: TextEntity) -> TextEntity:
            before = bisect_right(edits, entity.start, key=lambda edit: edit.end)
            start = min([entity.start, *(edit.start for edit in edits[before : before + 1])])
            reached = bisect_left(edits, entity.end, key=lambda edit: edit.start)
            end = max(entity.end, edits[reached - 1].end if reached else 0)
            return replace(entity, start=start + growth[before], end=end + growth[reached])

        moved = (entity for entity in map(move, self.entities) if entity.start < entity.end)
        return Text(apply_edits(self.plain, edits), tuple(moved))

    def marked(self, edits: Sequence[Edit]) -> Text:
        """Apply the edits, and mark the English words that they changed."""
        text = self.edited(edits)
        words = [match.span() for match in _WORD.finditer(text.plain)]
        protected = text.protected()
        marks: list[TextEntity] = []
        for edit, growth in zip(edits, _growth(edits), strict=False):
            start = edit.start + growth
            start, end = _whole_words(text.plain, words, start, start + len(edit.replacement))
            # Discord would read a mark that touches a link as part of its address.
            touches = any(span.start <= end and start <= span.end for span in protected)
            if start < end and not touches and not SINHALA_LETTER.search(text.plain, start, end):
                if marks and start <= marks[-1].end:
                    start = marks.pop().start
                marks.append(TextEntity(start, end, CHANGED))
        return Text(text.plain, (*text.entities, *marks))

    def protected(self) -> list[Span]:
        return find_protected(self.plain, self.to_message(Options()).protected)

    def split(self, fits: Callable[[Text], bool]) -> Iterator[Text]:
        """Pieces that each fit, cut at a line or a space where one is near."""
        rest = self
        while not fits(rest):
            cut = rest._best_cut(fits)
            if piece := rest[:cut].strip():
                yield piece
            rest = rest[cut:]
        if rest.plain.strip():
            yield rest

    def _best_cut(self, fits: Callable[[Text], bool]) -> int:
        room = bisect_left(range(1, len(self)), True, key=lambda end: not fits(self[:end]))
        # A link or a block of code moves whole to the next piece, unless it fills this one.
        room = next((s.start for s in self.protected() if 0 < s.start < room < s.end), room)
        ends = [match.end() for match in _GRAPHEME.finditer(self.plain, 0, room + 16)]
        ends = ends[: bisect_right(ends, room)] or [max(room, 1)]
        near = ends[len(ends) // 2 :]
        gaps = (end for gap in "\n " for end in reversed(near) if self.plain[end - 1] == gap)
        return next(gaps, ends[-1])


def literal(words: str, longest: int = 64) -> Text:
    shown = clip(words.strip(), longest)
    return Text(shown, (TextEntity(0, len(shown), LITERAL),) if shown else ())


def link(label: str, url: str | None) -> Text:
    """The label, with the address behind it if there is one."""
    return Text(label, (TextEntity(0, len(label), "text_link", url),) if url else ())


def public_name(user: int, name: str | None) -> Text:
    """An initial and an id. Members choose their names, so a whole one could carry an advert."""
    initial = _INITIAL.search(name or "")
    return literal(f"{initial[0].upper()}. ({user})" if initial else str(user))


def clip(words: str, longest: int) -> str:
    if len(words) <= longest:
        return words
    ends = (match.end() for match in _GRAPHEME.finditer(words, 0, longest + 16))
    return words[: max((end for end in ends if end < longest), default=0)] + "…"


def join(parts: Iterable[Text | str], separator: str = "") -> Text:
    texts = [Text(part) if isinstance(part, str) else part for part in parts]
    offsets = accumulate((len(text) + len(separator) for text in texts), initial=0)
    entities = (
        replace(entity, start=entity.start + offset, end=entity.end + offset)
        for text, offset in zip(texts, offsets, strict=False)
        for entity in text.entities
    )
    return Text(separator.join(text.plain for text in texts), tuple(entities))


def _growth(edits: Sequence[Edit]) -> list[int]:
    """How much longer the text has become after none of the edits, one of them, and so on."""
    return list(accumulate((len(e.replacement) - e.end + e.start for e in edits), initial=0))


def _whole_words(text: str, words: list[tuple[int, int]], start: int, end: int) -> tuple[int, int]:
    """Widen a change to the words that it touches. A deletion shows on the word beside it."""
    changed = text[start:end]
    if changed.strip():
        start, end = end - len(changed.lstrip()), start + len(changed.rstrip())
    first = bisect_left(words, start, key=lambda word: word[1])
    touched = words[first : bisect_right(words, end, key=lambda word: word[0])]
    if not changed.strip():
        touched = touched or words[first : first + 1] or words[-1:]
        return (touched[0][0], touched[-1][1]) if touched else (start, start)
    return (min(start, touched[0][0]), max(end, touched[-1][1])) if touched else (start, end)
