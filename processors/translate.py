"""Turns Singlish into Sinhala script."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, groupby
from operator import attrgetter

from nivaradi.models.singlish import symbols
from nivaradi.models.singlish.converter import Converter, Request
from nivaradi.models.singlish.english import TRANSLATION, TRANSLITERATION, Word
from nivaradi.models.singlish.reader import key_of
from nivaradi.processors.draft import Draft, Findings
from nivaradi.processors.message import Edit, Language
from nivaradi.processors.tokens import LATIN, SINHALA, SYMBOL, WORD_KINDS, Token, tokenize

_PUNCTUATION = {",": symbols.COMMA, ";": symbols.COMMA} | dict.fromkeys(".!?…\n", symbols.STOP)
_REASONS = {
    TRANSLITERATION: "Sinhala in Latin letters.",
    TRANSLATION: "English, put into Sinhala.",
}


class Translate:
    def __init__(self, converter: Converter) -> None:
        self._converter = converter

    def process(self, drafts: Sequence[Draft]) -> list[Findings]:
        passages = [
            (index, *passage) for index, draft in enumerate(drafts) for passage in _passages(draft)
        ]
        converted = self._converter.convert([request for _, _, request in passages])
        edits: list[list[Edit]] = [[] for _ in drafts]
        for (index, tokens, _), words in zip(passages, converted, strict=True):
            edits[index] += _edits(tokens, words)
        return [Findings(edits=found) for found in edits]


def _passages(draft: Draft) -> Iterator[tuple[list[Token], Request]]:
    """Neighbouring sentences in one language go together, so that each is context for the next."""
    options = draft.options
    glossary = _by_keys(tuple(options.glossary.items())) if options.glossary else {}
    for language, group in groupby(draft.sentences, attrgetter("language")):
        is_english = language is Language.ENGLISH
        # Only `translate` asks for English outside a Singlish sentence to be put into Sinhala.
        is_asked = language is Language.SINGLISH or options.expected is Language.SINGLISH
        keep_english = options.keep_english or not is_asked
        if language is Language.OTHER or (is_english and keep_english):
            continue
        sentences = [*map(draft.tokens_in, group)]
        for passage in sentences if is_english else [[*chain(*sentences)]]:
            if any(token.kind == LATIN for token in passage):
                tokens, shown = _shown(draft.text, passage, _lower_case(options.words))
                yield tokens, Request(shown, keep_english, glossary, is_english)


def _shown(text: str, tokens: list[Token], kept: frozenset[str]) -> tuple[list[Token], list[str]]:
    """The tokens that the converter sees, and what it sees of each."""
    seen: list[Token] = []
    shown: list[str] = []
    for token in _with_line_breaks(text, tokens) if "\n" in text else tokens:
        if token.kind in (LATIN, SINHALA):
            shown.append(symbols.LATIN if kept and token.text.lower() in kept else token.text)
        else:
            is_symbol = token.kind == SYMBOL
            mark = _PUNCTUATION.get(token.text, symbols.ASIDE) if is_symbol else _span_mark(token)
            if shown and mark == shown[-1] != symbols.NUMBER:
                continue
            shown.append(mark)
        seen.append(token)
    return seen, shown


def _span_mark(token: Token) -> str:
    if token.kind == "emoji":
        return symbols.STOP
    # `4G` and `10mb` stand where an English word would.
    return symbols.NUMBER if token.kind == "number" and token.text[-1].isdigit() else symbols.LATIN


def _with_line_breaks(text: str, tokens: list[Token]) -> Iterator[Token]:
    end = tokens[0].start if tokens else 0
    for token in tokens:
        if "\n" in text[end : token.start]:
            yield Token(end, token.start, "\n", SYMBOL)
        yield token
        end = token.end


def _edits(tokens: list[Token], words: list[Word]) -> Iterator[Edit]:
    for word in words:
        first, end, kind = tokens[word.start], tokens[word.end - 1].end, word.kind
        if first.kind in WORD_KINDS:
            yield Edit(first.start, end, word.text, kind, _REASONS[kind], word.alternatives)
        else:
            # A number is protected, so what joins it is written on either side of it.
            before, _, after = word.text.partition(symbols.NUMBER)
            yield Edit(first.start, first.start, before, kind, _REASONS[kind])
            yield Edit(first.end, end, after, kind, _REASONS[kind])


@lru_cache(maxsize=256)
def _by_keys(glossary: tuple[tuple[str, str], ...]) -> Mapping[tuple[str, ...], str]:
    entries = {}
    for phrase, text in glossary:
        tokens, shown = _shown(phrase, tokenize(phrase, ()), frozenset())
        if tokens and tokens[0].kind == LATIN:
            entries[tuple(key_of(word) or word for word in shown)] = text
    return entries


@lru_cache(maxsize=256)
def _lower_case(words: tuple[str, ...]) -> frozenset[str]:
    return frozenset(map(str.lower, words))
