"""Singlish to Sinhala, in two searches: what each typed word is, then how to say the English."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from nivaradi.models.decoder import Arc, Decoder
from nivaradi.models.singlish.endings import join, takes_ending
from nivaradi.models.singlish.english import Translator, Word
from nivaradi.models.singlish.glossary import Entry
from nivaradi.models.singlish.lattice import Laid, Lattices, is_typed
from nivaradi.models.singlish.reader import Reader, key_of
from nivaradi.models.singlish.script import is_sinhala
from nivaradi.models.singlish.symbols import STOP

_MOST_ALTERNATIVES = 3


class Request(NamedTuple):
    tokens: Sequence[str]
    """Words in either script, and `symbols`."""
    keep_english: bool = False
    glossary: Mapping[tuple[str, ...], str] = {}
    """The `key_of` each word of a phrase, and what that phrase must become."""


class Converter:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._lattices = Lattices(reader)
        self._decoder = Decoder(reader.model.language, beam=4, margin=3)
        self._translator = Translator(reader, self._decoder)

    def convert(self, requests: Sequence[Request]) -> list[list[Word]]:
        """For each request, what to write in place of the tokens that change."""
        lattices = self._lattices.build([request.tokens for request in requests])
        return [*map(self._convert, requests, lattices)]

    def _convert(self, request: Request, laid: Laid) -> list[Word]:
        lattice, is_formal = laid
        own = self._pin(request, lattice) if request.glossary else {}
        words = words_on(self._decoder.best(lattice), request.tokens, lattice)
        if own or (not request.keep_english and any([word.english for word in words])):
            words = self._translator.translate(words, own, only_own=request.keep_english)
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


def words_on(
    path: Sequence[Arc], tokens: Sequence[str], lattice: Sequence[Sequence[Arc]]
) -> list[Word]:
    words, end = [], 0
    for arc in path:
        start, end, text, typed = end, end + arc.span, arc.text, tokens[end]
        others: tuple[str, ...] = ()
        if len(rivals := lattice[start]) > 1 and typed != STOP:
            others = tuple(
                [
                    _shown(rival.text, typed)
                    for rival in rivals
                    if rival is not arc and rival.span == arc.span
                ]
            )[:_MOST_ALTERNATIVES]
        if " " in text:
            for part in text.split():
                shown = typed[: len(part)] if typed.lower().startswith(part) else part
                english = part if part[0].isascii() and not part.isdigit() else ""
                words.append(Word(start, end, shown, english, "transliteration", others))
        elif is_sinhala(text):
            words.append(
                Word(start, end, text, "", "" if text == typed else "transliteration", others)
            )
        else:
            words.append(Word(start, end, typed, text if is_typed(typed) else "", "", others))
    return words


def _shown(text: str, typed: str) -> str:
    return join(text.split()) if " " in text else text if is_sinhala(text) else typed


def write_out(words: Sequence[Word], is_formal: bool) -> list[Word]:
    """Put the parts of one token together, and each detached ending on its word."""
    written: list[Word] = []
    for word in words:
        if written and word.kind:
            last = written[-1]
            if word.start < last.end:
                text, others = join([last.text, word.text], is_formal), word.alternatives
                others = others if last.kind == word.kind == "transliteration" else ()
            elif takes_ending(last.text, word.text, is_formal):
                text, others = (
                    last.text + word.text,
                    tuple([other + word.text for other in last.alternatives]),
                )
            else:
                written.append(word)
                continue
            kind = "translation" if last.kind == "translation" else word.kind
            written[-1] = Word(last.start, word.end, text, "", kind, others)
        else:
            written.append(word)
    return written
