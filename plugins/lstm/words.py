"""Tokenizes text for the network, in training and in serving alike."""

from collections import Counter
from collections.abc import Iterable

from nivaradi.processors.protect import find_protected
from nivaradi.processors.tokens import LATIN, WORD_KINDS, Token, tokenize


def source_words(tokens: Iterable[Token]) -> list[Token]:
    """Punctuation, protected spans and other scripts stay in place, unseen by the network."""
    return [token for token in tokens if token.kind == LATIN]


def clean(token: Token) -> str:
    return token.text.lower().replace("'", "").replace("’", "")


def words_of_pair(source: str, target: str) -> tuple[list[str], list[str]]:
    """The target lacks whatever serving would leave in place."""
    typed, wanted = (tokenize(text, find_protected(text)) for text in (source, target))
    in_place = Counter(token.text for token in typed if token.kind != LATIN)
    targets = []
    for token in wanted:
        if in_place[token.text]:
            in_place[token.text] -= 1
        elif token.kind in WORD_KINDS:
            targets.append(clean(token))
    return [*map(clean, source_words(typed))], targets
