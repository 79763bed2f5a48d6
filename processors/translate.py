"""The `translate` stage: turns Singlish into Sinhala script."""

from collections.abc import Iterator, Sequence
from itertools import chain, groupby
from operator import attrgetter

from nivaradi.models.singlish import symbols
from nivaradi.models.singlish.candidates import SOUND_SPELLINGS, key_of
from nivaradi.models.singlish.converter import Converter, EnglishMode, TypedPassage, UserGlossary
from nivaradi.models.singlish.segment import TRANSLATION, TRANSLITERATION, Segment
from nivaradi.processors.caching import cache_by_size
from nivaradi.processors.draft import Draft, Findings
from nivaradi.processors.message import Edit, Language, Options
from nivaradi.processors.tokens import LATIN, SINHALA, SYMBOL, WORD_KINDS, Token, tokenize

_PUNCTUATION = {",": symbols.COMMA, ";": symbols.COMMA, "?": symbols.QUESTION}
_PUNCTUATION |= dict.fromkeys(".!…\n", symbols.STOP)
_REASONS = {
    TRANSLITERATION: "Sinhala in Latin letters.",
    TRANSLATION: "English, put into Sinhala.",
}
_SPELT = "English, written as it sounds."
_LONGEST_BRAND = 20
_CACHED_CHARACTERS = 1_000_000


class Translate:
    def __init__(self, converter: Converter) -> None:
        self._converter = converter

    def process(self, drafts: Sequence[Draft]) -> list[Findings]:
        passages = [
            (index, *passage) for index, draft in enumerate(drafts) for passage in _passages(draft)
        ]
        conversions = self._converter.convert([passage for _, _, passage in passages])
        edits: list[list[Edit]] = [[] for _ in drafts]
        confidence = [1.0] * len(drafts)
        for (index, tokens, _), conversion in zip(passages, conversions, strict=True):
            edits[index] += _edits(tokens, conversion.changes)
            confidence[index] *= conversion.confidence
        return [
            Findings(edits=found, confidence=chance, sound_spellings=SOUND_SPELLINGS)
            for found, chance in zip(edits, confidence, strict=True)
        ]


def _passages(draft: Draft) -> Iterator[tuple[list[Token], TypedPassage]]:
    """Neighbouring sentences in one language go together, so that each is context for the next."""
    options = draft.options
    glossary = _glossary(tuple(options.glossary.items())) if options.glossary else UserGlossary()
    kept = _kept_words(options.words) if options.words else frozenset()
    for language, group in groupby(draft.sentences, attrgetter("language")):
        is_english, mode = language is Language.ENGLISH, _mode(options, language)
        if language is Language.OTHER or (is_english and mode is EnglishMode.KEEP):
            continue
        sentences = [*map(draft.tokens_in, group)]
        for passage in sentences if is_english else [[*chain(*sentences)]]:
            if any(token.kind == LATIN for token in passage):
                tokens, shown = _converter_input(draft.text, passage, kept)
                yield tokens, TypedPassage(shown, mode, glossary, is_english)


def _mode(options: Options, language: Language) -> EnglishMode:
    # Only `translate` asks for English outside a Singlish sentence to be put into Sinhala.
    if options.keep_english or Language.SINGLISH not in (language, options.expected):
        return EnglishMode.KEEP
    return EnglishMode.SPELL if options.spell_english else EnglishMode.TRANSLATE


def _converter_input(
    text: str, tokens: list[Token], kept: frozenset[str]
) -> tuple[list[Token], list[str]]:
    """The tokens that the converter sees, and what it sees of each."""
    seen: list[Token] = []
    shown: list[str] = []
    in_punctuation = False
    for token in _with_line_breaks(text, tokens) if "\n" in text else tokens:
        if token.kind == "tag":
            continue
        if token.kind in (LATIN, SINHALA):
            shown.append(symbols.LATIN if kept and token.text.lower() in kept else token.text)
            in_punctuation = False
        elif token.kind in (SYMBOL, "emoji"):
            mark = _PUNCTUATION.get(
                token.text, symbols.ASIDE if token.kind == SYMBOL else symbols.STOP
            )
            if in_punctuation:
                # A run of punctuation counts as its strongest mark, however long it is.
                shown[-1] = min(shown[-1], mark, key=symbols.BY_STRENGTH.index)
                continue
            shown.append(mark)
            in_punctuation = True
        else:
            shown.append(_protected(token))
            in_punctuation = False
        seen.append(token)
    return seen, shown


def _protected(token: Token) -> str:
    if token.kind == "number" and token.text[-1].isdigit():
        return symbols.NUMBER
    is_word = token.text.isascii() and token.text.isalnum() and len(token.text) < _LONGEST_BRAND
    return symbols.fixed_word(token.text) if is_word else symbols.LATIN


def _with_line_breaks(text: str, tokens: list[Token]) -> Iterator[Token]:
    end = tokens[0].start if tokens else 0
    for token in tokens:
        if "\n" in text[end : token.start]:
            yield Token(end, token.start, "\n", SYMBOL)
        yield token
        end = token.end


def _edits(tokens: list[Token], changes: list[Segment]) -> Iterator[Edit]:
    for change in changes:
        start, end, kind = tokens[change.start].start, tokens[change.end - 1].end, change.kind
        reason = _SPELT if change.method == "spelling" else _REASONS[kind]
        score = round(change.score, 3)
        if symbols.NUMBER not in change.text:
            yield Edit(start, end, change.text, kind, reason, change.alternatives, score)
            continue
        # A number is protected, so what is around it is written on either side of it.
        number = next(
            (t for t in tokens[change.start : change.end] if t.kind not in WORD_KINDS), None
        )
        if number:
            before, _, after = change.text.partition(symbols.NUMBER)
            yield Edit(start, number.start, before, kind, reason, (), score)
            yield Edit(number.end, end, after, kind, reason, (), score)


def _build_glossary(glossary: tuple[tuple[str, str], ...]) -> UserGlossary:
    entries = {}
    for phrase, text in glossary:
        tokens, shown = _converter_input(phrase, tokenize(phrase, ()), frozenset())
        if tokens and tokens[0].kind == LATIN:
            entries[tuple(key_of(word) or word for word in shown)] = text
    return UserGlossary.of(entries)


def _lower_case(words: tuple[str, ...]) -> frozenset[str]:
    return frozenset(map(str.lower, words))


def _characters(texts: Sequence[str]) -> int:
    # Python spends far more on a short string and its place in a table than on its letters.
    return sum(map(len, texts)) + 20 * len(texts)


_glossary = cache_by_size(
    _build_glossary, lambda entries: _characters([*chain(*entries)]), _CACHED_CHARACTERS
)
_kept_words = cache_by_size(_lower_case, _characters, _CACHED_CHARACTERS)
