"""Labels a user's faulty sentence by aligning it with its correction."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from random import Random

from rapidfuzz.distance import OSA

from nivaradi.models.tagger.forms import Forms
from nivaradi.models.tagger.labels import Action
from nivaradi.models.tagger.training.example import Example, Labelled

Pair = tuple[list[str], list[str]]

# The sentence's first capital and "a" against "an" are settled by rule.
_SAME = {"an": "a"}
_WORD_ACTIONS = [action for action in Action if Action.SINGULAR <= action <= Action.LOWER_CASE]


def labelled_pairs(pairs: Sequence[Pair], forms: Forms, random: Random) -> Iterator[Example]:
    """Go through the pairs for ever, in a new order each time."""
    examples = [label(source, target, forms) for source, target in pairs]
    while True:
        random.shuffle(examples)
        yield from examples


def label(source: list[str], target: list[str], forms: Forms) -> Example:
    """The first pass's labels. Of several missing words, the last is labelled."""
    example = [Labelled(word) for word in (*source, "")]
    matcher = SequenceMatcher(None, _keys(source), _keys(target), autojunk=False)
    for tag, start, end, first, last in matcher.get_opcodes():
        if tag == "equal":
            continue
        wrong, right = example[start:end], target[first:last]
        if len(wrong) == 2 and ["".join(source[start:end])] == right:
            wrong[0].action = Action.JOIN_NEXT
            continue
        while wrong and right:
            _relabel(wrong.pop(), right.pop(), forms)
        for item in wrong:
            item.action = Action.DELETE
        if right:
            example[start].insertion = right[-1]
    return example


def _keys(words: list[str]) -> list[str]:
    lowered = [word if at else word.lower() for at, word in enumerate(words)]
    return [_SAME.get(word, word) for word in lowered]


def _relabel(item: Labelled, right: str, forms: Forms) -> None:
    if item.word.lower() == right.lower() and item.word.istitle() and right.islower():
        # Most likely a word has been put before what was the first.
        return
    action = next((a for a in _WORD_ACTIONS if forms.apply(a, item.word) == right), None)
    if action:
        item.action = action
        return
    known = item.word.lower() in forms.nouns or item.word.lower() in forms.verbs
    misspelt = not known and len(item.word) > 4 and OSA.distance(item.word, right) <= 2
    item.action, item.target = Action.SPELL if misspelt else Action.REPLACE, right
