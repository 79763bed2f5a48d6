"""Errors in agreement, tense, verb forms and auxiliaries."""

import re

from nivaradi.models.tagger import word_classes as classes
from nivaradi.models.tagger.forms import Row
from nivaradi.models.tagger.labels import Action
from nivaradi.models.tagger.training.errors.lexicon import Part
from nivaradi.models.tagger.training.errors.site import (
    OMITTED,
    SWAPPED,
    Chances,
    Fault,
    Site,
    replaced,
)

_PAST_TIMES = frozenset({"yesterday", "ago", "last"})
_YEAR = re.compile(r"1[5-9]\d\ds?|20[01]\d")
_UP_TO_NOW = frozenset({"since", "recent", "recently", "already", "far", "decades", "ever"})
_PRESENT_OF = {"was": "is", "were": "are", "had": "have", "did": "do", "didn't": "don't"}
_STATES = frozenset(
    """know want need understand like believe belong own love remember consist contain depend
    seem mean prefer exist lack""".split()
)
_FEELINGS = frozenset(
    "interest bore excite confuse tire surprise disappoint embarrass annoy shock frighten".split()
)
_OBJECT_STARTS = classes.DETERMINERS | classes.OBJECTS
_NEVER_PASSIVE = frozenset(
    """happen occur die arrive come go appear exist consist belong depend suffer remain rise
    disappear arise result""".split()
)


def _tells_of_the_past(site: Site) -> bool:
    return not _PAST_TIMES.isdisjoint(site.words) or any(map(_YEAR.fullmatch, site.words))


def _follows_a_past_verb(site: Site) -> bool:
    verbs = site.lexicon.forms.verbs
    return any(
        word in _PRESENT_OF or (part is Part.VERB and word in verbs and word == verbs[word][2])
        for word, part in zip(site.words[: site.index], site.parts, strict=False)
    )


def _lost_past_rate(site: Site) -> float:
    """With nothing else to date the sentence, the present would be right too."""
    return 0.25 if _tells_of_the_past(site) else 0.1 if _follows_a_past_verb(site) else 0.025


def wrong_form(site: Site) -> Chances:
    if site.part not in (Part.VERB, Part.ADJECTIVE):
        return
    if not (row := site.lexicon.forms.verbs.get(site.word)):
        return
    base, third, past, participle, gerund = row
    governor = site.governor
    if base in _FEELINGS and site.word == participle:
        yield 0.2, Fault(gerund, Action.PARTICIPLE)
    elif base in _FEELINGS and site.word == gerund:
        yield 0.12, Fault(participle, Action.GERUND)
    if site.part is Part.ADJECTIVE:
        yield from _for_adjective(site, row)
    elif site.word == gerund:
        yield from _for_gerund(site, row)
    elif site.word == participle and (governor in classes.BE or governor in classes.HAVE):
        yield 0.11, Fault(base, Action.PARTICIPLE)
        yield 0.15, Fault(past, Action.PARTICIPLE)
        yield 0.025, Fault(gerund, Action.PARTICIPLE)
        yield 0.005, Fault(third, Action.PARTICIPLE)
    elif site.word == base and (governor in classes.MODALS | classes.DO or governor == "to"):
        yield from _for_infinitive(site, row)
    elif site.word in (base, third):
        yield from _for_present(site, row)
    elif site.word == past:
        yield from _for_past(site, row)
    elif site.word == participle:
        yield 0.06, Fault(base, Action.PARTICIPLE)


def _for_adjective(site: Site, row: Row) -> Chances:
    base, _, _, participle, gerund = row
    if site.word == participle != base:
        yield 0.08, Fault(base, Action.PARTICIPLE)
        yield 0.06, Fault(gerund, Action.PARTICIPLE)
    elif site.word == gerund:
        yield 0.06, Fault(participle, Action.GERUND)
        yield 0.02, Fault(base, Action.GERUND)


def _for_gerund(site: Site, row: Row) -> Chances:
    base, third, _, participle, _ = row
    governor = site.governor
    if governor in classes.DETERMINERS:
        yield 0.03, Fault(base, Action.GERUND)
        return
    yield 0.3 if governor == "to" else 0.11, Fault(base, Action.GERUND)
    yield 0.012, Fault(participle, Action.GERUND)
    yield 0.006, Fault(third, Action.GERUND)
    if governor not in classes.BE and governor != "to":
        yield (
            0.12 if site.part_at(-1) is Part.VERB else 0.012,
            Fault(base, Action.GERUND, lead="to"),
        )


def _for_infinitive(site: Site, row: Row) -> Chances:
    _, third, past, _, gerund = row
    governor = site.governor
    yield 0.22 if governor.startswith("did") else 0.018, Fault(past, Action.BASE)
    yield 0.2 if governor.startswith("does") else 0.016, Fault(third, Action.BASE)
    yield 0.02, Fault(gerund, Action.BASE)
    if governor == "to":
        yield 0.018, Fault(gerund, Action.BASE, drops_previous=True)
    elif governor in classes.MODALS:
        yield 0.03, Fault(lead="to")
        yield 0.08 if row[0] in _NEVER_PASSIVE else 0.008, Fault(lead="be")


def _for_present(site: Site, row: Row) -> Chances:
    base, third, past, _, gerund = row
    subject = site.governor
    if site.word == third:
        action, be = Action.THIRD_PERSON, "is"
        yield 0.2, Fault(base, action)
    else:
        action, be = Action.BASE, "am" if subject == "i" else "are"
        yield 0.05 if subject in classes.SUBJECTS else 0.1, Fault(third, action)
    yield 0.018, Fault(past, action)
    yield 0.015, Fault(gerund, action)
    if subject in classes.SUBJECTS or site.part_at(-1) is Part.NOUN:
        yield 0.25 if base == "agree" else 0.015, Fault(lead=be)
        if base in _STATES:
            yield 0.05, Fault(gerund, action, lead=be)
        if base in _NEVER_PASSIVE:
            yield 0.08, Fault(past, action, lead=be)
    if site.at(-2) in ("when", "if", "until", "once", "before") and "will" in site.words:
        yield 0.25, Fault(base, action, lead="will")
    if site.at(-2) in ("let", "let's", "make", "made", "makes") and site.word == base:
        yield 0.2, Fault(lead="to")


def _for_past(site: Site, row: Row) -> Chances:
    base, third, _, participle, gerund = row
    rate = _lost_past_rate(site)
    yield rate + 0.02, Fault(base, Action.PAST)
    yield rate / 4, Fault(third, Action.PAST)
    yield 0.05, Fault(participle, Action.PAST)
    yield 0.006, Fault(gerund, Action.PAST)
    if site.governor in classes.SUBJECTS or site.part_at(-1) is Part.NOUN:
        yield 0.08 if base in _NEVER_PASSIVE else 0.008, Fault(lead=site.choose("was was is"))
        if _tells_of_the_past(site):
            have = "has" if site.governor in ("he", "she", "it") else "have"
            same = participle == site.word
            yield 0.09, Fault(lead=have) if same else Fault(participle, Action.PAST, lead=have)


def wrong_auxiliary(site: Site) -> Chances:
    word, after = site.word, site.at(1)
    if word not in classes.AUXILIARIES:
        return
    asks = site.at(-1) in classes.QUESTION_WORDS or site.words[-1] == "?"
    before_verb = site.part_at(1) is Part.VERB or after == "been"
    if word in _PRESENT_OF:
        yield 0.8 * _lost_past_rate(site), replaced(_PRESENT_OF[word])
    if asks and after in classes.SUBJECTS and site.index:
        yield 0.2, SWAPPED
    if word in ("do", "does", "did") and (after in classes.SUBJECTS or after == "not"):
        yield 0.13 if site.index else 0.02, OMITTED
    elif word in ("do", "does", "did") and site.words[0] in classes.QUESTION_WORDS:
        yield 0.13, OMITTED
    elif word in ("am", "is", "are", "was", "were", "be", "been") and site.index:
        yield 0.06 if before_verb or word == "be" else 0.035, OMITTED
    elif word in ("have", "has") and before_verb:
        yield 0.05 if _UP_TO_NOW.isdisjoint(site.words) else 0.2, OMITTED
        yield 0.025, replaced("is" if word == "has" else "am" if site.at(-1) == "i" else "are")
    elif word in ("have", "has") and after in _OBJECT_STARTS and site.at(-1) in classes.SUBJECTS:
        be = "is" if word == "has" else "am" if site.at(-1) == "i" else "are"
        yield 0.04, Fault("having", Action.REPLACE, lead=be)
    elif word == "will":
        yield 0.015, OMITTED
    if word in ("have", "be") and (site.governor in classes.MODALS | classes.DO | {"to"}):
        yield (
            0.04,
            replaced(site.choose("has has had having" if word == "have" else "is are been being")),
        )


def wrong_order(site: Site) -> Chances:
    """ "I know where is he", "she goes always", "I very like it"."""
    asks = site.words[-1] == "?" and site.index < 3
    if site.word in classes.SUBJECTS and site.at(-1) in classes.QUESTION_WORDS and site.index > 1:
        if site.at(1) in ("is", "are", "was", "were", "can", "will", "should") and not asks:
            yield 0.2, SWAPPED
        elif site.part_at(1) is Part.VERB and site.at(-1) != "when":
            yield 0.04, Fault(lead=site.choose("do did"))
    elif site.part is Part.ADVERB and site.part_at(1) is Part.VERB:
        yield 0.025, SWAPPED
    elif site.word in classes.AUXILIARIES and site.at(1) in (
        "also",
        "always",
        "never",
        "not",
        "still",
    ):
        yield 0.03, SWAPPED
    elif site.part is Part.ADJECTIVE and (site.part_at(1) is Part.NOUN or site.at(1) == "enough"):
        yield 0.004, SWAPPED


RULES = (wrong_form, wrong_auxiliary, wrong_order)
