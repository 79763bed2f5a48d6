"""Builds the clause memory, and the table of English words in Sinhala letters."""

from collections.abc import Container, Iterable
from pathlib import Path

from marisa_trie import Trie

from nivaradi.models.singlish.clauses import clause_key
from nivaradi.models.singlish.pronunciation import in_sinhala_letters

_WORDS = range(2, 8)
"""Longer sentences are hardly ever typed twice."""


def clause_memory(sentences: Iterable[tuple[str, str]] = ()) -> Trie:
    """The built-in clauses, and then the first translation of each short English sentence."""
    clauses = {}
    for line in Path(__file__).with_name("clauses.tsv").read_text("utf-8").splitlines():
        wordings, sinhala = line.split("\t")
        clauses.update(dict.fromkeys(map(clause_key, wordings.split(", ")), sinhala))
    for english, sinhala in sentences:
        has_figures = any(map(str.isdigit, english))
        if len(english.split()) in _WORDS and "," not in english and not has_figures:
            clauses.setdefault(clause_key(english), sinhala.rstrip(".!?"))
    return Trie([f"{english}\t{sinhala}" for english, sinhala in clauses.items()])


def pronunciations(dictionary: Iterable[str], vocabulary: Container[str]) -> dict[str, str]:
    """`dictionary` is the lines of the CMU Pronouncing Dictionary."""
    entries = (line.partition("#")[0].split() for line in dictionary)
    return {
        word: in_sinhala_letters(word, phonemes)
        for word, *phonemes in entries
        if word.isalpha() and word in vocabulary
    }
