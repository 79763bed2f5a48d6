"""Flags from the two trained models."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from nivaradi.models.logistic import Array, sigmoid
from nivaradi.models.moderation.classifier import Classifier
from nivaradi.models.moderation.features import WORD
from nivaradi.processors.draft import Draft
from nivaradi.processors.flags import ABUSE, REPORT_THRESHOLD, SPAM
from nivaradi.processors.message import Flag, Language
from nivaradi.processors.moderate.quoting import is_quoted

_READING_WEIGHT = 0.3
_FOREIGN_DOUBT = 2.5
"""In log-odds. The abuse model knows no other language, and their words can sound like insults."""
_CLAUSE_DOUBT = 0.9
"""In log-odds. The worst clause of an innocent message looks worse than the whole."""
_PLAIN_ABUSE = 1.4
"""In log-odds. A milder clause, such as `holy shit`, is left for its context to explain."""
_HARMLESS = -4.0
"""A text with no word above this score has no clause worth a second look."""
_LONG_TEXT, _REACH = 60, 7
"""In words."""
_CLAUSE_END = re.compile(r"[.!?,;…]\s|\n")
_MOST_NAMED = 4
_LONGEST_NAMED = 40
# No model is certain, and a score of 1 is a rule's.
_HIGHEST_SCORE = 0.999


class _Text(NamedTuple):
    """What a model reads: the words of a text, less those that start at an allowed offset."""

    text: str
    allowed: set[int]

    def words(self) -> list[str]:
        if self.allowed:
            return [self.text[start:end] for start, end in self.spans()]
        return WORD.findall(self.text)

    def spans(self) -> list[tuple[int, int]]:
        return [w.span() for w in WORD.finditer(self.text) if w.start() not in self.allowed]


class Scores:
    def __init__(self, abuse: Classifier, spam: Classifier) -> None:
        self._abuse = abuse
        self._spam = spam

    def flags(self, drafts: Sequence[Draft], allowed: list[set[int]]) -> Iterator[tuple[int, Flag]]:
        """Each flag with its draft's index."""
        texts = [_Text(d.message.text, offsets) for d, offsets in zip(drafts, allowed, strict=True)]
        words = [text.words() for text in texts]
        abuse, abuse_words = self._abuse_scores(texts, words)
        # A reading would bring back the allowed words, in another script.
        read = [at for at, draft in enumerate(drafts) if _has_reading(draft) and not allowed[at]]
        readings = [_Text(drafts[at].text, set()) for at in read]
        in_sinhala, _ = self._abuse_scores(readings, [reading.words() for reading in readings])
        abuse[read] = (1 - _READING_WEIGHT) * abuse[read] + _READING_WEIGHT * in_sinhala
        abuse -= [_FOREIGN_DOUBT * _is_foreign(draft) for draft in drafts]
        for kind, scores, word_scores in (
            (ABUSE, abuse, abuse_words),
            (SPAM, *self._spam.score(words)),
        ):
            chances = sigmoid(scores)
            for at in np.flatnonzero(chances >= REPORT_THRESHOLD).tolist():
                yield at, _flag(kind, chances[at], texts[at], word_scores[at])

    def _abuse_scores(
        self, texts: list[_Text], words: list[list[str]]
    ) -> tuple[Array, list[Array]]:
        """Harmless padding pulls a score down, so a text is also judged by its worst part."""
        scores, word_scores = self._abuse.score(words)
        passages = self._abuse.score([*map(_worst_passage, words, word_scores)])[0]
        clauses = self._abuse.score([*map(_worst_clause, texts, word_scores)])[0] - _CLAUSE_DOUBT
        clauses[clauses < _PLAIN_ABUSE] = -np.inf
        return np.max([scores, passages, clauses], axis=0), word_scores


def _has_reading(draft: Draft) -> bool:
    return bool(draft.edits) and any(s.language is Language.SINGLISH for s in draft.sentences)


def _is_foreign(draft: Draft) -> bool:
    return bool(draft.sentences) and all(s.language is Language.OTHER for s in draft.sentences)


def _worst_passage(words: list[str], word_scores: Array) -> list[str]:
    """In a long text, the worst word with all that the network sees around it."""
    return words[_around(int(word_scores.argmax()))] if len(words) > _LONG_TEXT else []


def _worst_clause(source: _Text, word_scores: Array) -> list[str]:
    """The clause of the worst word, unless that is the whole text or a quotation."""
    scores = word_scores.tolist()
    if (worst := max(scores, default=_HARMLESS)) <= _HARMLESS:
        return []
    text, spans, peak = source.text, source.spans(), scores.index(worst)
    near = spans[_around(peak)]
    cuts = [cut.start() for cut in _CLAUSE_END.finditer(text, near[0][0], near[-1][1])]
    first = max((cut for cut in cuts if cut < spans[peak][0]), default=-1)
    last = min((cut for cut in cuts if cut > spans[peak][0]), default=len(text))
    clause = [span for span in near if first < span[0] < last]
    if clause == spans or is_quoted(text, clause[0][0], clause[-1][1]):
        return []
    return [text[start:end] for start, end in clause]


def _around(word: int) -> slice:
    return slice(max(word - _REACH, 0), word + _REACH + 1)


def _flag(kind: str, chance: float, source: _Text, word_scores: Array) -> Flag:
    ranked = sorted(zip(word_scores.tolist(), source.spans(), strict=True), key=lambda p: -p[0])
    floor = min(ranked[0][0] - 1, 0)
    named = sorted(span for score, span in ranked[:_MOST_NAMED] if score >= floor)
    words = dict.fromkeys(source.text[start:end][:_LONGEST_NAMED] for start, end in named)
    reason = f"reads as {kind}, because of " + ", ".join(f"“{word}”" for word in words)
    score = min(round(float(chance), 3), _HIGHEST_SCORE)
    return Flag(kind, score, named[0][0], named[-1][1], reason)
