"""Whether plain grammar bears a proposal out.

None of this is sure enough to act on, since nothing here knows a noun from a verb. But its mistakes
are not the tagger's, so the two are seldom wrong together.
"""

from enum import Enum
from itertools import takewhile

from nivaradi.models.tagger import word_classes as classes
from nivaradi.models.tagger.forms import Forms
from nivaradi.processors.correct.passage import Change

_REACH = 8
_BREAKS = classes.CONJUNCTIONS | {"who", "which", "after", "before", "since", "until", "think"}
_PLURAL_PRONOUNS = frozenset("i you we they these those both".split())
_OPENS_A_SUBJECT = classes.POSSESSIVES | {"the", "these", "those", "there"}


class Corroboration(Enum):
    OPPOSED = -1
    UNCLEAR = 0
    LIKELY = 1
    PLAIN = 2


def corroboration(words: list[str], change: Change, forms: Forms) -> Corroboration:
    if change.end != change.start + 1 or len(change.words) != 1:
        return Corroboration.UNCLEAR
    before = [word.lower() for word in words[max(change.start - _REACH, 0) : change.start]]
    after = [word.lower() for word in words[change.end : change.end + _REACH]]
    clause = [*takewhile(_goes_on, reversed(before))][::-1]
    old, new = words[change.start].lower(), change.words[0].lower()
    if change.kind == "agreement":
        # In "is there any" and "there is", the subject follows.
        subject = after[after[:1] == ["there"] :] if clause in ([], ["there"]) else clause
        fit = _number(subject, forms) * (-1 if _is_singular_verb(new) else 1)
        # An auxiliary is surely a verb, and what "the" opens is surely no name or heading.
        opened = old == "don't" or not _OPENS_A_SUBJECT.isdisjoint((clause or after)[:1])
        plain = fit > 0 and old in classes.AUXILIARIES and opened
        return Corroboration.PLAIN if plain else Corroboration(fit)
    if change.kind == "verb_form" and (row := forms.verbs.get(new)):
        return Corroboration(_form_fits(new, row, clause))
    return Corroboration.UNCLEAR


def _goes_on(word: str) -> bool:
    return word[0].isalnum() and word not in _BREAKS


def _is_singular_verb(verb: str) -> bool:
    return verb.removesuffix("n't").endswith("s")


def _number(phrase: list[str], forms: Forms) -> int:
    """1 if its head is plural, and -1 if singular. The head of "the price of eggs" is "price"."""
    core = takewhile(lambda word: _goes_on(word) and word not in classes.PREPOSITIONS, phrase)
    nouns = [word for word in core if word not in classes.ADVERBS]
    if not nouns or not classes.AUXILIARIES.isdisjoint(nouns) or nouns[-1] == "lot":
        return 0
    head = nouns[-1]
    if row := forms.nouns.get(head):
        return 1 if head != row[0] else -1
    return 1 if head in _PLURAL_PRONOUNS else 0 if head.endswith("s") and head != "this" else -1


def _form_fits(new: str, row: tuple[str, ...], clause: list[str]) -> int:
    base, _, _, participle, gerund = row
    for word in reversed(clause):
        if word in classes.MODALS | classes.DO | {"to"}:
            return 1 if new == base else -1
        if word in classes.HAVE:
            return 1 if new == participle else -1
        if word in classes.BE | classes.PREPOSITIONS:
            return 1 if new in (participle, gerund) else -1
    return 0
