"""Cuts each message into sentences, and says which language each is in."""

from collections.abc import Sequence

from nivaradi.models.normalization.characters import STYLED, plain_letters
from nivaradi.models.routing import Router
from nivaradi.processors.draft import Draft, Findings, Sentence
from nivaradi.processors.message import Language
from nivaradi.processors.sentences import split_sentences
from nivaradi.processors.tokens import FOREIGN, LATIN, SINHALA, Token

_LANGUAGES = {language.value: language for language in Language}


class Route:
    def __init__(self, router: Router) -> None:
        self._router = router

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
            findings.append(Findings(sentences=[*map(Sentence, starts, ends, languages)]))
        return findings


def _unstyled(draft: Draft) -> list[Token]:
    """The tokens, with words in fancy fonts such as `𝐦𝐚𝐦𝐚` read as the Latin that they are."""
    if not STYLED.search(draft.text):
        return draft.tokens
    return [
        Token(token.start, token.end, plain_letters(token.text), LATIN)
        if token.kind in (LATIN, FOREIGN) and STYLED.search(token.text)
        else token
        for token in draft.tokens
    ]


def _with_other_scripts(of_latin_words: Language, tokens: list[Token]) -> Language:
    kinds = [token.kind for token in tokens]
    latin, sinhala, foreign = kinds.count(LATIN), kinds.count(SINHALA), kinds.count(FOREIGN)
    if foreign > sinhala and foreign * 3 > latin:
        return Language.OTHER
    # Romanized words beside Sinhala script still need converting.
    if not sinhala or of_latin_words is Language.SINGLISH:
        return of_latin_words
    only_quoted = latin > 4 * sinhala
    return of_latin_words if only_quoted else Language.SINHALA
