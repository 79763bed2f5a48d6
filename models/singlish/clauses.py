"""A translation memory of English clauses, with slots for a name, a number or a noun."""

import re
from collections.abc import Iterator, Sequence

from marisa_trie import Trie

from nivaradi.models.singlish.glossary import Glossary
from nivaradi.models.singlish.symbols import NUMBER

_NAME, _NUMBER, _NOUN = "{name}", "{number}", "{noun}"
_SLOT = re.compile(r"\{\w+\}")
_WORD = re.compile(r"\{\w+\}|[a-z]+")
_SHORT_FORMS = {
    "im": "i am", "ive": "i have", "its": "it is", "thats": "that is", "whats": "what is",
    "youre": "you are", "dont": "do not", "doesnt": "does not", "didnt": "did not",
    "isnt": "is not", "cant": "can not", "cannot": "can not", "wont": "will not",
    "havent": "have not", "lets": "let us", "i'll": "i will", "we'll": "we will", "u": "you",
    "r": "are", "ur": "your", "pls": "please", "plz": "please", "an": "a", "okay": "ok",
}  # fmt: skip


def normal_form(word: str) -> str:
    """One spelling for each English word or contraction: `don't` and `dont` are `do not`."""
    word = word.lower().replace("’", "'")
    bare = word.replace("'", "")
    return _SHORT_FORMS.get(word) or _SHORT_FORMS.get(bare, bare)


def clause_key(english: str) -> str:
    return " ".join(_WORD.findall(" ".join(map(normal_form, re.split(r"[ ,.!?]+", english)))))


class ClauseMemory:
    def __init__(self, clauses: Trie, glossary: Glossary) -> None:
        self._clauses, self._glossary = clauses, glossary

    def matches(self, typed: Sequence[str], texts: Sequence[str]) -> Iterator[tuple[int, str]]:
        """The clauses that these words start with: each one's length, and its Sinhala.

        `texts` are the words as converted, which is how a name is written.
        """
        prefixes: list[tuple[str, dict[str, str]]] = [("", {})]
        for length, (word, text) in enumerate(zip(typed, texts, strict=True), 1):
            longer = [
                (prefix + token, filled | filler)
                for prefix, filled in prefixes
                for token, filler in self._tokens(word, text)
                if token not in filled
            ]
            prefixes = [(f"{key} ", filled) for key, filled in longer if self._first(f"{key} ")]
            for key, filled in longer:
                if row := self._first(f"{key}\t"):
                    yield length, _fill(row.partition("\t")[2], filled)
                    break
            if not prefixes:
                return

    def _first(self, prefix: str) -> str:
        row: str = next(self._clauses.iterkeys(prefix), "")
        return row

    def _tokens(self, word: str, text: str) -> Iterator[tuple[str, dict[str, str]]]:
        """What a word can match in a clause: itself, and any slot that it could fill."""
        if word == NUMBER:
            yield _NUMBER, {_NUMBER: NUMBER}
            return
        yield normal_form(word), {}
        if entry := self._glossary.get(word.lower()):
            if entry.noun or (entry.loan and entry.loan[:1] == entry.plain[:1]):
                yield _NOUN, {_NOUN: entry.noun[0] if entry.noun else f"{entry.loan[0]} එක"}
        elif word.istitle() and not text.isascii():
            yield _NAME, {_NAME: text}


def _fill(template: str, fillers: dict[str, str]) -> str:
    return _SLOT.sub(lambda slot: fillers[slot[0]], template)
