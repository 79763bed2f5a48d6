"""Errors in agreement, tense, verb forms and auxiliaries."""

import re

from nivaradi.models.tagger import word_classes as classes
from nivaradi.models.tagger.forms import Row
from nivaradi.models.tagger.labels import EditTag
from nivaradi.models.tagger.training.errors.lexicon import Pos
from nivaradi.models.tagger.training.errors.position import (
    OMITTED,
    SWAPPED,
    Corruption,
    Corruptions,
    Position,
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


def _tells_of_the_past(here: Position) -> bool:
    return not _PAST_TIMES.isdisjoint(here.words) or any(map(_YEAR.fullmatch, here.words))


def _follows_a_past_verb(here: Position) -> bool:
    verbs = here.lexicon.forms.verbs
    return any(
        word in _PRESENT_OF or (part is Pos.VERB and word in verbs and word == verbs[word][2])
        for word, part in zip(here.words[: here.index], here.parts, strict=False)
    )


def _lost_past_rate(here: Position) -> float:
    """With nothing else to date the sentence, the present would be right too."""
    return 0.25 if _tells_of_the_past(here) else 0.1 if _follows_a_past_verb(here) else 0.025


def wrong_form(here: Position) -> Corruptions:
    if here.part not in (Pos.VERB, Pos.ADJECTIVE):
        return
    if not (row := here.lexicon.forms.verbs.get(here.word)):
        return
    base, third, past, participle, gerund = row
    governor = here.governor
    if base in _FEELINGS and here.word == participle:
        yield 0.2, Corruption(gerund, EditTag.PARTICIPLE)
    elif base in _FEELINGS and here.word == gerund:
        yield 0.12, Corruption(participle, EditTag.GERUND)
    if here.part is Pos.ADJECTIVE:
        yield from _for_adjective(here, row)
    elif here.word == gerund:
        yield from _for_gerund(here, row)
    elif here.word == participle and (governor in classes.BE or governor in classes.HAVE):
        yield 0.11, Corruption(base, EditTag.PARTICIPLE)
        yield 0.15, Corruption(past, EditTag.PARTICIPLE)
        yield 0.025, Corruption(gerund, EditTag.PARTICIPLE)
        yield 0.005, Corruption(third, EditTag.PARTICIPLE)
    elif here.word == base and (governor in classes.MODALS | classes.DO or governor == "to"):
        yield from _for_infinitive(here, row)
    elif here.word in (base, third):
        yield from _for_present(here, row)
    elif here.word == past:
        yield from _for_past(here, row)
    elif here.word == participle:
        yield 0.06, Corruption(base, EditTag.PARTICIPLE)


def _for_adjective(here: Position, row: Row) -> Corruptions:
    base, _, _, participle, gerund = row
    if here.word == participle != base:
        yield 0.08, Corruption(base, EditTag.PARTICIPLE)
        yield 0.06, Corruption(gerund, EditTag.PARTICIPLE)
    elif here.word == gerund:
        yield 0.06, Corruption(participle, EditTag.GERUND)
        yield 0.02, Corruption(base, EditTag.GERUND)


def _for_gerund(here: Position, row: Row) -> Corruptions:
    base, third, _, participle, _ = row
    governor = here.governor
    if governor in classes.DETERMINERS:
        yield 0.03, Corruption(base, EditTag.GERUND)
        return
    yield 0.3 if governor == "to" else 0.11, Corruption(base, EditTag.GERUND)
    yield 0.012, Corruption(participle, EditTag.GERUND)
    yield 0.006, Corruption(third, EditTag.GERUND)
    if governor not in classes.BE and governor != "to":
        yield (
            0.12 if here.part_at(-1) is Pos.VERB else 0.012,
            Corruption(base, EditTag.GERUND, lead="to"),
        )


def _for_infinitive(here: Position, row: Row) -> Corruptions:
    _, third, past, _, gerund = row
    governor = here.governor
    yield 0.22 if governor.startswith("did") else 0.018, Corruption(past, EditTag.BASE)
    yield 0.2 if governor.startswith("does") else 0.016, Corruption(third, EditTag.BASE)
    yield 0.02, Corruption(gerund, EditTag.BASE)
    if governor == "to":
        yield 0.018, Corruption(gerund, EditTag.BASE, drops_previous=True)
    elif governor in classes.MODALS:
        yield 0.03, Corruption(lead="to")
        yield 0.08 if row[0] in _NEVER_PASSIVE else 0.008, Corruption(lead="be")


def _for_present(here: Position, row: Row) -> Corruptions:
    base, third, past, _, gerund = row
    subject = here.governor
    if here.word == third:
        action, be = EditTag.THIRD_PERSON, "is"
        yield 0.2, Corruption(base, action)
    else:
        action, be = EditTag.BASE, "am" if subject == "i" else "are"
        yield 0.05 if subject in classes.SUBJECTS else 0.1, Corruption(third, action)
    yield 0.018, Corruption(past, action)
    yield 0.015, Corruption(gerund, action)
    if subject in classes.SUBJECTS or here.part_at(-1) is Pos.NOUN:
        yield 0.25 if base == "agree" else 0.015, Corruption(lead=be)
        if base in _STATES:
            yield 0.05, Corruption(gerund, action, lead=be)
        if base in _NEVER_PASSIVE:
            yield 0.08, Corruption(past, action, lead=be)
    if here.at(-2) in ("when", "if", "until", "once", "before") and "will" in here.words:
        yield 0.25, Corruption(base, action, lead="will")
    if here.at(-2) in ("let", "let's", "make", "made", "makes") and here.word == base:
        yield 0.2, Corruption(lead="to")


def _for_past(here: Position, row: Row) -> Corruptions:
    base, third, _, participle, gerund = row
    rate = _lost_past_rate(here)
    yield rate + 0.02, Corruption(base, EditTag.PAST)
    yield rate / 4, Corruption(third, EditTag.PAST)
    yield 0.05, Corruption(participle, EditTag.PAST)
    yield 0.006, Corruption(gerund, EditTag.PAST)
    if here.governor in classes.SUBJECTS or here.part_at(-1) is Pos.NOUN:
        yield 0.08 if base in _NEVER_PASSIVE else 0.008, Corruption(lead=here.choose("was was is"))
        if _tells_of_the_past(here):
            have = "has" if here.governor in ("he", "she", "it") else "have"
            same = participle == here.word
            yield (
                0.09,
                Corruption(lead=have) if same else Corruption(participle, EditTag.PAST, lead=have),
            )


def wrong_auxiliary(here: Position) -> Corruptions:
    word, after = here.word, here.at(1)
    if word not in classes.AUXILIARIES:
        return
    asks = here.at(-1) in classes.QUESTION_WORDS or here.words[-1] == "?"
    before_verb = here.part_at(1) is Pos.VERB or after == "been"
    if word in _PRESENT_OF:
        yield 0.8 * _lost_past_rate(here), replaced(_PRESENT_OF[word])
    if asks and after in classes.SUBJECTS and here.index:
        yield 0.2, SWAPPED
    if word in ("do", "does", "did") and (after in classes.SUBJECTS or after == "not"):
        yield 0.13 if here.index else 0.02, OMITTED
    elif word in ("do", "does", "did") and here.words[0] in classes.QUESTION_WORDS:
        yield 0.13, OMITTED
    elif word in ("am", "is", "are", "was", "were", "be", "been") and here.index:
        yield 0.06 if before_verb or word == "be" else 0.035, OMITTED
    elif word in ("have", "has") and before_verb:
        yield 0.05 if _UP_TO_NOW.isdisjoint(here.words) else 0.2, OMITTED
        yield 0.025, replaced("is" if word == "has" else "am" if here.at(-1) == "i" else "are")
    elif word in ("have", "has") and after in _OBJECT_STARTS and here.at(-1) in classes.SUBJECTS:
        be = "is" if word == "has" else "am" if here.at(-1) == "i" else "are"
        yield 0.04, Corruption("having", EditTag.REPLACE, lead=be)
    elif word == "will":
        yield 0.015, OMITTED
    if word in ("have", "be") and (here.governor in classes.MODALS | classes.DO | {"to"}):
        yield (
            0.04,
            replaced(here.choose("has has had having" if word == "have" else "is are been being")),
        )


def wrong_order(here: Position) -> Corruptions:
    """ "I know where is he", "she goes always", "I very like it"."""
    asks = here.words[-1] == "?" and here.index < 3
    if here.word in classes.SUBJECTS and here.at(-1) in classes.QUESTION_WORDS and here.index > 1:
        if here.at(1) in ("is", "are", "was", "were", "can", "will", "should") and not asks:
            yield 0.2, SWAPPED
        elif here.part_at(1) is Pos.VERB and here.at(-1) != "when":
            yield 0.04, Corruption(lead=here.choose("do did"))
    elif here.part is Pos.ADVERB and here.part_at(1) is Pos.VERB:
        yield 0.025, SWAPPED
    elif here.word in classes.AUXILIARIES and here.at(1) in (
        "also",
        "always",
        "never",
        "not",
        "still",
    ):
        yield 0.03, SWAPPED
    elif here.part is Pos.ADJECTIVE and (here.part_at(1) is Pos.NOUN or here.at(1) == "enough"):
        yield 0.004, SWAPPED


RULES = (wrong_form, wrong_auxiliary, wrong_order)
