"""Errors that a pattern proves, and that the tagger overlooks or cannot mend in one step."""

from collections.abc import Iterator

from nivaradi.models.spelling.speller import Speller
from nivaradi.models.tagger.forms import Forms
from nivaradi.processors.correct.capital import keeping_the_capital
from nivaradi.processors.correct.passage import Change
from nivaradi.processors.correct.rules import nouns, prepositions, verbs, wording
from nivaradi.processors.correct.rules.phrase import Phrasebook
from nivaradi.processors.correct.rules.questions import question_order
from nivaradi.processors.correct.rules.soundalikes import soundalikes

RULES = (*nouns.RULES, *prepositions.RULES, *verbs.RULES, *wording.RULES)
_PHRASEBOOK = Phrasebook(RULES)


def broken_rules(words: list[str], forms: Forms, speller: Speller) -> Iterator[Change]:
    yield from question_order(words, forms)
    for change in _PHRASEBOOK.changes(words):
        yield keeping_the_capital(speller, words, change)
    yield from soundalikes(words, speller)
