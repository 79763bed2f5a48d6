"""Errors in articles, number and possessives."""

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

_NOMINAL = (Pos.NOUN, Pos.ADJECTIVE)
_COUNTING = frozenset(
    """many several few these those two three four five six seven eight nine ten both various
    different all some other most of are were""".split()
)
_SINGLE = frozenset({"a", "an", "one", "this", "much"})
_OFTEN_COUNTED = frozenset(
    """information advice equipment furniture luggage baggage homework knowledge research evidence
    staff feedback software work stuff money news traffic food hair music jewellery scenery
    machinery damage progress help bread rice fun weather mail training vocabulary""".split()
)


def wrong_article(here: Position) -> Corruptions:
    if here.word == "the":
        yield 0.05 if here.part_at(1) is Pos.NAME else 0.1, OMITTED
        yield 0.008, replaced("a")
    elif here.word in ("a", "an"):
        yield 0.17, OMITTED
        yield 0.03, replaced("the")
    elif here.word in classes.POSSESSIVES and here.part_at(1) in _NOMINAL:
        yield 0.015, replaced("the")
        yield 0.015, OMITTED


def needless_article(here: Position) -> Corruptions:
    before = here.at(-1)
    if before in classes.DETERMINERS or before.endswith("'s") or before[:1].isdigit():
        return
    if here.part_at(-1) in (*_NOMINAL, Pos.NAME):
        return
    if before in ("and", "or", ",") and here.part_at(-2) is Pos.ADJECTIVE:
        return
    if here.part is Pos.NAME:
        yield 0.025 if before in classes.PREPOSITIONS else 0.004, Corruption(lead="the")
    elif here.word in ("most", "both", "many", "another", "some", "other", "next", "last"):
        yield 0.025, Corruption(lead="the")
    elif here.part in _NOMINAL:
        head = 0
        while here.part_at(head + 1) in _NOMINAL:
            head += 1
        if here.part_at(head) is Pos.NOUN:
            # Learners put it before ideas and groups in general, as in "the society".
            general = head == 0 and (here.at(1) != "of" or not before)
            yield 0.13 if general else 0.08, Corruption(lead="the")
            yield 0.06 if here.at(head) in _OFTEN_COUNTED else 0.02, Corruption(lead="a")
        elif here.governor in classes.BE:
            yield 0.012, Corruption(lead="a")


def wrong_number(here: Position) -> Corruptions:
    if here.part is not Pos.NOUN or not (row := here.lexicon.forms.nouns.get(here.word)):
        return
    singular, plural = row
    start = -1
    while here.part_at(start) in _NOMINAL:
        start -= 1
    opener = here.at(start)
    if here.word == plural:
        counted = opener in _COUNTING or opener[:1].isdigit() or here.at(start - 1) == "of"
        # After "the" or "my" the singular is mostly right too, and such an error teaches little.
        hidden = opener == "the" or opener in classes.POSSESSIVES
        rate = 0.17 if counted else 0.06 if hidden else 0.13
        yield rate * (0.2 if plural == "people" else 1), Corruption(singular, EditTag.PLURAL)
        yield 0.004, Corruption(singular + "'s", EditTag.PLURAL)
        if start == -1 and opener not in classes.DETERMINERS and not counted:
            yield 0.025, Corruption(singular, EditTag.PLURAL, lead="the")
        if not plural.endswith("s"):
            yield 0.04, Corruption(plural + "s", EditTag.PLURAL)
    elif here.word in _OFTEN_COUNTED:
        yield 0.13, Corruption(plural, EditTag.SINGULAR)
    elif opener in ("each", "every", "another"):
        yield 0.14, Corruption(plural, EditTag.SINGULAR)
    elif opener in _SINGLE or here.part_at(1) is Pos.NOUN:
        yield 0.035, Corruption(plural, EditTag.SINGULAR)
    elif here.lexicon.counts[plural]:
        bare = opener not in classes.DETERMINERS
        yield (
            0.045 if bare or here.at(1) in ("is", "was", "has") else 0.012,
            Corruption(plural, EditTag.SINGULAR),
        )


def wrong_possessive(here: Position) -> Corruptions:
    if here.word.endswith("'s") and here.part is not Pos.FUNCTION and here.part_at(1) in _NOMINAL:
        owner = here.word.removesuffix("'s")
        yield 0.14, Corruption(owner, EditTag.POSSESSIVE)
        yield 0.18, Corruption(owner + "s", EditTag.POSSESSIVE)
    elif here.part is Pos.NOUN and here.part_at(1) is Pos.NOUN:
        yield 0.004, Corruption(here.word + "'s", EditTag.SINGULAR)


RULES = (wrong_article, needless_article, wrong_number, wrong_possessive)
