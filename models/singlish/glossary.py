"""The bilingual glossary: English words and phrases, with the Sinhala that people say."""

import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

_ALIKE = [(re.compile(pattern, re.MULTILINE), sound) for pattern, sound in [
    ("ph", "f"), ("[ts]ion", "shn"), ("c(?=[eiy])|z", "s"), ("ck|q|c(?!h)", "k"), ("x", "ks"),
    ("d?ge$", "j"), ("g", "j"), ("v", "w"), ("(?<=.)[aeiouyh]", ""), ("^[aeiou]", "a"),
    (r"(.)\1+", r"\1"),
]]  # fmt: skip


class GlossaryEntry(NamedTuple):
    """Each field lists its choices, the usual one first."""

    plain: tuple[str, ...] = ()
    """Standing alone, or before another word. A brand has none, and stays as it is."""
    noun: tuple[str, ...] = ()
    """The definite form, which takes over the ending of a carrier: `price eka`."""
    verb: tuple[str, ...] = ()
    """The present, past and perfect stems of a verb that stands for this word and කරනවා."""
    loan: tuple[str, ...] = ()
    """The English word itself, as Sinhala script spells it."""
    action: tuple[str, ...] = ()
    """Before කරනවා or වෙනවා, where that is another sense: `book karanna`."""


class Glossary(dict[str, GlossaryEntry]):
    """Keys are lower case, and may be several words."""

    @cached_property
    def phrase_starts(self) -> set[str]:
        return {" ".join(key.split()[:n]) for key in self for n in range(1, key.count(" ") + 1)}

    @cached_property
    def loans(self) -> dict[str, str]:
        """The English word behind each Sinhala spelling of one."""
        words = [word for word in reversed(self) if " " not in word]
        return {loan: word for word in words for loan in self[word].loan}

    @cached_property
    def _by_sound(self) -> dict[str, list[str]]:
        words = [*filter(str.isalpha, self)]
        by_sound: dict[str, list[str]] = {}
        for word, sound in zip(words, _sound("\n".join(words)).split("\n"), strict=True):
            by_sound.setdefault(sound, []).append(word)
        return by_sound

    def resembling(self, typed: str) -> tuple[str, int] | None:
        """The entry that sounds like a misspelt word, and how many letters they differ by."""
        if len(sound := _sound(typed)) < 3 or sound not in self._by_sound:
            return None
        distance, word = min((Levenshtein.distance(typed, w), w) for w in self._by_sound[sound])
        return word, distance


def _sound(word: str) -> str:
    for pattern, sound in _ALIKE:
        word = pattern.sub(sound, word)
    return word


def read_glossary(path: Path) -> Glossary:
    """Columns: English, then the fields of an entry. Commas part choices, and English synonyms."""
    glossary = Glossary()
    for line in path.read_text("utf-8").splitlines():
        keys, *fields = (tuple(cell.split(", ")) if cell else () for cell in line.split("\t"))
        glossary.update(dict.fromkeys(keys, GlossaryEntry(*fields)))
    return glossary


def write_glossary(entries: Iterable[tuple[str, GlossaryEntry]], path: Path) -> None:
    rows = ("\t".join([key, *map(", ".join, entry)]).rstrip("\t") for key, entry in entries)
    path.write_text("".join(f"{row}\n" for row in rows), "utf-8")
