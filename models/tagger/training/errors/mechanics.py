"""Errors in spelling, spacing, capitals and commas."""

from random import Random
from string import ascii_lowercase

from nivaradi.models.tagger import word_classes as classes
from nivaradi.models.tagger.labels import Action
from nivaradi.models.tagger.training.errors.lexicon import Part
from nivaradi.models.tagger.training.errors.site import OMITTED, Chances, Fault, Site, replaced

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


def slip(word: str, random: Random) -> str:
    """One slip of the finger or the ear."""
    at = random.randrange(1, len(word))
    head, letter, tail = word[:at], word[at], word[at + 1 :]
    slips = [
        head + tail,
        head + tail,
        head + letter * 2 + tail,
        head[:-1] + letter + head[-1] + tail,
    ]
    slips.append(head + random.choice(ascii_lowercase) + random.choice((letter, "")) + tail)
    if letter in "aeiou":
        slips += [head + random.choice("aeiou") + tail] * 3
    slips += [word.replace(c * 2, c, 1) for c in sorted(set(word)) if c * 2 in word] * 2
    if sounds := [word.replace(old, new, 1) for old, new in _SOUNDS if old in word[1:]]:
        slips += random.choices(sounds, k=2)
    return random.choice(slips)


def misspelt(site: Site) -> Chances:
    word, counts = site.word, site.lexicon.counts
    if len(word) < 3 or site.part is Part.NAME or not word.isalpha() or not counts[word]:
        return
    # Drawn here, since a slip takes far longer to make than to decide on.
    if site.random.random() < (0.05 if len(word) > 5 else 0.015):
        wrong = slip(word, site.random)
        if site.random.random() < 0.2:
            wrong = slip(wrong, site.random)
        if counts[wrong] < 3:
            yield 0.25, Fault(wrong, Action.SPELL)


def split_compound(site: Site) -> Chances:
    word, counts = site.word, site.lexicon.counts
    if len(word) < 5 or site.part is Part.NAME:
        return
    for at in range(2, len(word) - 2):
        left, right = word[:at], word[at:]
        if min(counts[left], counts[right]) > max(counts[word] / 8, 20):
            yield 0.04, Fault(f"{left} {right}", Action.JOIN_NEXT)


def wrong_capital(site: Site) -> Chances:
    if site.part is Part.NAME and site.index:
        yield 0.1 if site.word in _ALWAYS_CAPITAL else 0.008, Fault(site.word, Action.CAPITAL)
    elif site.index and site.word.isalpha() and site.word != "i":
        yield 0.015 if site.at(-1) == "," else 0.0004, Fault(site.word.title(), Action.LOWER_CASE)


def wrong_comma(site: Site) -> Chances:
    after = site.at(1)
    if site.word == ",":
        opens = site.index < 4 or after in classes.SUBJECTS or after in ("which", "but")
        yield 0.2 if opens else 0.08, OMITTED
    elif site.word == ";":
        yield 0.25, replaced(",")
    elif site.word == "and" and site.at(-1) != "," and after in classes.SUBJECTS:
        yield 0.03, replaced(",")
    elif site.word.isalpha() and after.isalpha():
        likely = site.word in ("that", "because", "although", "but") or after in (
            "that",
            "is",
            "are",
        )
        yield 0.012 if likely else 0.001, Fault(trail=",")


RULES = (misspelt, split_compound, wrong_capital, wrong_comma)
