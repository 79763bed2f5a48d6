"""Errors in spelling, spacing, capitals and commas."""

from random import Random
from string import ascii_lowercase

from nivaradi.models.tagger import word_classes as classes
from nivaradi.models.tagger.labels import EditTag
from nivaradi.models.tagger.training.errors.lexicon import Pos
from nivaradi.models.tagger.training.errors.position import (
    OMITTED,
    Corruption,
    Corruptions,
    Position,
    replaced,
)

_ALWAYS_CAPITAL = frozenset(
    """english french german chinese japanese spanish american european indian monday tuesday
    wednesday thursday friday saturday sunday january february april june july september october
    november december europe america india japan""".split()
)
_SOUNDS = [
    pair.split("/")
    for pair in """c/s s/c c/k ie/ei ei/ie ph/f tion/sion sion/tion ent/ant ant/ent ence/ance
    ance/ence able/ible y/i i/y ou/o ea/e ee/ea er/ar or/er al/el ly/ley wh/w th/t v/w w/v s/z
    ous/us ck/k ies/ys ied/yed ful/full""".split()
]


def typo(word: str, random: Random) -> str:
    """One typo of the finger or the ear."""
    at = random.randrange(1, len(word))
    head, letter, tail = word[:at], word[at], word[at + 1 :]
    typos = [
        head + tail,
        head + tail,
        head + letter * 2 + tail,
        head[:-1] + letter + head[-1] + tail,
    ]
    typos.append(head + random.choice(ascii_lowercase) + random.choice((letter, "")) + tail)
    if letter in "aeiou":
        typos += [head + random.choice("aeiou") + tail] * 3
    typos += [word.replace(c * 2, c, 1) for c in sorted(set(word)) if c * 2 in word] * 2
    if sounds := [word.replace(old, new, 1) for old, new in _SOUNDS if old in word[1:]]:
        typos += random.choices(sounds, k=2)
    return random.choice(typos)


def misspelt(here: Position) -> Corruptions:
    word, counts = here.word, here.lexicon.counts
    if len(word) < 3 or here.part is Pos.NAME or not word.isalpha() or not counts[word]:
        return
    # Drawn here, since a typo takes far longer to make than to decide on.
    if here.random.random() < (0.05 if len(word) > 5 else 0.015):
        wrong = typo(word, here.random)
        if here.random.random() < 0.2:
            wrong = typo(wrong, here.random)
        if counts[wrong] < 3:
            yield 0.25, Corruption(wrong, EditTag.SPELL)


def split_compound(here: Position) -> Corruptions:
    word, counts = here.word, here.lexicon.counts
    if len(word) < 5 or here.part is Pos.NAME:
        return
    for at in range(2, len(word) - 2):
        left, right = word[:at], word[at:]
        if min(counts[left], counts[right]) > max(counts[word] / 8, 20):
            yield 0.04, Corruption(f"{left} {right}", EditTag.JOIN_NEXT)


def wrong_capital(here: Position) -> Corruptions:
    if here.part is Pos.NAME and here.index:
        yield 0.1 if here.word in _ALWAYS_CAPITAL else 0.008, Corruption(here.word, EditTag.CAPITAL)
    elif here.index and here.word.isalpha() and here.word != "i":
        yield (
            0.015 if here.at(-1) == "," else 0.0004,
            Corruption(here.word.title(), EditTag.LOWER_CASE),
        )


def wrong_comma(here: Position) -> Corruptions:
    after = here.at(1)
    if here.word == ",":
        opens = here.index < 4 or after in classes.SUBJECTS or after in ("which", "but")
        yield 0.2 if opens else 0.08, OMITTED
    elif here.word == ";":
        yield 0.6 if after in classes.SUBJECTS else 0.25, replaced(",")
    elif here.word == "and" and here.at(-1) != "," and after in classes.SUBJECTS:
        yield 0.03, replaced(",")
    elif here.word.isalpha() and after.isalpha():
        likely = here.word in ("that", "because", "although", "but") or after in (
            "that",
            "is",
            "are",
        )
        yield 0.012 if likely else 0.001, Corruption(trail=",")


RULES = (misspelt, split_compound, wrong_capital, wrong_comma)
