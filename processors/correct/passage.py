"""One English sentence as words that can be changed, pass after pass, with its spacing kept."""

import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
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
from nivaradi.processors.caching import cache_by_size
from nivaradi.processors.draft import Draft, Findings, Sentence
from nivaradi.processors.edits import (
    apply_edits,
    compose,
    resolve_overlaps,
    shift_spans,
    to_original,
)
from nivaradi.processors.message import Edit, Language, Span

_OTHER_SCRIPT = regex.compile(r"[^\p{Latin}\P{L}]")
_PLAIN = str.maketrans("‘’“”", "''\"\"", " ")
_WRAP = regex.compile(r"(?<=[^\n]{45}[\w,] ?\r?\n {0,8})\p{Ll}")
# Only the ends of a long run of marks are read: each mark would cost as much as a word.
_INNER_MARKS = regex.compile(
    r"(?<!\W\W)(\s*+[^\w\s]\s*+[^\w\s])((?:\s*+[^\w\s](?=\s*+[^\w\s])){3,}+)"
)
_FEWEST_WORDS_IN_CAPITALS = 3
_CACHED_CHARACTERS = 1_000_000
# Under "0" the models see the span's own text, and under "_" a stand-in.
_FILLERS = {"emoji": " ", "tag": " ", "number": "0", "acronym": "0", "identifier": "0", "unit": "0"}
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
    score: float | None = None
    rule: str | None = None
    """The name of the rule that made it, if one did."""


class Passage:
    """The words that the models see, and the edits made so far to the text under them."""

    def __init__(self, draft: Draft, sentence: Sentence) -> None:
        self.draft = draft
        self.offset = sentence.start
        self.edits: list[Edit] = []
        self.suggestions: list[Edit] = []
        self._original = self._text = draft.text[sentence.start : sentence.end]
        first = bisect_left(draft.protected, sentence.start + 1, key=_end)
        last = bisect_left(draft.protected, sentence.end + 1, key=_end)
        self._protected = [
            Span(span.start - self.offset, span.end - self.offset, span.kind)
            for span in draft.protected[first:last]
        ]
        unprotected = apply_edits(self._text, map(_mask, self._protected))
        self.in_capitals = unprotected.isupper() and (
            sum(len(word) > 1 for word in unprotected.split()) >= _FEWEST_WORDS_IN_CAPITALS
        )
        """If so the models see it in lower case, and replacements are written in capitals."""
        self._read()

    def apply(self, changes: Iterable[Change]) -> bool:
        """Make the changes that are allowed, and say whether there were any."""
        if edits := self._allowed_edits(changes):
            self.edits = compose(self._original, self.edits, edits)
            self._protected = shift_spans(self._protected, edits)
            self._text = apply_edits(self._text, edits)
            self._read()
        return bool(edits)

    def suggest(self, changes: Iterable[Change]) -> None:
        """Offer these in place of what an earlier pass offered."""
        self.suggestions = to_original(self._allowed_edits(changes), self.edits)

    def split_contractions(self) -> None:
        """In benchmark tokens, write as "do n't" any "don't" that an earlier stage left whole."""
        if self.draft.options.tokenized and self.draft.edits:
            self.apply(
                Change(at, at + 1, (word,), "spelling", "A contraction takes an apostrophe.")
                for at, word in enumerate(self.words)
                if "'" in word[1:] and "-" not in word
            )

    def _allowed_edits(self, changes: Iterable[Change]) -> list[Edit]:
        ignored = self.draft.options.ignored_kinds
        proposed = (
            self._edit(change)
            for change in changes
            if change.kind not in ignored
            and change.rule not in ignored
            and self.fixed.isdisjoint(range(change.start, change.end))
        )
        return resolve_overlaps(self._text, proposed, self._protected)

    def has_space_before(self, at: int) -> bool:
        return self._places[at - 1][1] < self._places[at][0]

    def _read(self) -> None:
        self.words: list[str] = []
        self.fixed: set[int] = set()
        """Where the words are that must stay: protected, foreign, or on the user's list."""
        self._places: list[tuple[int, int]] = []
        masked = apply_edits(self._text, map(_mask, self._protected))
        masked = _INNER_MARKS.sub(lambda marks: marks[1] + " " * len(marks[2]), masked)
        for match in (TOKENIZED_WORD if self.draft.options.tokenized else WORD).finditer(masked):
            word = self._text[match.start() : match.end()].translate(_PLAIN)
            if "_" in match[0] + word or (not word.isascii() and _OTHER_SCRIPT.search(word)):
                word = STAND_IN
            elif self.in_capitals and "0" not in match[0]:
                word = word.lower()
            word = unicodedata.normalize("NFC", word)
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
        return Edit(start, end, new, change.kind, change.reason, alternatives, change.score)

    def _written(self, words: Sequence[str]) -> str:
        if self.in_capitals:
            words = [word.upper() for word in words]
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
    edits: list[Edit] = []
    suggestions: list[Edit] = []
    for passage in passages:
        edits += (_moved(edit, passage.offset) for edit in passage.edits)
        suggestions += (_moved(edit, passage.offset) for edit in passage.suggestions)
    return Findings(edits=edits, suggestions=suggestions)


def _moved(edit: Edit, offset: int) -> Edit:
    return replace(edit, start=edit.start + offset, end=edit.end + offset)


def _mask(span: Span) -> Edit:
    """Make a span match as one word, or as none."""
    filler = _FILLERS.get(span.kind, "_")
    return Edit(span.start, span.end, filler * (span.end - span.start), span.kind)


def _split_phrases(listed: tuple[str, ...]) -> tuple[set[tuple[str, ...]], set[int]]:
    entries = (unicodedata.normalize("NFC", entry.lower()) for entry in listed)
    phrases = {tuple(word.removesuffix("'s") for word in split(entry)) for entry in entries}
    return phrases, set(map(len, phrases))


_phrases = cache_by_size(
    _split_phrases, lambda listed: sum(len(entry) + 10 for entry in listed), _CACHED_CHARACTERS
)
