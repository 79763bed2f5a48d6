"""The tag sets, for a word and for the gap before it. A model depends on this order."""

from enum import IntEnum


class EditTag(IntEnum):
    KEEP = 0
    DELETE = 1
    REPLACE = 2
    SPELL = 3
    SINGULAR = 4
    PLURAL = 5
    BASE = 6
    THIRD_PERSON = 7
    PAST = 8
    PARTICIPLE = 9
    GERUND = 10
    POSSESSIVE = 11
    CAPITAL = 12
    LOWER_CASE = 13
    JOIN_NEXT = 14
    SWAP_NEXT = 15


NOUN_FORMS = (EditTag.SINGULAR, EditTag.PLURAL)
VERB_FORMS = (EditTag.BASE, EditTag.THIRD_PERSON, EditTag.PAST, EditTag.PARTICIPLE, EditTag.GERUND)

# The first inserts nothing. "a" stands for "an" too: the next word's sound decides.
INSERTIONS = (
    "",
    *"""the a , . to of in on at for with about from by as into than out up that and or but if who
    which what it there I you he she we they them me us him my your his her its our their is are
    am was were be been being have has had do does did will would can not so more""".split(),
)
