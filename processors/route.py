"""Cuts each message into sentences, names their languages, and marks what is not a word."""

import re
from collections.abc import Sequence

from nivaradi.models.normalization.characters import STYLED, plain_letters
from nivaradi.models.routing import Router
from nivaradi.processors.draft import Draft, Findings, Sentence
from nivaradi.processors.identifiers import IdentifierFinder
from nivaradi.processors.message import Language
from nivaradi.processors.sentences import split_sentences
from nivaradi.processors.tokens import FOREIGN, LATIN, SINHALA, Token

_LANGUAGES = {language.value: language for language in Language}
_NOT_PLAIN = re.compile(f"{STYLED.pattern}|(?<=[A-Za-z])[\u0300-\u036f]")


class Route:
    def __init__(self, router: Router, identifiers: IdentifierFinder) -> None:
        self._router = router
        self._identifiers = identifiers

    def process(self, drafts: Sequence[Draft]) -> list[Findings]:
        messages = [split_sentences(draft.text, _unstyled(draft)) for draft in drafts]
        latin = [
            [[token.text for token in tokens if token.kind == LATIN] for tokens in sentences]
            for sentences in messages
        ]
        routed = iter(
            self._router.route(
                [[words for words in sentences if words] for sentences in latin],
                [draft.options.expected for draft in drafts],
            )
        )
        findings = []
        for draft, sentences, words in zip(drafts, messages, latin, strict=True):
            languages = [_LANGUAGES[next(routed)] if some else Language.OTHER for some in words]
            if not draft.text.isascii():
                languages = [*map(_with_other_scripts, languages, sentences)]
            starts = [0, *(tokens[0].start for tokens in sentences[1:])]
            ends = [*starts[1:], len(draft.text)]
            tiled = [*map(Sentence, starts, ends, languages)]
            spans, sounded = self._identifiers.find(draft.text, tiled, sentences)
            findings.append(Findings(sentences=tiled, protected=spans, sound_spellings=sounded))
        return findings


def _unstyled(draft: Draft) -> list[Token]:
    """The tokens, with fancy fonts such as `𝐦𝐚𝐦𝐚` read as plain Latin, and accents composed."""
    if draft.text.isascii() or not _NOT_PLAIN.search(draft.text):
        return draft.tokens
    return [
        Token(token.start, token.end, plain_letters(token.text), LATIN)
        if token.kind in (LATIN, FOREIGN) and _NOT_PLAIN.search(token.text)
        else token
        for token in draft.tokens
    ]


def _with_other_scripts(of_latin_words: Language, tokens: list[Token]) -> Language:
    kinds = [token.kind for token in tokens]
    latin, sinhala, foreign = kinds.count(LATIN), kinds.count(SINHALA), kinds.count(FOREIGN)
    # Speakers of other languages borrow English words, but not Singlish ones.
    outweighs = foreign > latin if of_latin_words is Language.SINGLISH else foreign * 3 > latin
    if foreign > sinhala and outweighs:
        return Language.OTHER
    # Romanized words beside Sinhala script still need converting.
    if not sinhala or of_latin_words is Language.SINGLISH:
        return of_latin_words
    only_quoted = latin > 4 * sinhala
    return of_latin_words if only_quoted else Language.SINHALA
