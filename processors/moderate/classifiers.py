"""Turns the scores of the abuse and spam classifiers into flags that name their words."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import regex

from nivaradi.models.logistic import Array, sigmoid
from nivaradi.models.moderation.classifier import TextClassifier
from nivaradi.models.moderation.features import MOST_WORDS, WORD
from nivaradi.processors.draft import Draft
from nivaradi.processors.flags import ABUSE, ADVERT, REPORT_THRESHOLD, SPAM
from nivaradi.processors.message import Flag, Language
from nivaradi.processors.moderate.quoting import is_quoted

# These four are logits.
_FOREIGN_PENALTY = 2.5
"""The abuse model knows no other language, and their words can sound like insults."""
_CLAUSE_PENALTY = 0.5
"""The worst clause of an innocent message looks worse than the whole."""
_PLAIN_ABUSE = 1.7
"""A milder clause, such as `holy shit`, is left for its context to explain."""
_HARMLESS = -5.0
"""A text with no word above this has no clause worth scoring alone."""

_REACH = 7
"""How many words the network sees on each side of a word."""
_CLAUSE_END = re.compile(r"[.!?,;…]\s|\n")
_FEWEST_CHARACTERS_PER_WORD, _LONGEST_FILLER = 4, 2
_MOST_NAMED = 4
_LONGEST_NAMED = 40
# No model is certain, and a score of 1 is a rule's.
_HIGHEST_SCORE = 0.999


class _Window(NamedTuple):
    """Words that a model scores together: a whole message, or a stretch of a long one."""

    message: int
    text: str
    words: list[regex.Match[str]]


class ClassifierFlags:
    def __init__(self, abuse: TextClassifier, spam: TextClassifier) -> None:
        self._abuse = abuse
        self._spam = spam

    def flags(self, drafts: Sequence[Draft], hidden: list[set[int]]) -> Iterator[tuple[int, Flag]]:
        """Each flag with its draft's index. Words that start at a hidden offset are not read."""
        windows = [
            window
            for at, draft in enumerate(drafts)
            for window in _windows(at, draft.message.text, hidden[at])
        ]
        words = [[word[0] for word in window.words] for window in windows]
        abuse, word_logits = self._abuse.logits(words)
        # Harmless text around an insult lowers the score, so its clause is also scored alone.
        clauses = self._abuse.logits([*map(_worst_clause, windows, word_logits)])[0]
        clauses -= _CLAUSE_PENALTY
        abuse = np.maximum(abuse, np.where(clauses < _PLAIN_ABUSE, -np.inf, clauses))
        is_foreign = np.array([*map(_is_foreign, drafts)])
        abuse[is_foreign[[window.message for window in windows]]] -= _FOREIGN_PENALTY
        yield from _flags((ABUSE,), windows, abuse, word_logits).items()
        yield from _flags((SPAM, ADVERT), windows, *self._spam.logits(words)).items()


def _windows(message: int, text: str, hidden: set[int]) -> Iterator[_Window]:
    """None is longer than the texts that the models were trained on. Neighbours overlap."""
    words = list(WORD.finditer(text))
    if hidden:
        words = [word for word in words if word.start() not in hidden]
    # The cost goes by words. Text much denser than prose loses its shortest, which are filler.
    if len(words) > MOST_WORDS + len(text) / _FEWEST_CHARACTERS_PER_WORD:
        words = [word for word in words if len(word[0]) > _LONGEST_FILLER]
    for first in range(0, max(len(words) - _REACH, 1), MOST_WORDS - _REACH):
        yield _Window(message, text, words[first : first + MOST_WORDS])


def _is_foreign(draft: Draft) -> bool:
    return bool(draft.sentences) and all(s.language is Language.OTHER for s in draft.sentences)


def _worst_clause(window: _Window, word_logits: Array) -> list[str]:
    """The clause of the worst word, unless that is a lone word, the whole window or a quotation."""
    logits = word_logits[:, 0].tolist()
    if (worst := max(logits, default=_HARMLESS)) <= _HARMLESS:
        return []
    text, peak = window.text, logits.index(worst)
    start, near = (
        window.words[peak].start(),
        window.words[max(peak - _REACH, 0) : peak + _REACH + 1],
    )
    cuts = [cut.start() for cut in _CLAUSE_END.finditer(text, near[0].start(), near[-1].end())]
    first = max((cut for cut in cuts if cut < start), default=-1)
    last = min((cut for cut in cuts if cut > start), default=len(text))
    clause = [word for word in near if first < word.start() < last]
    if len(clause) in (1, len(window.words)) or is_quoted(
        text, clause[0].start(), clause[-1].end()
    ):
        return []
    return [word[0] for word in clause]


def _flags(
    kinds: Sequence[str], windows: list[_Window], logits: Array, word_logits: list[Array]
) -> dict[int, Flag]:
    """At most one for a message: of the first kind that it scores as, from its worst window."""
    probabilities = sigmoid(logits)
    reported = np.argwhere(probabilities >= REPORT_THRESHOLD).tolist()
    flags: dict[int, Flag] = {}
    for at, output in sorted(reported, key=lambda place: (place[1], -logits[*place])):
        if windows[at].message not in flags:
            scored = probabilities[at, output], windows[at], word_logits[at][:, output]
            flags[windows[at].message] = _flag(kinds[output], *scored)
    return flags


def _flag(kind: str, probability: float, window: _Window, word_logits: Array) -> Flag:
    ranked = np.argsort(-word_logits, kind="stable")[:_MOST_NAMED].tolist()
    floor = min(word_logits[ranked[0]] - 1, 0)
    named = [window.words[at] for at in sorted(ranked) if word_logits[at] >= floor]
    words = dict.fromkeys(word[0][:_LONGEST_NAMED] for word in named)
    noun = "an advert" if kind == ADVERT else kind
    reason = f"reads as {noun}, because of " + ", ".join(f"“{word}”" for word in words)
    score = min(round(float(probability), 3), _HIGHEST_SCORE)
    return Flag(kind, score, named[0].start(), named[-1].end(), reason)
