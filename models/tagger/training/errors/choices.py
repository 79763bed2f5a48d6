"""Errors in the choice of a word, and words that are missing or needless."""

from functools import cache
from importlib.resources import files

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

# Words that learners, Sri Lankans among them, follow with a word they do not take.
_TRAILERS = {
    word: trailer
    for trailer, words in {
        "about": "discuss mention describe explain study",
        "to": "tell ask call answer reach attend visit inform phone help meet approach obey thank",
        "with": "marry contact meet face",
        "for": "request order seek await demand",
        "on": "emphasize affect influence stress impact",
        "of": "despite lack comprise",
        "into": "enter",
        "as": "name",
        "back": "return reply revert",
        "up": "cope raise",
        "down": "lower reduce",
    }.items()
    for word in words.split()
}
_NO_PREPOSITION = {
    **dict.fromkeys(("home", "abroad", "there", "here", "outside", "downstairs", "shopping"), "to"),
    **dict.fromkeys(("whether", "how"), "that"),
    **dict.fromkeys(("yesterday", "tomorrow", "today"), "on"),
    **dict.fromkeys(("last", "next", "every", "nowadays", "everywhere"), "in"),
}
_TAKE_PREPOSITION = frozenset(
    """listen wait look go come depend reply explain agree talk speak arrive apply search pay
    think care belong laugh point ask dream""".split()
)
_PARTNERS = "in in on on at to to of of with with for for from about".split()
_SPANS = frozenset("years year months weeks days hours minutes time ages".split())


@cache
def _confusions() -> dict[str, list[tuple[float, Corruption]]]:
    lines = (files(__package__) / "confusions.txt").read_text("utf-8").splitlines()
    rows = (line.split() for line in lines if not line.startswith("#"))
    return {
        right: [(int(n) / 1000, replaced(wrong)) for wrong, n in (c.split(":") for c in cells)]
        for right, *cells in rows
    }


def _lemma(here: Position, offset: int) -> str:
    word = here.at(offset)
    return here.lexicon.forms.verbs.get(word, (word,))[0]


def confused_word(here: Position) -> Corruptions:
    if here.part is Pos.NAME:
        return
    yield from _confusions().get(here.word, ())
    if here.word == "for" and (here.at(2) in _SPANS or here.at(3) in _SPANS):
        yield 0.15, replaced(here.choose("since since since from during"))
    elif here.word in ("in", "on", "at", "to", "of", "with") and here.part_at(-1) is Pos.ADJECTIVE:
        yield 0.06, replaced(here.choose("in on at to of with for from about"))
    elif here.word == "at" and (here.at(-1) in ("good", "bad") or here.at(1)[:1].isdigit()):
        yield 0.15, replaced("in")
    elif here.word == "to" and _lemma(here, -1) == "marry":
        yield 0.3, replaced("with")
    elif here.word == "at" and _lemma(here, -1) == "arrive":
        yield 0.2, replaced("to")
    elif here.word in ("any", "anything", "anyone") and any("n't" in word for word in here.words):
        yield 0.12, replaced(here.word.replace("anyone", "nobody").replace("any", "no"))
    elif here.word == "have" and here.at(-1) in ("should", "could", "would", "must"):
        yield 0.08, replaced("of")


def wrong_partner(here: Position) -> Corruptions:
    """Where the word before all but dictates a preposition, an error in it is plain to see."""
    if here.word not in _PARTNERS or here.part_at(-1) not in (Pos.VERB, Pos.ADJECTIVE, Pos.NOUN):
        return
    if here.word == "to" and here.part_at(1) is Pos.VERB:
        return
    before = here.at(-1)
    collocation = here.lexicon.collocation(before, here.word)
    wrong = here.random.choice(_PARTNERS)
    if collocation > 0.08 and here.lexicon.collocation(before, wrong) < collocation / 6:
        yield min(collocation, 0.22), replaced(wrong)


def wrong_relative(here: Position) -> Corruptions:
    """Another word of the family: "success" for "successful"."""
    if here.part in (Pos.NAME, Pos.FUNCTION):
        return
    if relatives := here.lexicon.relatives.get(here.word):
        rate = {Pos.ADVERB: 0.13, Pos.ADJECTIVE: 0.065}.get(here.part, 0.03)
        yield _one_of(here, relatives, rate)


def real_word_typo(here: Position) -> Corruptions:
    """A misspelling that happens to be a word: "costumer" for "customer"."""
    if here.part is not Pos.NAME and (words := here.lexicon.lookalikes.get(here.word)):
        yield _one_of(here, words, 0.012)


def _one_of(here: Position, words: list[str], rate: float) -> tuple[float, Corruption]:
    """Learners seldom reach for a word that is far rarer than the right one."""
    counts = here.lexicon.counts
    wrong = here.random.choices(words, [(counts[word] + 1) ** 0.7 for word in words])[0]
    return rate * min(1, 10 * counts[wrong] / (counts[here.word] + 1)) ** 0.4, replaced(wrong)


def missing_word(here: Position) -> Corruptions:
    word, before = here.word, here.at(-1)
    if not before:
        if word == "it" and here.at(1) in ("is", "was"):
            yield 0.02, OMITTED
    elif word == "to" and (here.part_at(1) is Pos.VERB or here.at(1) in ("be", "have", "do")):
        yield 0.05, OMITTED
        yield 0.012, replaced("for")
    elif word in ("to", "of", "in", "on", "at", "for", "with", "about", "from", "as"):
        yield 0.18 if _lemma(here, -1) in _TAKE_PREPOSITION else 0.02, OMITTED
    elif word == "it":
        yield 0.04, OMITTED
    elif word in ("that", "who", "which") and here.part_at(-1) is Pos.NOUN:
        yield 0.04 if here.part_at(1) is Pos.VERB or here.at(1) in classes.BE else 0.005, OMITTED
    elif word in ("they", "we", "there", "them", "and"):
        yield 0.012, OMITTED


def needless_word(here: Position) -> Corruptions:
    word, after = here.word, here.at(1)
    has_object = after in classes.DETERMINERS or after in classes.OBJECTS
    has_object = has_object or here.part_at(1) in (Pos.NOUN, Pos.NAME, Pos.ADJECTIVE)
    trailer = _TRAILERS.get(_lemma(here, 0)) if here.part is not Pos.NOUN else None
    if trailer and (has_object or trailer in ("back", "up")):
        yield 0.25 if trailer in ("about", "back") else 0.12, Corruption(trail=trailer)
    elif here.part is Pos.VERB and has_object:
        # With a preposition that the verb does take, the "error" would be a phrasal verb.
        needless = here.choose("to to of of for for with on in about at")
        if here.lexicon.collocation(word, needless) < 0.004:
            yield 0.022, Corruption(trail=needless)
    elif word in ("most", "many", "some", "all", "few") and here.part_at(1) is Pos.NOUN:
        yield 0.05, Corruption(trail="of")
    if word in _NO_PREPOSITION and here.at(-1) not in classes.PREPOSITIONS | classes.DETERMINERS:
        moves = _lemma(here, -1) in ("go", "come", "get", "reach", "travel")
        if _NO_PREPOSITION[word] != "to" or moves:
            yield 0.2 if moves else 0.025, Corruption(lead=_NO_PREPOSITION[word])
    if here.part in (Pos.ADJECTIVE, Pos.ADVERB) and here.at(-1) != "more":
        yield from _double_comparison(here)
    if word in classes.SUBJECTS and here.at(-1) == "," and here.words[0] in ("although", "though"):
        yield 0.3, Corruption(lead="but")
    if word in ("is", "are", "can", "will", "has", "have") and here.part_at(-1) is Pos.NOUN:
        yield (
            0.012,
            Corruption(lead="they" if here.at(-1).endswith("s") else here.choose("it it he she")),
        )
    if word in ("any", "some", "many", "much", "this", "my", "another"):
        yield 0.004, Corruption(lead=here.choose("a the"))
    if here.part is Pos.FUNCTION:
        yield 0.0015, Corruption(trail=word)
        yield 0.0012, Corruption(lead=here.choose("that of in to as is be and so it for"))


def _double_comparison(here: Position) -> Corruptions:
    word = here.word
    plain = [r for r in here.lexicon.relatives.get(word, ()) if len(r) < len(word)]
    for ending, lead, irregular in (("er", "more", "better worse"), ("est", "most", "best worst")):
        if word in irregular.split() or (plain and word.endswith(ending)):
            yield 0.1, Corruption(lead=lead)
            if plain:
                yield 0.08, Corruption(plain[0], EditTag.REPLACE, lead=lead)


RULES = (confused_word, wrong_partner, wrong_relative, real_word_typo, missing_word, needless_word)
