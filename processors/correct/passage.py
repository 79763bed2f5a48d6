"""One English sentence as words that can be changed, pass after pass, with its spacing kept."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from operator import attrgetter

import regex
from msgspec.structs import replace

from nivaradi.models.spelling.words import (
    CLOSING,
    STAND_IN,
    TOKENIZED_WORD,
    WORD,
    as_tokens,
    join,
    split,
)
from nivaradi.processors.draft import Draft, Findings, Sentence
from nivaradi.processors.edits import apply_edits, compose, settle, shift_spans
from nivaradi.processors.message import Edit, Language, Span

_OTHER_SCRIPT = regex.compile(r"[^\p{Latin}\P{L}]")
_PLAIN = str.maketrans("‘’“”", "''\"\"", " ")
_WRAP = regex.compile(r"(?<=[^\n]{45}[\w,] ?\r?\n {0,8})\p{Ll}")
_end = attrgetter("end")


@dataclass(frozen=True, slots=True)
class Change:
    """Puts `words` in place of the words from `start` to `end`."""

    start: int
    end: int
    words: tuple[str, ...]
    kind: str
    reason: str
    alternatives: tuple[str, ...] = ()


class Passage:
    def __init__(self, draft: Draft, sentence: Sentence) -> None:
        self.draft = draft
        self.offset = sentence.start
        self.edits: list[Edit] = []
        self._original = self._text = draft.text[sentence.start : sentence.end]
        first = bisect_left(draft.protected, sentence.start + 1, key=_end)
        last = bisect_left(draft.protected, sentence.end + 1, key=_end)
        self._protected = [
            Span(span.start - self.offset, span.end - self.offset, span.kind)
            for span in draft.protected[first:last]
        ]
        self._read()

    def apply(self, changes: Iterable[Change]) -> bool:
        """Make the changes that are allowed, and say whether there were any."""
        proposed = (self._edit(change) for change in changes if self._allows(change))
        edits = settle(self._text, proposed, self._protected)
        if edits:
            self.edits = compose(self._original, self.edits, edits)
            self._protected = shift_spans(self._protected, edits)
            self._text = apply_edits(self._text, edits)
            self._read()
        return bool(edits)

    def _allows(self, change: Change) -> bool:
        switched_off = change.kind in self.draft.options.ignored_kinds
        return not switched_off and self.fixed.isdisjoint(range(change.start, change.end))

    def has_space_before(self, at: int) -> bool:
        return self._places[at - 1][1] < self._places[at][0]

    def _read(self) -> None:
        self.words: list[str] = []
        self.fixed: set[int] = set()
        """Where the words are that must stay: protected, foreign, or on the user's list."""
        self._places: list[tuple[int, int]] = []
        masked = apply_edits(self._text, map(_mask, self._protected))
        for match in (TOKENIZED_WORD if self.draft.options.tokenized else WORD).finditer(masked):
            word = self._text[match.start() : match.end()].translate(_PLAIN)
            if "_" in match[0] or (not word.isascii() and _OTHER_SCRIPT.search(word)):
                word = STAND_IN
            if word == STAND_IN or any(map(str.isdigit, match[0])):
                self.fixed.add(len(self.words))
            self.words.append(word)
            self._places.append(match.span())
        if self.draft.options.words:
            self._fix_listed_words()

    def _fix_listed_words(self) -> None:
        phrases, lengths = _phrases(tuple(self.draft.options.words))
        lower = tuple(word.lower().removesuffix("'s") for word in self.words)
        for length in lengths:
            for at in range(len(lower)):
                if lower[at : at + length] in phrases:
                    self.fixed.update(range(at, at + length))

    def _edit(self, change: Change) -> Edit:
        text, places = self._text, self._places
        new = self._written(change.words)
        closes = bool(new) and new[0] in CLOSING and not self.draft.options.tokenized
        previous_end = places[change.start - 1][1] if change.start else 0
        if change.start == change.end:
            start = end = places[change.start][0] if change.start < len(places) else previous_end
            if closes or change.start == len(places) or self.words[change.start][0] in CLOSING:
                start, end, new = previous_end, previous_end, new if closes else f" {new}"
            else:
                new += " "
        else:
            start, end = places[change.start][0], places[change.end - 1][1]
            attached = text[start] in CLOSING and start == previous_end
            if not new and not attached and text[end : end + 1] == " " and change.end < len(places):
                end += 1
            elif (not new or closes) and text[start - 1 : start] == " ":
                start -= 1
            elif attached and not closes and (new or text[end : end + 1].isalnum()):
                new = f" {new}"
        alternatives = tuple(self._written(other.split()) for other in change.alternatives)
        return Edit(start, end, new, change.kind, change.reason, alternatives)

    def _written(self, words: Sequence[str]) -> str:
        if self.draft.options.tokenized:
            return " ".join(as_tokens(words))
        return join(words).replace("'", "’") if "’" in self._original else join(words)


def english_passages(draft: Draft) -> list[Passage]:
    """The English sentences. The lines of a wrapped one are read together."""
    sentences: list[Sentence] = []
    for sentence in draft.sentences:
        if sentence.language is Language.ENGLISH:
            start = sentence.start
            if sentences and sentences[-1].end == start and _WRAP.match(draft.text, start):
                start = sentences.pop().start
            sentences.append(Sentence(start, sentence.end, sentence.language))
    return [Passage(draft, sentence) for sentence in sentences]


def findings(passages: Iterable[Passage]) -> Findings:
    return Findings(
        edits=[
            replace(edit, start=edit.start + passage.offset, end=edit.end + passage.offset)
            for passage in passages
            for edit in passage.edits
        ]
    )


def _mask(span: Span) -> Edit:
    """Make a span read as one word, or in the case of emoji as none."""
    filler = {"emoji": " ", "number": "0"}.get(span.kind, "_")
    return Edit(span.start, span.end, filler * (span.end - span.start), span.kind)


@lru_cache(maxsize=64)
def _phrases(listed: tuple[str, ...]) -> tuple[set[tuple[str, ...]], set[int]]:
    phrases = {tuple(w.removesuffix("'s") for w in split(entry.lower())) for entry in listed}
    return phrases, set(map(len, phrases))
