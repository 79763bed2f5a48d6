"""Singlish to Sinhala, in two searches: what each typed word is, then how to say the English."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from nivaradi.models.decoder import Arc, Lattice
from nivaradi.models.singlish.endings import attach, join, takes_ending
from nivaradi.models.singlish.english import GRAMMAR, TRANSLATION, TRANSLITERATION, Translator, Word
from nivaradi.models.singlish.glossary import Entry
from nivaradi.models.singlish.lattice import Laid, Lattices, is_typed
from nivaradi.models.singlish.reader import Reader, key_of
from nivaradi.models.singlish.script import is_sinhala

_MOST_ALTERNATIVES = 3


class Request(NamedTuple):
    tokens: Sequence[str]
    """Words in either script, and `symbols`."""
    keep_english: bool = False
    glossary: Mapping[tuple[str, ...], str] = {}
    """The `key_of` each word of a phrase, and what that phrase must become."""
    is_english: bool = False
    """An English sentence is said in Sinhala as a whole, or else left alone."""


class Converter:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._lattices = Lattices(reader)
        self._translator = Translator(reader)

    def convert(self, requests: Sequence[Request]) -> list[list[Word]]:
        """For each request, what to write in place of the tokens that change."""
        lattices = self._lattices.build([request.tokens for request in requests])
        return [*map(self._convert, requests, lattices)]

    def _convert(self, request: Request, laid: Laid) -> list[Word]:
        lattice, is_formal = laid
        own = self._pin(request, lattice) if request.glossary else {}
        words = words_on(self._lattices.best(laid), request.tokens, lattice)
        if own or (not request.keep_english and any(word.english for word in words)):
            words = self._translator.translate(words, own, only_own=request.keep_english)
        if request.is_english and not own and any(word.english in GRAMMAR for word in words):
            return []
        return [word for word in write_out(words, is_formal) if word.kind]

    def _pin(self, request: Request, lattice: list[list[Arc]]) -> dict[str, Entry]:
        """Make the user's entries the only readings of their words, to be translated later."""
        own = {}
        for start, phrase in _matches(request):
            name, text = "_".join(phrase), request.glossary[phrase]
            # An English noun keeps its grammar: `price ekata` ends as the user's word does.
            is_noun = text and phrase[-1] in self._reader.model.glossary
            own[name] = Entry((text,), (text,) if is_noun else ())
            lattice[start] = [Arc(name, self._reader.shown(text)[0], 0, (), len(phrase))]
            if start:
                lattice[start - 1] = [arc for arc in lattice[start - 1] if arc.span == 1]
        return own


def _matches(request: Request) -> Iterator[tuple[int, tuple[str, ...]]]:
    """Where the glossary's phrases are, the longest first."""
    keys = [key_of(token) if is_typed(token) else token for token in request.tokens]
    lengths = sorted({*map(len, request.glossary)}, reverse=True)
    start = 0
    while start < len(keys):
        phrases = (tuple(keys[start : start + length]) for length in lengths)
        if phrase := next(filter(request.glossary.__contains__, phrases), ()):
            yield start, phrase
        start += len(phrase) or 1


def words_on(path: Sequence[Arc], tokens: Sequence[str], lattice: Lattice) -> list[Word]:
    words, end = [], 0
    for arc in path:
        start, end, text, typed = end, end + arc.span, arc.text, tokens[end]
        others = _others(arc, lattice[start], typed) if len(lattice[start]) > 1 else ()
        if " " in text:
            for part in text.split():
                shown = typed[: len(part)] if typed.lower().startswith(part) else part
                english = part if part.isascii() and not part.isdigit() else ""
                words.append(Word(start, end, shown, english, TRANSLITERATION, others))
        elif is_sinhala(text):
            words.append(
                Word(start, end, text, "", "" if text == typed else TRANSLITERATION, others)
            )
        else:
            words.append(Word(start, end, typed, text if is_typed(typed) else "", "", others))
    return words


def _others(chosen: Arc, arcs: Sequence[Arc], typed: str) -> tuple[str, ...]:
    texts = [arc.text for arc in arcs if arc.text != chosen.text and arc.span == chosen.span]
    shown = [
        join(text.split()) if " " in text else typed if text.isascii() else text
        for text in texts[:_MOST_ALTERNATIVES]
    ]
    return tuple(dict.fromkeys(shown))


def write_out(words: Sequence[Word], is_formal: bool) -> list[Word]:
    """Put the parts of one token together, and each detached ending on its word."""
    written = list(words[:1])
    for word in words[1:]:
        last = written[-1]
        if word.start < last.end:
            text = join([last.text, word.text], is_formal)
            others = word.alternatives if last.kind == word.kind == TRANSLITERATION else ()
        elif word.kind and takes_ending(last.text, word.text, is_formal):
            text = attach(last.text, word.text)
            others = tuple(other + word.text for other in last.alternatives if is_sinhala(other))
        else:
            written.append(word)
            continue
        kind = TRANSLATION if last.kind == TRANSLATION else word.kind
        written[-1] = Word(last.start, word.end, text, "", kind, others)
    return written
