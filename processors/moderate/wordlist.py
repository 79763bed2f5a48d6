"""A chat's own list of words and phrases, matched whole, in either script and through disguises."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from fnmatch import translate
from itertools import pairwise
from typing import NamedTuple, Protocol

import regex

from nivaradi.models.errors import NivaradiError
from nivaradi.models.moderation.letters import plain
from nivaradi.processors.moderate import disguises, spellings
from nivaradi.processors.moderate.disguises import Word
from nivaradi.processors.moderate.spellings import EXACT, SOUND

_STAR = "ǂ"
"""A letter that stands for `*` while an entry is cut into words."""
_FEWEST_LETTERS = 2
_MEMO_SIZE = 5000


class Vocabulary(Protocol):
    def is_english(self, word: str) -> bool:
        """Whether it is likelier English than romanized Sinhala."""

    def may_be_english(self, word: str) -> bool: ...

    def is_word(self, word: str) -> bool: ...


class Hit(NamedTuple):
    start: int
    end: int
    entry: str


def check_entry(entry: str) -> None:
    """Refuse an entry that would match nothing, or nearly everything."""
    if not _words_of(entry):
        raise NivaradiError(
            f"The entry {entry!r} needs a word, a number or an emoji, "
            f"and {_FEWEST_LETTERS} letters or more beside each *."
        )


def _words_of(entry: str) -> list[str]:
    found = disguises.pieces(entry.replace("*", _STAR))
    words = [plain(piece.text).replace(_STAR, "*") for piece in found]
    too_wide = any("*" in word and len(word.replace("*", "")) < _FEWEST_LETTERS for word in words)
    return [] if too_wide else words


class WordList:
    def __init__(self, entries: Iterable[str], vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._phrases: dict[str, list[tuple[str, list[str]]]] = defaultdict(list)
        self._terms: dict[str, set[str]] = defaultdict(set)
        self._wildcards: list[tuple[re.Pattern[str], str]] = []
        self._memo: dict[str, frozenset[str]] = {}
        terms = set()
        for entry in entries:
            if words := _words_of(entry):
                self._phrases[words[0]].append((entry, words[1:]))
                terms.update(words)
        for term in terms:
            self._index(term)

    def find(
        self, text: str, readings: Mapping[tuple[int, int], str], in_english: bool
    ) -> list[Hit]:
        """`readings` holds the Sinhala of the romanized words, by their span."""
        pieces = disguises.pieces(text)
        following = {a.end: b.start for a, b in pairwise(pieces)}
        # For each start: the terms of the list that are found there, and where each ends.
        found: dict[int, list[tuple[str, int]]] = defaultdict(list)
        for word in [*pieces, *disguises.joined_words(text, pieces)]:
            for term in self._terms_of(word, readings.get((word.start, word.end)), in_english):
                found[word.start].append((term, word.end))

        def ends(end: int, rest: list[str]) -> set[int]:
            reached = {end}
            for wanted in rest:
                starts = {e: following[e] for e in reached if e in following}
                near = (s for e, s in starts.items() if disguises.are_adjacent(text, e, s))
                reached = {e for s in near for term, e in found.get(s, ()) if term == wanted}
            return reached

        return sorted(
            {
                Hit(start, max(reached), entry)
                for start, terms in found.items()
                for term, end in terms
                for entry, rest in self._phrases.get(term, ())
                if (reached := ends(end, rest))
            }
        )

    def _index(self, term: str) -> None:
        if not spellings.is_sinhala(term) and self._vocabulary.is_english(term.replace("*", "")):
            keys = spellings.english_keys_of(term)
        else:
            keys = {key for key in spellings.keys_of(term) if not key.startswith(spellings.LOAN)}
            if "*" not in term:
                keys = keys.union(*map(spellings.clipped, keys))
        for key in keys:
            if "*" in key:
                self._wildcards.append((re.compile(translate(key)), term))
            else:
                self._terms[key].add(term)

    def _terms_of(self, word: Word, reading: str | None, in_english: bool) -> frozenset[str]:
        terms = self._look_up(word.text)
        if terms and word.parts and all(map(self._vocabulary.is_word, word.parts)):
            return frozenset()
        if terms and in_english and self._vocabulary.may_be_english(word.text):
            return frozenset(term for term in terms if not spellings.is_sinhala(term))
        if reading:
            # The reading settles which Sinhala word `keri` or `pky` stands for.
            terms |= {t for t in self._look_up(reading) if not self._vocabulary.is_english(t)}
        return terms

    def _look_up(self, typed: str) -> frozenset[str]:
        if (terms := self._memo.get(typed)) is None:
            if len(self._memo) >= _MEMO_SIZE:
                self._memo.clear()
            terms = frozenset(t for form in disguises.unmasked(typed) for t in self._match(form))
            if len(typed) < 50:
                self._memo[typed] = terms
        return terms

    def _match(self, form: str) -> Iterator[str]:
        in_sinhala = spellings.is_sinhala(form)
        for key in spellings.keys_of(form):
            terms = [*self._terms.get(key, ())]
            terms += [term for pattern, term in self._wildcards if pattern.match(key)]
            for term in terms:
                # Sound alone would confuse two Sinhala words, or English with Sinhala.
                if not key.startswith(SOUND) or not (
                    spellings.is_sinhala(term) if in_sinhala else self._vocabulary.is_english(form)
                ):
                    yield term
        yield from self._behind_stars(form)

    def _behind_stars(self, form: str) -> Iterator[str]:
        """The terms that `f*ck` or `f##k` may hide."""
        hidden = form.count("*") + form.count("#")
        if 0 < hidden <= len(form) / 2 and form[-1] != "#":
            pattern = regex.compile(".".join(map(regex.escape, regex.split("[*#]", EXACT + form))))
            for key, terms in self._terms.items():
                if pattern.fullmatch(key):
                    yield from terms
