"""Gives each word its usual form, where that is certain for the language of its sentence."""

import re
from collections.abc import Iterator, Sequence

from nivaradi.models.normalization import Normalizer, Rewrite
from nivaradi.models.normalization.characters import plain_letters, plain_sinhala
from nivaradi.models.normalization.normalizer import SHORTHAND, SPELLING, STRETCH
from nivaradi.processors.draft import Draft, Findings, Output
from nivaradi.processors.message import Edit, Language
from nivaradi.processors.tokens import FOREIGN, LATIN, SINHALA, Token

UNICODE = "unicode"

_REASONS = {
    SHORTHAND: "This is a short form.",
    SPELLING: "This is a common misspelling.",
    STRETCH: "A letter is repeated.",
    UNICODE: "The same letters have a standard encoding.",
}
_APOSTROPHE = "This is written with an apostrophe."
_INVISIBLE_IN_A_WORD = re.compile("(?<=[A-Za-z])[\u00ad\u200b-\u200d\u2060\ufeff]+(?=[A-Za-z])")
_JOINED_BEFORE = re.compile(r"(?<=\w[-/.&=+\\*])|(?<=_)")
_JOINED_AFTER = re.compile(r"[-/.&=+\\*]\w|[_(]")
_REST_OF_A_NAME = re.compile(r"(?: [A-Z][a-z]+){2}")
# After these, `u` is a letter: `a u turn`, `the letter u`.
_BEFORE_A_LETTER = frozenset({"a", "the", "letter", "capital", "option", "variable"})
_NOTHING = Findings()


class Normalize:
    def __init__(self, normalizer: Normalizer) -> None:
        self._normalizer = normalizer

    def process(self, drafts: Sequence[Draft]) -> list[Findings]:
        return [Findings(edits) if (edits := self._edits(draft)) else _NOTHING for draft in drafts]

    def _edits(self, draft: Draft) -> list[Edit]:
        edits: list[Edit] = []
        for sentence in draft.sentences:
            if sentence.language is Language.OTHER:
                continue
            # Spelling goes first: where two edits cover the same word, the first is made.
            if _is_ours_to_spell(sentence.language, draft):
                edits += self._respell(draft, draft.tokens_in(sentence), sentence.language)
            if not draft.text.isascii():
                edits += _encode(draft.text, draft.tokens_in(sentence))
        return edits

    def _respell(self, draft: Draft, tokens: list[Token], language: Language) -> Iterator[Edit]:
        words = ["", *(token.text.lower().replace("’", "'") for token in tokens), ""]
        first = next((token for token in tokens if token.kind == LATIN), None)
        for token, previous, word, following in zip(tokens, words, words[1:], words[2:]):  # noqa: B905
            if token.kind != LATIN:
                continue
            if language is Language.SINGLISH:
                rewrite = self._normalizer.singlish(word)
            else:
                rewrite = self._normalizer.english(word, previous, following)
            if not rewrite or _names_something(token, rewrite, token is first, previous):
                continue
            if _is_part_of_more(draft.text, token) or word in map(str.lower, draft.options.words):
                continue
            if len(word) == 1 and _is_a_letter(previous, following):
                continue
            if _opens_a_name(draft.text, token, rewrite):
                continue
            yield _edit(draft.text, token, rewrite, self._normalizer.precision.get(rewrite.kind))


def _is_ours_to_spell(language: Language, draft: Draft) -> bool:
    options = draft.options
    if language is Language.SINGLISH:
        # Translation weighs every reading in context, and correction leaves Singlish alone.
        is_converted = Output.SINHALA_SCRIPT in draft.planned
        return not is_converted and options.expected is not Language.ENGLISH
    keeps_english = (
        options.keep_english or options.spell_english
    ) and options.expected is Language.SINGLISH
    return language is Language.ENGLISH and not keeps_english


def _names_something(token: Token, rewrite: Rewrite, is_first: bool, previous: str) -> bool:
    """Capitals mark a name or an acronym, except on a sentence's first word or in a shout."""
    text = token.text
    if text.islower():
        return False
    if text.isupper() and len(text) > 1:
        return rewrite.kind != STRETCH or len(text) < 5
    if is_first:
        return text != text.capitalize()
    # `Im` has its capital wherever it stands, but after a title it is a surname.
    return previous == "." or not rewrite.text[0].isupper()


def _opens_a_name(text: str, token: Token, rewrite: Rewrite) -> bool:
    """A first word has its capital anyway, but in `Teh Wei Ling` two more follow it."""
    is_respelt = rewrite.kind == SPELLING and token.text.istitle()
    return is_respelt and bool(_REST_OF_A_NAME.match(text, token.end))


def _is_part_of_more(text: str, token: Token) -> bool:
    """As in `u-turn`, `r/srilanka`, `msg_id` and `wat(x)`."""
    joined = _JOINED_BEFORE.match(text, token.start) or _JOINED_AFTER.match(text, token.end)
    return bool(joined or _INVISIBLE_IN_A_WORD.match(text, token.end))


def _is_a_letter(previous: str, following: str) -> bool:
    return previous in _BEFORE_A_LETTER or following in ("turn", "shape", "shaped", "=")


def _edit(text: str, token: Token, rewrite: Rewrite, score: float | None) -> Edit:
    replacement, end = rewrite.text, token.end
    if token.text.isupper() and len(token.text) > 1:
        replacement = replacement.upper()
    elif token.text[0].isupper():
        replacement = replacement[0].upper() + replacement[1:]
    # In `doesnt'` the apostrophe was typed late, unless it closes a quotation.
    if "'" in replacement and text.startswith(("'", "’"), end):
        opened = re.search(r"(?<!\w)['‘]\w", text[max(0, token.start - 200) : token.end])
        end += not opened
    lacks_apostrophe = rewrite.text.lower().replace("'", "") == token.text.lower().replace("'", "")
    reason = _APOSTROPHE if lacks_apostrophe else _REASONS[rewrite.kind]
    return Edit(token.start, end, replacement, rewrite.kind, reason, score=score)


def _encode(text: str, tokens: list[Token]) -> Iterator[Edit]:
    for token in tokens:
        if token.kind not in (LATIN, SINHALA, FOREIGN):
            continue
        if hidden := _INVISIBLE_IN_A_WORD.match(text, token.end):
            yield Edit(
                *hidden.span(), "", UNICODE, "An invisible character splits the word.", score=1
            )
        if token.text.isascii():
            continue
        plain = plain_sinhala(token.text) if token.kind == SINHALA else plain_letters(token.text)
        if plain != token.text and (token.kind != FOREIGN or plain.isascii()):
            yield Edit(token.start, token.end, plain, UNICODE, _REASONS[UNICODE], score=1)
