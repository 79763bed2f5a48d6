"""Error patterns, mined from corrected sentences or listed in phrases.txt, to plant in clean text.

This is the realistic noising of Choe et al. 2019, with a word of context on either side.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from importlib.resources import files
from itertools import chain
from math import sqrt
from typing import NamedTuple

from nivaradi.models.spelling.words import split
from nivaradi.models.tagger.forms import WordForms
from nivaradi.models.tagger.training.alignment import AlignedWords, Words, align, runs

_LONGEST_EDIT = 3
# Added to how often a phrase was seen, so that one sighting does not make its error a certainty.
_SMOOTHING = 5
_LISTED_RATE = 0.45
# A listed phrase that is in a larger share of sentences has its error planted less often.
_RARE_SHARE, _RARE_COUNT = 2e-4, 6
# The cells of a verb's row that a star in phrases.txt stands for.
_VERB_CELLS = range(5)


class ErrorPattern(NamedTuple):
    steps: tuple[AlignedWords, ...]
    """In lower case. The right words, taken together, are the phrase to look for."""
    rate: float


class ErrorPatterns:
    """Patterns by their right words. A phrase with none is one that only looks wrong."""

    def __init__(self) -> None:
        self.by_phrase: dict[Words, list[ErrorPattern]] = defaultdict(list)
        self.listed: set[Words] = set()
        self._longest: dict[str, int] = {}

    def phrases_at(self, words: Sequence[str], at: int) -> Iterator[Words]:
        for end in range(at + 1, min(at + self._longest.get(words[at], 0), len(words)) + 1):
            if (phrase := tuple(words[at:end])) in self.by_phrase:
                yield phrase

    def mine(
        self, alignments: Sequence[list[AlignedWords]], forms: WordForms, min_count: int = 1
    ) -> None:
        """Each error is made as often as the writers made it, where they had the chance."""
        made = Counter(chain.from_iterable(_edits(steps, forms) for steps in alignments))
        phrases = {steps: _right(steps) for steps, count in made.items() if count >= min_count}
        wanted = set(phrases.values())
        chances: Counter[Words] = Counter()
        for steps in alignments:
            words = [word.lower() for word in _right(steps)]
            chances.update(filter(wanted.__contains__, phrases_in(words)))
        for edit, phrase in phrases.items():
            self._add(phrase, [ErrorPattern(edit, made[edit] / (chances[phrase] + _SMOOTHING))])

    def add_listed(self, forms: WordForms, sample: Sequence[str] = ()) -> None:
        """`sample` shows which phrases are common. Writers mostly get those right."""
        lower = (split(line.lower()) for line in sample)
        counts = Counter(chain.from_iterable(map(phrases_in, lower)))
        rare = max(_RARE_SHARE * len(sample), _RARE_COUNT)
        text = (files(__package__) / "phrases.txt").read_text("utf-8")
        lines = (line for line in text.splitlines() if not line.startswith("#"))
        for entry in filter(str.strip, "|".join(lines).split("|")):
            for variant in _inflected(entry, forms):
                right, *wrongs = (tuple(side.split()) for side in variant.split(">"))
                alignments = (tuple(align(wrong, right, forms)) for wrong in wrongs)
                rate = _LISTED_RATE * sqrt(rare / max(counts[right], rare))
                self._add(right, [ErrorPattern(steps, rate / len(wrongs)) for steps in alignments])
                self.listed.add(right)

    def _add(self, phrase: Words, patterns: list[ErrorPattern]) -> None:
        self.by_phrase[phrase] += patterns
        self._longest[phrase[0]] = max(len(phrase), self._longest.get(phrase[0], 0))


def phrases_in(words: Sequence[str]) -> Iterator[Words]:
    """Every run of words as long as an edit and its context, or shorter."""
    shifted = [words[at:] for at in range(_LONGEST_EDIT + 1)]
    return chain.from_iterable(zip(*shifted[:n], strict=False) for n in range(1, len(shifted) + 1))


def _right(steps: Iterable[AlignedWords]) -> Words:
    return tuple(word for step in steps for word in step.right)


def _edits(steps: list[AlignedWords], forms: WordForms) -> Iterator[tuple[AlignedWords, ...]]:
    """Each edit with the word before, with the word after, and alone if it changes a rare word."""
    lower = (
        AlignedWords(*(tuple(word.lower() for word in side) for side in step)) for step in steps
    )
    parts: list[list[AlignedWords]] = [[], *runs(lower), []]
    for before, edit, after in zip(parts, parts[1:], parts[2:], strict=False):
        # A missing final stop is no error in chat.
        wanted = len(edit) <= _LONGEST_EDIT and "." not in _right(edit)
        if edit[0].is_error and wanted and not _is_inflection(edit, forms):
            yield from ((step, *edit) for step in before[-1:] if step.right[0].isalpha())
            yield from ((*edit, step) for step in after[:1] if step.right[0].isalpha())
            if any(len(word) > 4 for word in _right(edit)):
                yield tuple(edit)


def _is_inflection(edit: list[AlignedWords], forms: WordForms) -> bool:
    """The generator's own rules make these, for every noun and verb."""
    wrong, right = (" ".join(side) for side in edit[0])
    tables = (forms.nouns, forms.verbs)
    return len(edit) == 1 and any(wrong in t and t[wrong] == t.get(right) for t in tables)


def _inflected(entry: str, forms: WordForms) -> Iterable[str]:
    def in_form(word: str, cell: int) -> str:
        base = word.removesuffix("*")
        return forms.verbs[base][cell] if word != base and base in forms.verbs else base

    words = entry.split()
    return dict.fromkeys(" ".join(in_form(word, cell) for word in words) for cell in _VERB_CELLS)
