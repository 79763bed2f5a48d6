"""Filters a dictionary of English misspellings and slang, so it is safe on code-mixed text."""

from collections.abc import Iterable, Iterator, Sequence

import msgspec
from rapidfuzz.distance import Levenshtein
from spellchecker import SpellChecker

from nivaradi.models.folder import BUNDLED
from nivaradi.models.normalization.normalizer import KIND, TABLES, NormalizationTables
from nivaradi.models.routing.origins import ENGLISH, NAME, SINHALA, WordOrigins
from nivaradi.models.scores.wer import words_of


def shipped_entries() -> Iterator[tuple[str, str]]:
    """What the shipped normalizer knows, for a user who brings no dictionary."""
    tables = msgspec.json.decode((BUNDLED / KIND / TABLES).read_bytes(), type=NormalizationTables)
    yield from tables.shorthand.items()
    yield from tables.misspellings.items()
    yield from ((short, readings[0]) for short, readings in tables.guesses.items())


def english_dictionary(entries: Iterable[Sequence[str]]) -> dict[str, str]:
    """The nearest meaning of each entry that looks English but is no English word.

    Such lists were made for English alone, and would turn the Sinhala `mn` into `man`.
    """
    vocabulary = SpellChecker()
    meanings: dict[str, str] = {}
    for typed, meant in sorted(entries, key=lambda entry: Levenshtein.distance(*entry)):
        if typed not in vocabulary and (words := words_of(meant.replace("'", ""))):
            meanings.setdefault(typed.lower(), " ".join(words))
    if not meanings:
        return {}
    origins = WordOrigins.load().likelihoods(list(meanings))
    is_english = origins[:, ENGLISH] >= origins[:, [SINHALA, NAME]].max(axis=1)
    return {
        typed: meanings[typed] for typed, keep in zip(meanings, is_english, strict=True) if keep
    }
