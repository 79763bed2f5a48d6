"""Synthetic data: restyles correct sentences, then corrupts them by rule and by pattern."""

import itertools
from collections.abc import Iterator, Sequence
from random import Random

from nivaradi.models.spelling.words import capitalized, cased_like, split
from nivaradi.models.tagger.labels import EditTag
from nivaradi.models.tagger.training.alignment import AlignedWords, label
from nivaradi.models.tagger.training.errors import choices, mechanics, nouns, styles, verbs
from nivaradi.models.tagger.training.errors.lexicon import CorpusLexicon, Pos
from nivaradi.models.tagger.training.errors.patterns import ErrorPattern, ErrorPatterns
from nivaradi.models.tagger.training.errors.position import Corruption, Position
from nivaradi.models.tagger.training.example import Example, LabelledWord

_RULES = (*nouns.RULES, *verbs.RULES, *choices.RULES, *mechanics.RULES)
# Writers differ, and the tagger learns to be warier in a sentence that shows no other error.
_SEVERITIES = (0, 0.3, 0.5, 0.6, 1, 1, 1.3, 1.5, 2, 2.5)
_JOINED_SENTENCES = 0.05
_AWKWARD_PER_WORD = 0.005
_CONVERSATIONAL = frozenset({"i", "you", "we", "my", "me", "your", "?", "!", "i'm", "please"})


def generate(
    lines: Sequence[str], lexicon: CorpusLexicon, patterns: ErrorPatterns, random: Random
) -> Iterator[Example]:
    """Go through the lines, for ever, making new errors each time."""
    while True:
        for line in lines:
            sentence = _tagged(line, lexicon, random)
            if not sentence:
                continue
            if _is_conversational(sentence) and random.random() < 0.35:
                other = _tagged(random.choice(lines), lexicon, random)
                if (
                    len(other) + len(sentence) < 20
                    and sentence[-1][0] == "."
                    and random.random() < 0.5
                ):
                    second = styles.as_chat(other, random)
                    joint = [(",", Pos.OTHER)] * (random.random() < 0.75)
                    sentence = [*sentence[:-1], *joint, *styles.uncapitalized(second)]
                sentence = styles.as_chat(sentence, random)
            elif len(sentence) < 12 and random.random() < 0.04:
                sentence = styles.as_heading(sentence)
            elif sentence[-1][0] == "." and random.random() < _JOINED_SENTENCES:
                sentence = styles.joined(sentence, _tagged(random.choice(lines), lexicon, random))
            severity = random.choice(_SEVERITIES)
            if random.random() < _AWKWARD_PER_WORD * severity * len(sentence):
                sentence = styles.awkward(sentence, lexicon, random)
            if sentence:
                yield corrupt(sentence, lexicon, patterns, random, severity)


def _tagged(line: str, lexicon: CorpusLexicon, random: Random) -> styles.Tagged:
    words = split(line)
    return styles.restyle(list(zip(words, lexicon.tag(words), strict=True)), random)


def _is_conversational(sentence: styles.Tagged) -> bool:
    personal = any(word.lower() in _CONVERSATIONAL for word, _ in sentence)
    return len(sentence) <= (20 if personal else 11)


def corrupt(
    sentence: styles.Tagged,
    lexicon: CorpusLexicon,
    patterns: ErrorPatterns,
    random: Random,
    severity: float,
) -> Example:
    here = Position(
        lexicon, random, [w.lower() for w, _ in sentence], [part for _, part in sentence]
    )
    example: Example = []
    missing = ""
    words = iter(enumerate(word for word, _ in sentence))
    for here.index, word in words:
        if severity and not missing and (pattern := _draw_pattern(here, patterns)):
            length = sum(len(step.right) for step in pattern.steps)
            phrase = [word, *(next(words)[1] for _ in range(length - 1))]
            *items, end = _planted(pattern, phrase, here)
            example += items
            missing = end.insertion
            continue
        corruption = _draw(here, severity) if severity else None
        items = _written(corruption, word, here) if corruption else [LabelledWord(word)]
        if (
            corruption
            and corruption.action is EditTag.SWAP_NEXT
            and here.at(1).isalpha()
            and here.index
        ):
            items = [LabelledWord(next(words)[1], EditTag.SWAP_NEXT), LabelledWord(word)]
        elif (
            corruption
            and corruption.drops_previous
            and example
            and example[-1] == LabelledWord("to")
        ):
            missing = example.pop().word
        if not items and not missing:
            missing = word
            continue
        items = items or [LabelledWord(word)]
        items[0].insertion, missing = missing, ""
        example += items
    if example and sentence[0][0][0].isupper():
        example[0].word = capitalized(example[0].word)
    _match_articles(example, random)
    return [*example, LabelledWord("", insertion=missing)]


def _draw_pattern(here: Position, patterns: ErrorPatterns) -> ErrorPattern | None:
    if here.part is Pos.NAME:
        return None
    phrases = patterns.phrases_at(here.words, here.index)
    found = [pattern for phrase in phrases for pattern in patterns.by_phrase[phrase]]
    draw = here.random.random() * (1 + sum(pattern.rate for pattern in found) / 2)
    for pattern in found:
        draw -= pattern.rate
        if draw < 0:
            return pattern
    return None


def _planted(pattern: ErrorPattern, phrase: list[str], here: Position) -> Example:
    """The pattern's wrong words, labelled. Those that it leaves alone keep their case."""
    cased = {word.lower(): word for word in phrase[not here.index :]}
    cased["i"] = "I" if "I" in phrase else "i"
    steps = [
        AlignedWords(*(tuple(cased.get(word, word) for word in side) for side in step))
        for step in pattern.steps
    ]
    return label(steps, here.lexicon, here.parts[here.index : here.index + len(phrase)])


def _draw(here: Position, severity: float) -> Corruption | None:
    chances = [chance for rule in _RULES for chance in rule(here)]
    # Saturating keeps the right form the commonest, even from the weakest writer.
    total = sum(rate for rate, _ in chances)
    draw = here.random.random() * (1 / severity + total * 0.7)
    for rate, corruption in chances:
        draw -= rate
        if draw < 0:
            return corruption
    return None


def _written(corruption: Corruption, right: str, here: Position) -> list[LabelledWord]:
    """What stands in the faulty sentence for the word `right`."""
    if corruption.word == "":
        return []
    if corruption.action is EditTag.JOIN_NEXT and corruption.word:
        left, rest = corruption.word.split()
        return [LabelledWord(cased_like(right, left), corruption.action), LabelledWord(rest)]
    item = LabelledWord(right)
    if corruption.word:
        recased = corruption.action in (EditTag.CAPITAL, EditTag.LOWER_CASE)
        wrong = corruption.word if recased else cased_like(right, corruption.word)
        if corruption.action in (EditTag.REPLACE, EditTag.SPELL):
            if wrong != right:
                item = LabelledWord(wrong, corruption.action, right)
        elif wrong != right and here.lexicon.forms.apply(corruption.action, wrong) == right:
            item = LabelledWord(wrong, corruption.action)
        else:
            return [item]
    if corruption.lead and here.index == 0 and here.part is not Pos.NAME and right != "I":
        item.word = item.word.lower()
    lead = [LabelledWord(corruption.lead, EditTag.DELETE)] if corruption.lead else []
    trail = [LabelledWord(corruption.trail, EditTag.DELETE)] if corruption.trail else []
    return [*lead, item, *trail]


def _match_articles(example: Example, random: Random) -> None:
    """A needless "a" is mostly "an" before a vowel, or its form would give it away."""
    for item, after in itertools.pairwise(example):
        wrong = item.word.lower() == "a" and item.action is not EditTag.KEEP
        if wrong and after.word[0] in "aeio" and random.random() < 0.8:
            item.word += "n"
