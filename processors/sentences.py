"""Sentence splitting for chat, whose punctuation is often missing and often decoration."""

import re

from nivaradi.processors.tokens import SYMBOL, WORD_KINDS, Token

_STOPS = frozenset(".!?…।෴")
_MAY_END = re.compile(r"[.!?…।෴\n]")
_ENDS_IN_AN_INITIAL = re.compile(r"[a-z]\.[a-z]$", re.IGNORECASE)
_ABBREVIATIONS = frozenset(
    "mr mrs ms dr prof rev ven hon st jr sr vs etc approx dept pvt ltd inc fig".split()
)


def split_sentences(text: str, tokens: list[Token]) -> list[list[Token]]:
    """The tokens of each sentence. There is always one, and words are in all of them or none.

    A line break ends a sentence. So does a stop with a space after it: people also put stops
    between words in place of spaces.
    """
    if not tokens or not _MAY_END.search(text, 0, tokens[-1].start):
        return [tokens]
    sentences = []
    first = 0
    cut = None
    stopped = has_words = False
    for index, token in enumerate(tokens):
        if has_words and cut is None and (gap := text[tokens[index - 1].end : token.start]):
            # Emoji and a closing stop after a space still belong to what came before.
            trailing = token.kind == "emoji" or token.text in _STOPS
            if "\n" in gap or (stopped and not trailing):
                cut = index
        if token.kind in WORD_KINDS:
            if cut is not None:
                sentences.append(tokens[first:cut])
                first, cut = cut, None
            stopped, has_words = False, True
        elif token.kind == SYMBOL and token.text in _STOPS and has_words:
            stopped = stopped or not _abbreviates(tokens[index - 1], token)
    return [*sentences, tokens[first:]]


def _abbreviates(word: Token, stop: Token) -> bool:
    if stop.text != "." or word.end != stop.start:
        return False
    if word.kind not in WORD_KINDS:
        return bool(_ENDS_IN_AN_INITIAL.search(word.text[-3:]))
    return (len(word.text) == 1 and word.text != "I") or word.text.lower() in _ABBREVIATIONS
