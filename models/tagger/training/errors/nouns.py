"""Errors in articles, number and possessives."""

from nivaradi.models.tagger import word_classes as classes
from nivaradi.models.tagger.labels import Action
from nivaradi.models.tagger.training.errors.lexicon import Part
from nivaradi.models.tagger.training.errors.site import OMITTED, Chances, Fault, Site, replaced

_NOMINAL = (Part.NOUN, Part.ADJECTIVE)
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


def wrong_article(site: Site) -> Chances:
    if site.word == "the":
        yield 0.05 if site.part_at(1) is Part.NAME else 0.1, OMITTED
        yield 0.008, replaced("a")
    elif site.word in ("a", "an"):
        yield 0.17, OMITTED
        yield 0.03, replaced("the")
    elif site.word in classes.POSSESSIVES and site.part_at(1) in _NOMINAL:
        yield 0.015, replaced("the")
        yield 0.015, OMITTED


def needless_article(site: Site) -> Chances:
    before = site.at(-1)
    if before in classes.DETERMINERS or before.endswith("'s") or before[:1].isdigit():
        return
    if site.part_at(-1) in (*_NOMINAL, Part.NAME):
        return
    if before in ("and", "or", ",") and site.part_at(-2) is Part.ADJECTIVE:
        return
    if site.part is Part.NAME:
        yield 0.025 if before in classes.PREPOSITIONS else 0.004, Fault(lead="the")
    elif site.word in ("most", "both", "many", "another", "some", "other", "next", "last"):
        yield 0.025, Fault(lead="the")
    elif site.part in _NOMINAL:
        head = 0
        while site.part_at(head + 1) in _NOMINAL:
            head += 1
        if site.part_at(head) is Part.NOUN:
            # Learners put it before ideas and groups in general, as in "the society".
            general = head == 0 and (site.at(1) != "of" or not before)
            yield 0.13 if general else 0.08, Fault(lead="the")
            yield 0.06 if site.at(head) in _OFTEN_COUNTED else 0.02, Fault(lead="a")
        elif site.governor in classes.BE:
            yield 0.012, Fault(lead="a")


def wrong_number(site: Site) -> Chances:
    if site.part is not Part.NOUN or not (row := site.lexicon.forms.nouns.get(site.word)):
        return
    singular, plural = row
    start = -1
    while site.part_at(start) in _NOMINAL:
        start -= 1
    opener = site.at(start)
    if site.word == plural:
        counted = opener in _COUNTING or opener[:1].isdigit() or site.at(start - 1) == "of"
        # After "the" or "my" the singular is mostly right too, and such an error teaches little.
        hidden = opener == "the" or opener in classes.POSSESSIVES
        rate = 0.17 if counted else 0.06 if hidden else 0.13
        yield rate * (0.2 if plural == "people" else 1), Fault(singular, Action.PLURAL)
        yield 0.004, Fault(singular + "'s", Action.PLURAL)
        if start == -1 and opener not in classes.DETERMINERS and not counted:
            yield 0.025, Fault(singular, Action.PLURAL, lead="the")
        if not plural.endswith("s"):
            yield 0.04, Fault(plural + "s", Action.PLURAL)
    elif site.word in _OFTEN_COUNTED:
        yield 0.13, Fault(plural, Action.SINGULAR)
    elif opener in ("each", "every", "another"):
        yield 0.14, Fault(plural, Action.SINGULAR)
    elif opener in _SINGLE or site.part_at(1) is Part.NOUN:
        yield 0.035, Fault(plural, Action.SINGULAR)
    elif site.lexicon.counts[plural]:
        bare = opener not in classes.DETERMINERS
        yield (
            0.045 if bare or site.at(1) in ("is", "was", "has") else 0.012,
            Fault(plural, Action.SINGULAR),
        )


def wrong_possessive(site: Site) -> Chances:
    if site.word.endswith("'s") and site.part is not Part.FUNCTION and site.part_at(1) in _NOMINAL:
        owner = site.word.removesuffix("'s")
        yield 0.14, Fault(owner, Action.POSSESSIVE)
        yield 0.18, Fault(owner + "s", Action.POSSESSIVE)
    elif site.part is Part.NOUN and site.part_at(1) is Part.NOUN:
        yield 0.004, Fault(site.word + "'s", Action.SINGULAR)


RULES = (wrong_article, needless_article, wrong_number, wrong_possessive)
