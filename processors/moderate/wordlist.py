"""Matches a block or allow list: whole words and phrases, in either script, even if obfuscated."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from nivaradi.models.errors import NivaradiError
from nivaradi.models.moderation.letters import plain
from nivaradi.processors.moderate import obfuscation, phonetic
from nivaradi.processors.moderate.frequencies import WordFrequencies
from nivaradi.processors.moderate.phonetic import EXACT, SOUND, has_sinhala
from nivaradi.processors.moderate.wildcards import CensoredIndex, WildcardIndex

_STAR = "ǂ"
"""A letter that stands for `*` while an entry is cut into words."""
_FEWEST_LETTERS = 2
_MOST_MISSES, _LONGEST_MISS = 2000, 30


class ListMatch(NamedTuple):
    start: int
    end: int
    entry: str


def check_entry(entry: str) -> None:
    """Refuse an entry that would match nothing, or nearly everything."""
    if not _terms_in(entry):
        raise NivaradiError(
            f"The entry {entry!r} needs a word, a number or an emoji, "
            f"and {_FEWEST_LETTERS} letters or more beside each *."
        )


def _terms_in(entry: str) -> tuple[str, ...]:
    found = obfuscation.pieces(entry.replace("*", _STAR))
    terms = [plain(piece.text[: obfuscation.LONGEST_WORD]).replace(_STAR, "*") for piece in found]
    too_wide = any("*" in term and len(term.replace("*", "")) < _FEWEST_LETTERS for term in terms)
    return () if too_wide else tuple(terms)


class _Phrases:
    """A trie of entries, by their terms. A term is one word of an entry."""

    def __init__(self) -> None:
        self.entry: str | None = None
        self.following: dict[str, _Phrases] = defaultdict(_Phrases)


class WordList:
    def __init__(self, entries: Iterable[str], frequencies: WordFrequencies) -> None:
        self._frequencies = frequencies
        self._phrases = _Phrases()
        terms = set()
        for entry in entries:
            node = self._phrases
            for term in _terms_in(entry):
                node = node.following[term]
                terms.add(term)
            node.entry = node.entry or entry
        keys = [(key, term) for term in terms for key in self._keys_of(term)]
        self._wildcards = WildcardIndex((key, term) for key, term in keys if "*" in key)
        self._terms: dict[str, list[str]] = defaultdict(list)
        for key, term in keys:
            if "*" not in key:
                self._terms[key].append(term)
        self._censored = CensoredIndex(key[1:] for key in self._terms if key.startswith(EXACT))
        self._misses: set[str] = set()

    def find(
        self, text: str, transliterations: Mapping[tuple[int, int], str], in_english: bool
    ) -> list[ListMatch]:
        """One match for each span. `transliterations` has the Sinhala of Singlish words' spans."""
        pieces = obfuscation.pieces(text)
        next_start = {a.end: b.start for a, b in pairwise(pieces)}
        terms_of = cache(self._terms_of)
        # For each start: where a word that starts there ends, and the terms that it matches.
        found: dict[int, list[tuple[int, frozenset[str]]]] = defaultdict(list)
        for word in obfuscation.candidates(text, pieces):
            in_sinhala = transliterations.get((word.start, word.end))
            if terms := terms_of(word.text, word.parts, in_sinhala, in_english):
                found[word.start].append((word.end, terms))

        def phrases_at(start: int) -> Iterator[tuple[str, int]]:
            pending = {(self._phrases, start)}
            while pending:
                reached = {
                    (node.following[term], end)
                    for node, at in pending
                    for end, terms in found.get(at, ())
                    for term in terms
                    if term in node.following
                }
                yield from ((node.entry, end) for node, end in reached if node.entry)
                pending = {
                    (node, next_start[end])
                    for node, end in reached
                    if end in next_start and obfuscation.are_adjacent(text, end, next_start[end])
                }

        matches: dict[tuple[int, int], str] = {}
        for start in found:
            longest = dict(sorted(phrases_at(start)))
            matches |= {(start, end): entry for entry, end in reversed(longest.items())}
        return sorted(ListMatch(*span, entry) for span, entry in matches.items())

    def _keys_of(self, term: str) -> set[str]:
        if self._frequencies.is_english(term.replace("*", "")):
            return phonetic.english_keys_of(term)
        keys = {key for key in phonetic.keys_of(term) if not key.startswith(phonetic.LOAN)}
        return keys if "*" in term else keys.union(*map(phonetic.without_vowels, keys))

    def _terms_of(
        self, typed: str, parts: tuple[str, ...], in_sinhala: str | None, in_english: bool
    ) -> frozenset[str]:
        terms = self._look_up(typed)
        if terms and parts and all(map(self._frequencies.is_word, parts)):
            return frozenset()
        if terms and in_english and self._frequencies.may_be_english(typed):
            return frozenset(term for term in terms if not has_sinhala(term))
        if in_sinhala:
            # The transliteration settles which Sinhala word `keri` or `pky` stands for.
            terms |= {t for t in self._look_up(in_sinhala) if not self._frequencies.is_english(t)}
        return terms

    def _look_up(self, typed: str) -> frozenset[str]:
        if typed in self._misses:
            return frozenset()
        terms = frozenset(t for form in obfuscation.plain_forms(typed) for t in self._match(form))
        # Most words match nothing, and remembering only those bounds the memory.
        if not terms and len(typed) <= _LONGEST_MISS:
            if len(self._misses) >= _MOST_MISSES:
                self._misses.clear()
            self._misses.add(typed)
        return terms

    def _match(self, form: str) -> Iterator[str]:
        for key in phonetic.keys_of(form):
            for term in (*self._terms.get(key, ()), *self._wildcards.match(key)):
                if not key.startswith(SOUND) or self._may_match_by_sound(form, term):
                    yield term
        hidden = form.count("*") + form.count("#")
        if 0 < hidden <= len(form) / 2 and form[-1] != "#":
            for word in self._censored.match(form):
                yield from self._terms[EXACT + word]

    def _may_match_by_sound(self, form: str, term: str) -> bool:
        """Sound alone would confuse two words in Sinhala script, or English with Sinhala."""
        if has_sinhala(form):
            return not has_sinhala(term)
        return not self._frequencies.is_english(form)
