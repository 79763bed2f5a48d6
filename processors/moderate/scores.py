"""Flags from the two trained models."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

import numpy as np

from nivaradi.models.moderation.classifier import Classifier
from nivaradi.models.moderation.features import WORD
from nivaradi.models.moderation.network import Array, sigmoid
from nivaradi.processors.draft import Draft
from nivaradi.processors.flags import ABUSE, REPORT_THRESHOLD, SPAM
from nivaradi.processors.message import Flag, Language

_READING_WEIGHT = 0.3
_FOREIGN_DOUBT = 2.5
"""In log-odds. The abuse model knows no other language, and their words can sound like insults."""
_LONG_TEXT, _PASSAGE_REACH = 60, 7
"""In words."""
_MOST_NAMED = 4
_LONGEST_NAMED = 40
# No model is certain, and a score of 1 is a rule's.
_HIGHEST_SCORE = 0.999


class Scores:
    def __init__(self, abuse: Classifier, spam: Classifier) -> None:
        self._abuse = abuse
        self._spam = spam

    def flags(self, drafts: Sequence[Draft], allowed: list[set[int]]) -> Iterator[tuple[int, Flag]]:
        """Each flag with its draft's index. The models never see a word at an `allowed` offset."""
        every = [*map(_words, drafts, allowed)]
        if not (worded := [index for index, words in enumerate(every) if words]):
            return
        texts = [every[index] for index in worded]
        # A reading would bring back the allowed words, in another script.
        readings = {
            row: words
            for row, index in enumerate(worded)
            if not allowed[index] and (words := _reading(drafts[index]))
        }
        abuse, abuse_words = self._abuse.score([*texts, *readings.values()])
        rows = list(readings)
        abuse[rows] += _READING_WEIGHT * (abuse[len(texts) :] - abuse[rows])
        starts = [0, *accumulate(map(len, texts))]
        # Harmless padding pulls a score down, so a long text is also judged by its worst passage.
        if long := [row for row, words in enumerate(texts) if len(words) > _LONG_TEXT]:
            passages = [_worst_passage(texts[row], abuse_words[starts[row] :]) for row in long]
            abuse[long] = np.maximum(abuse[long], self._abuse.score(passages)[0])
        abuse[: len(texts)] -= [_FOREIGN_DOUBT * _is_foreign(drafts[index]) for index in worded]
        for kind, scores, word_scores in (
            (ABUSE, abuse[: len(texts)], abuse_words),
            (SPAM, *self._spam.score(texts)),
        ):
            chances = sigmoid(scores)
            for row in np.flatnonzero(chances >= REPORT_THRESHOLD).tolist():
                index, own = worded[row], word_scores[starts[row] : starts[row + 1]]
                yield index, _flag(kind, chances[row], drafts[index], allowed[index], own)


def _words(draft: Draft, allowed: set[int]) -> list[str]:
    text = draft.message.text
    return [text[slice(*span)] for span in _spans(text, allowed)] if allowed else WORD.findall(text)


def _spans(text: str, allowed: set[int]) -> list[tuple[int, int]]:
    return [word.span() for word in WORD.finditer(text) if word.start() not in allowed]


def _reading(draft: Draft) -> list[str]:
    if draft.edits and any(s.language is Language.SINGLISH for s in draft.sentences):
        return WORD.findall(draft.text)
    return []


def _worst_passage(words: list[str], word_scores: Array) -> list[str]:
    peak = int(word_scores[: len(words)].argmax())
    return words[max(0, peak - _PASSAGE_REACH) : peak + _PASSAGE_REACH + 1]


def _is_foreign(draft: Draft) -> bool:
    return bool(draft.sentences) and all(s.language is Language.OTHER for s in draft.sentences)


def _flag(kind: str, chance: float, draft: Draft, allowed: set[int], word_scores: Array) -> Flag:
    text = draft.message.text
    spans = _spans(text, allowed)
    ranked = sorted(zip(word_scores.tolist(), spans, strict=True), key=lambda pair: -pair[0])
    floor = min(ranked[0][0] - 1, 0)
    named = sorted(span for score, span in ranked[:_MOST_NAMED] if score >= floor)
    words = dict.fromkeys(text[start:end][:_LONGEST_NAMED] for start, end in named)
    reason = f"reads as {kind}, because of " + ", ".join(f"“{word}”" for word in words)
    score = min(round(float(chance), 3), _HIGHEST_SCORE)
    return Flag(kind, score, named[0][0], named[-1][1], reason)
