"""Data augmentation: rewrites that leave a sentence's grammar correct, for the tagger to keep."""

from random import Random

from nivaradi.models.spelling.words import STAND_IN, capitalized, cased_like
from nivaradi.models.tagger import word_classes as classes
from nivaradi.models.tagger.training.errors.british import british
from nivaradi.models.tagger.training.errors.lexicon import CorpusLexicon, Pos

Tagged = list[tuple[str, Pos]]

_OPEN_CLASSES = (Pos.NOUN, Pos.VERB, Pos.ADJECTIVE)
_ONSETS = "k g ch j t th d dh n p b m y r l v w s sh h nd mb ng tt pp kk ll nn".split()
_VOWELS = "a a a a a i i u u e o aa ee oo".split()
_JARGON = """repo config npm async backend frontend kubernetes json api css regex cron nginx redis
    localhost webhook linter devops sudo ssh docker auth env db cli yaml pdf wifi vpn otp whatsapp
    uber tuk-tuk cv uni viva hoodie selfie meme vlog podcast latte ramen biryani dhal
    roti""".split()
_OPENERS = (
    "ok okay yeah yes no hey hi oh haha lol sorry thanks btw bro machan aiyo hmm guys well".split()
)
_CLOSERS = "lol haha bro machan thanks please though btw men guys dude mate tbh".split()


def restyle(sentence: Tagged, random: Random) -> Tagged:
    """Bring in British spellings, unknown names, dishes, jargon and protected spans."""
    if random.random() < 0.3:
        sentence = [(british(word), part) for word, part in sentence]
    if sentence and sentence[0][0] in ("He", "She", "Tom") and random.random() < 0.3:
        sentence[0] = (capitalized(_foreign_word(random)), Pos.NAME)
    places = [at for at, (_, part) in enumerate(sentence) if part in (Pos.NAME, Pos.NOUN)]
    if places and random.random() < 0.14:
        at = random.choice(places)
        word, part = sentence[at]
        draw = random.random()
        if draw < 0.25:
            new = STAND_IN
        elif draw < 0.45 and part is Pos.NOUN:
            new = cased_like(word, random.choice(_JARGON))
        else:
            new = cased_like(word, _foreign_word(random))
        if part is Pos.NOUN and word.endswith("s") and new != STAND_IN:
            new += "s"
        if "'" not in word:
            sentence[at] = (new, Pos.OTHER)
    return sentence


def awkward(sentence: Tagged, lexicon: CorpusLexicon, random: Random) -> Tagged:
    """Put in an ill-chosen word. No label can correct it, and its neighbours are not to blame."""
    places = [at for at, (_, part) in enumerate(sentence) if at and part in _OPEN_CLASSES]
    if places:
        at = random.choice(places)
        word, part = sentence[at]
        if others := lexicon.substitutes(word, part):
            sentence[at] = (random.choice(others), part)
    return sentence


def joined(sentence: Tagged, other: Tagged) -> Tagged:
    """Two clauses with a semicolon between them, of which a comma splice can be made."""
    fits = other and other[0][0].lower() in classes.SUBJECTS and len(sentence) + len(other) < 32
    return [*sentence[:-1], (";", Pos.OTHER), *uncapitalized(other)] if fits else sentence


def as_heading(sentence: Tagged) -> Tagged:
    """Titles have capitals where they like, and no final stop."""
    return [
        (word, part) if part is Pos.FUNCTION else (capitalized(word), Pos.OTHER)
        for word, part in sentence[: -1 if sentence[-1][0] == "." else None]
    ]


def as_chat(sentence: Tagged, random: Random) -> Tagged:
    """Write the sentence as people type: few capitals and marks, and a clipped beginning."""
    words = [word.lower() for word, _ in sentence[:3]]
    clipped = 0
    if (
        len(sentence) > 4
        and words[0] in ("i", "i'm", "it", "the", "that")
        and random.random() < 0.1
    ):
        clipped = words[1] not in classes.BE
    sentence = sentence[clipped:]
    if random.random() < {".": 0.9, "?": 0.35, "!": 0.35}.get(sentence[-1][0], 0):
        sentence = sentence[:-1]
    if random.random() < 0.55:
        sentence = [item for item in sentence if item[0] != ","]
    if random.random() < 0.12:
        sentence = [(random.choice(_OPENERS), Pos.OTHER), *uncapitalized(sentence)]
    if random.random() < 0.07 and sentence and sentence[-1][0].isalpha():
        sentence = [*sentence, (random.choice(_CLOSERS), Pos.OTHER)]
    draw = random.random()
    if draw < 0.5:
        return [(word.lower(), Pos.OTHER if part is Pos.NAME else part) for word, part in sentence]
    return uncapitalized(sentence) if draw < 0.7 else sentence


def uncapitalized(sentence: Tagged) -> Tagged:
    return [
        (word if at or part is Pos.NAME or word.split("'")[0] == "I" else word.lower(), part)
        for at, (word, part) in enumerate(sentence)
    ]


def _foreign_word(random: Random) -> str:
    first = random.choice(_ONSETS[:21]) + random.choice(_VOWELS)
    rest = (
        random.choice(_ONSETS) + random.choice(_VOWELS) for _ in range(random.choice((1, 2, 2, 3)))
    )
    return first + "".join(rest) + random.choice(("", "", "", "l", "n", "m", "th"))
