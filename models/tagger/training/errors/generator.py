"""Draws sentences, styles them, and lets the rules make errors in them."""

import itertools
from collections.abc import Iterator, Sequence
from random import Random

from nivaradi.models.spelling.words import capitalized, cased_like, split
from nivaradi.models.tagger.labels import Action
from nivaradi.models.tagger.training.errors import choices, mechanics, nouns, styles, verbs
from nivaradi.models.tagger.training.errors.lexicon import Lexicon, Part
from nivaradi.models.tagger.training.errors.site import Fault, Site
from nivaradi.models.tagger.training.example import Example, Labelled

_RULES = (*nouns.RULES, *verbs.RULES, *choices.RULES, *mechanics.RULES)
# Writers differ, and the tagger learns to be warier in a sentence that shows no other error.
_SEVERITIES = (0, 0.6, 1, 1, 1.5, 1.5, 2, 2, 2.5, 3)
_AWKWARD_PER_WORD = 0.005
_CONVERSATIONAL = frozenset({"i", "you", "we", "my", "me", "your", "?", "!", "i'm", "please"})


def generate(lines: Sequence[str], lexicon: Lexicon, random: Random) -> Iterator[Example]:
    """Go through the lines, for ever, making new errors each time."""
    while True:
        for line in lines:
            sentence = _tagged(line, lexicon, random)
            if not sentence:
                continue
            if _is_conversational(sentence) and random.random() < 0.45:
                other = _tagged(random.choice(lines), lexicon, random)
                if (
                    len(other) + len(sentence) < 20
                    and sentence[-1][0] == "."
                    and random.random() < 0.5
                ):
                    second = styles.as_chat(other, random)
                    joint = [(",", Part.OTHER)] * (random.random() < 0.75)
                    sentence = [*sentence[:-1], *joint, *styles.uncapitalized(second)]
                sentence = styles.as_chat(sentence, random)
            elif len(sentence) < 12 and random.random() < 0.04:
                sentence = styles.as_heading(sentence)
            severity = random.choice(_SEVERITIES)
            if random.random() < _AWKWARD_PER_WORD * severity * len(sentence):
                sentence = styles.awkward(sentence, lexicon, random)
            if sentence:
                yield corrupt(sentence, lexicon, random, severity)


def _tagged(line: str, lexicon: Lexicon, random: Random) -> styles.Tagged:
    words = split(line)
    return styles.restyle(list(zip(words, lexicon.tag(words), strict=True)), random)


def _is_conversational(sentence: styles.Tagged) -> bool:
    personal = any(word.lower() in _CONVERSATIONAL for word, _ in sentence)
    return len(sentence) <= (20 if personal else 11)


def corrupt(sentence: styles.Tagged, lexicon: Lexicon, random: Random, severity: float) -> Example:
    site = Site(lexicon, random, [w.lower() for w, _ in sentence], [part for _, part in sentence])
    example: Example = []
    missing = ""
    words = iter(enumerate(word for word, _ in sentence))
    for site.index, word in words:
        fault = _draw(site, severity) if severity else None
        items = _written(fault, word, site) if fault else [Labelled(word)]
        if fault and fault.action is Action.SWAP_NEXT and site.at(1).isalpha() and site.index:
            items = [Labelled(next(words)[1], Action.SWAP_NEXT), Labelled(word)]
        elif fault and fault.drops_previous and example and example[-1] == Labelled("to"):
            missing = example.pop().word
        if not items and not missing:
            missing = word
            continue
        items = items or [Labelled(word)]
        items[0].insertion, missing = missing, ""
        example += items
    if example and sentence[0][0][0].isupper():
        example[0].word = capitalized(example[0].word)
    _match_articles(example, random)
    return [*example, Labelled("", insertion=missing)]


def _draw(site: Site, severity: float) -> Fault | None:
    chances = [chance for rule in _RULES for chance in rule(site)]
    # Saturating keeps the right form the commonest, even from the weakest writer.
    total = sum(rate for rate, _ in chances)
    draw = site.random.random() * (1 / severity + total * 0.7)
    for rate, fault in chances:
        draw -= rate
        if draw < 0:
            return fault
    return None


def _written(fault: Fault, right: str, site: Site) -> list[Labelled]:
    """What stands in the faulty sentence for the word `right`."""
    if fault.word == "":
        return []
    if fault.action is Action.JOIN_NEXT and fault.word:
        left, rest = fault.word.split()
        return [Labelled(cased_like(right, left), fault.action), Labelled(rest)]
    item = Labelled(right)
    if fault.word:
        recased = fault.action in (Action.CAPITAL, Action.LOWER_CASE)
        wrong = fault.word if recased else cased_like(right, fault.word)
        if fault.action in (Action.REPLACE, Action.SPELL):
            if wrong != right:
                item = Labelled(wrong, fault.action, right)
        elif wrong != right and site.lexicon.forms.apply(fault.action, wrong) == right:
            item = Labelled(wrong, fault.action)
        else:
            return [item]
    if fault.lead and site.index == 0 and site.part is not Part.NAME and right != "I":
        item.word = item.word.lower()
    lead = [Labelled(fault.lead, Action.DELETE)] if fault.lead else []
    trail = [Labelled(fault.trail, Action.DELETE)] if fault.trail else []
    return [*lead, item, *trail]


def _match_articles(example: Example, random: Random) -> None:
    """A needless "a" is mostly "an" before a vowel, or its form would give it away."""
    for item, after in itertools.pairwise(example):
        wrong = item.word.lower() == "a" and item.action is not Action.KEEP
        if wrong and after.word[0] in "aeio" and random.random() < 0.8:
            item.word += "n"
