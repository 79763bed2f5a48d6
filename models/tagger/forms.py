"""Inflection tables for nouns and verbs, which carry out GECToR's g-transformations."""

import lzma
from collections.abc import Iterable
from pathlib import Path

from nivaradi.models.spelling.words import capitalized, cased_like
from nivaradi.models.tagger.labels import NOUN_FORMS, VERB_FORMS, EditTag

Row = tuple[str, ...]


class WordForms:
    """Rows of two noun forms or five verb forms. A cell lists its variants with slashes.

    A word that is in two rows, such as "found", belongs to the earlier.
    """

    def __init__(self, rows: Iterable[Row]) -> None:
        self.rows = list(rows)
        self.nouns: dict[str, Row] = {}
        self.verbs: dict[str, Row] = {}
        for row in self.rows:
            table = self.nouns if len(row) == len(NOUN_FORMS) else self.verbs
            usual = tuple(cell.partition("/")[0] for cell in row)
            for form in "/".join(row).split("/"):
                table.setdefault(form, usual)

    @classmethod
    def read(cls, path: Path) -> "WordForms":
        data = lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes()
        return cls(tuple(line.split("\t")) for line in data.decode().splitlines())

    def write(self, path: Path) -> None:
        path.write_bytes(lzma.compress("\n".join(map("\t".join, self.rows)).encode()))

    def apply(self, action: EditTag, word: str) -> str:
        """The word after an action that needs nothing but the word; unchanged if it has none."""
        lower = word.lower()
        if action in NOUN_FORMS:
            lower = lower.removesuffix("'s")
            row = self.nouns.get(lower)
            return cased_like(word, row[NOUN_FORMS.index(action)]) if row else word
        if action in VERB_FORMS:
            row = self.verbs.get(lower)
            return cased_like(word, row[VERB_FORMS.index(action)]) if row else word
        if action is EditTag.POSSESSIVE and "'" not in word:
            return self.apply(EditTag.SINGULAR, word) + "'s" if lower.endswith("s") else word + "'s"
        if action is EditTag.CAPITAL:
            return capitalized(word)
        return lower if action is EditTag.LOWER_CASE else word
