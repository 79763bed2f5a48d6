"""Aligns a faulty sentence with its correction, and turns the alignment into the tagger's labels.

The alignment is a Damerau-Levenshtein one whose substitutions cost less between related words, as
in ERRANT (Felice et al. 2016).
"""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import groupby
from typing import NamedTuple

from rapidfuzz.distance import OSA, Indel, Postfix, Prefix

from nivaradi.models.tagger import word_classes as classes
from nivaradi.models.tagger.forms import WordForms
from nivaradi.models.tagger.labels import INSERTIONS, NOUN_FORMS, VERB_FORMS, EditTag
from nivaradi.models.tagger.training.errors.lexicon import CorpusLexicon, Pos
from nivaradi.models.tagger.training.example import Example, LabelledWord

Words = tuple[str, ...]

_INSERTABLE = frozenset(word.lower() for word in INSERTIONS) | {"an"}
_CLOSED_CLASSES = (
    classes.DETERMINERS,
    classes.PREPOSITIONS,
    classes.AUXILIARIES,
    classes.PRONOUNS,
    classes.CONJUNCTIONS,
)
_OTHER_ACTIONS = (EditTag.POSSESSIVE, EditTag.CAPITAL, EditTag.LOWER_CASE)
_BEFORE_PARTICIPLE = classes.BE | classes.HAVE | classes.DETERMINERS


class AlignedWords(NamedTuple):
    """Up to two words of the faulty sentence, and what stands for them in the correction."""

    wrong: Words
    right: Words

    @property
    def is_error(self) -> bool:
        return self.wrong != self.right


def align(source: Sequence[str], target: Sequence[str], forms: WordForms) -> list[AlignedWords]:
    old, new = _keys(source), _keys(target)

    @cache
    def best(i: int, j: int) -> tuple[float, int, int]:
        """The cost of aligning the first `i` and `j` words, and the size of the last step."""
        options = [
            (best(i - a, j - b)[0] + 1, a, b)
            for a, b in ((1, 0), (0, 1))
            if a <= i - head and b <= j - head
        ]
        if i > head and j > head:
            options.append((best(i - 1, j - 1)[0] + _cost(old[i - 1], new[j - 1], forms), 1, 1))
            for a, b in ((2, 1), (1, 2), (2, 2)):
                wrong, right = old[max(i - a, head) : i], new[max(j - b, head) : j]
                swapped = a == b and wrong == right[::-1] != right
                respaced = a != b and "".join(wrong) == "".join(right)
                if (len(wrong), len(right)) == (a, b) and (swapped or respaced):
                    options.append((best(i - a, j - b)[0] + 0.9, a, b))
        return min(options, default=(0, 0, 0))

    head = Prefix.similarity(old, new)
    tail = Postfix.similarity(old[head:], new[head:])
    i, j = len(old), len(new)
    steps = []
    while i or j:
        inside = i <= len(old) - tail and max(i, j) > head
        _, a, b = best(i, j) if inside else (0, 1, 1)
        right = tuple(target[j - b : j])
        steps.append(
            AlignedWords(
                right if old[i - a : i] == new[j - b : j] else tuple(source[i - a : i]), right
            )
        )
        i, j = i - a, j - b
    return steps[::-1]


def _keys(words: Sequence[str]) -> list[str]:
    """A first capital, "I", and "a" against "an" are settled by rule and not by the tagger."""
    lowered = (w.lower() if not at or w.split("'")[0] == "I" else w for at, w in enumerate(words))
    return ["a" if word == "an" else word for word in lowered]


def _cost(wrong: str, right: str, forms: WordForms) -> float:
    if wrong == right:
        return 0
    wrong, right = wrong.lower(), right.lower()
    if wrong == right:
        return 0.1
    if wrong[0].isalnum() != right[0].isalnum():
        return 1.95
    if any(wrong in rows and rows[wrong] == rows.get(right) for rows in (forms.nouns, forms.verbs)):
        return 0.6
    closed = [[word in members for members in _CLOSED_CLASSES] for word in (wrong, right)]
    alike = any(map(min, *closed)) or not any(map(any, closed))
    return (1.3 if alike else 1.9) - 0.6 * Indel.normalized_similarity(wrong, right)


def runs(steps: Iterable[AlignedWords]) -> list[list[AlignedWords]]:
    """Neighbouring steps that are all errors, or all not. A run of errors is one edit."""
    return [[*run] for _, run in groupby(steps, key=lambda step: step.is_error)]


def label(
    steps: Sequence[AlignedWords], lexicon: CorpusLexicon, parts: Sequence[Pos] = ()
) -> Example:
    """`parts` are those of the right words. They tell "uses" the plural from "uses" the verb."""
    target = [word for step in steps for word in step.right]
    parts = parts or lexicon.tag(target)
    example: Example = []
    missing: list[str] = []
    at = 0
    for wrong, right in steps:
        if not wrong:
            missing += right
        else:
            items = [*map(LabelledWord, wrong)]
            if wrong != right:
                before = {word.lower() for word in target[max(at - 2, 0) : at]}
                _relabel(items, right, _preferred(parts[at : at + 1], before), lexicon)
            _attach(items[0], missing, right)
            example += items
            missing = []
        at += len(right)
    return [*example, LabelledWord("", insertion=" ".join(missing[-1:]))]


def _preferred(parts: Sequence[Pos], before: set[str]) -> tuple[EditTag, ...]:
    """Several actions can give the same word. The first that does is taken."""
    verbs: tuple[EditTag, ...] = VERB_FORMS
    if before & _BEFORE_PARTICIPLE or Pos.ADJECTIVE in parts:
        verbs = (EditTag.PARTICIPLE, *verbs)
    inflections = (*NOUN_FORMS, *verbs) if Pos.NOUN in parts else (*verbs, *NOUN_FORMS)
    return (*inflections, *_OTHER_ACTIONS)


def _relabel(
    items: list[LabelledWord], right: Words, actions: tuple[EditTag, ...], lexicon: CorpusLexicon
) -> None:
    item, new = items[0], " ".join(right)
    if len(items) == 2:
        item.action = EditTag.SWAP_NEXT if len(right) == 2 else EditTag.JOIN_NEXT
    elif not right:
        item.action = EditTag.DELETE
    elif item.word.lower() in classes.AUXILIARIES and new.lower() != item.word.lower():
        item.action, item.target = EditTag.REPLACE, new
    elif action := next((a for a in actions if lexicon.forms.apply(a, item.word) == new), None):
        item.action = action
    else:
        word = item.word.lower()
        known = (
            lexicon.counts[word] > 1 or word in lexicon.forms.nouns or word in lexicon.forms.verbs
        )
        misspelt = not known and len(word) > 3 and OSA.distance(word, new.lower()) <= 3
        item.action, item.target = EditTag.SPELL if misspelt else EditTag.REPLACE, new


def _attach(item: LabelledWord, missing: list[str], right: Words) -> None:
    """One pass inserts one word of a short list. Others become part of a replacement."""
    if not missing:
        return
    one_with_it = item.action is EditTag.REPLACE and missing[-1].lower() in classes.AUXILIARIES
    unlisted = missing[-1].isalpha() and missing[-1].lower() not in _INSERTABLE
    if one_with_it or (unlisted and item.action in (EditTag.KEEP, EditTag.REPLACE)):
        item.action, item.target = EditTag.REPLACE, " ".join((missing.pop(), *right))
    item.insertion = " ".join(missing[-1:])
