"""Gives each of the tagger's proposals a kind, and a reason that a learner can use."""

from collections.abc import Sequence

from rapidfuzz.distance import OSA, Prefix

from nivaradi.models.tagger import word_classes as classes
from nivaradi.models.tagger.forms import WordForms
from nivaradi.models.tagger.labels import EditTag
from nivaradi.models.tagger.proposals import Proposal

_CONFUSED = "“{old}” and “{new}” are easily confused. This sentence needs “{new}”."
_AGREES = "The verb must agree with its subject: “{new}”, not “{old}”."
_BY_ACTION = {
    EditTag.SINGULAR: ("number", "This noun is singular or uncountable here: “{new}”."),
    EditTag.PLURAL: ("number", "This noun needs its plural here: “{new}”."),
    EditTag.THIRD_PERSON: ("agreement", "With a singular subject, the verb takes -s: “{new}”."),
    EditTag.PAST: ("tense", "This is in the past, so use “{new}”."),
    EditTag.PARTICIPLE: ("verb_form", "Use the past participle here: “{new}”."),
    EditTag.GERUND: ("verb_form", "Use the -ing form here: “{new}”."),
    EditTag.POSSESSIVE: ("possessive", "An owner takes an apostrophe: “{new}”."),
    EditTag.CAPITAL: ("capitalization", "A name starts with a capital."),
    EditTag.LOWER_CASE: ("capitalization", "“{new}” is not a name here, so it needs no capital."),
    EditTag.JOIN_NEXT: ("spacing", "“{new}” is one word."),
    EditTag.SWAP_NEXT: ("word_order", "The usual order here is “{new}”."),
}
_PERSONS = [
    frozenset(forms.split())
    for forms in (
        "am is are",
        "was were",
        "has have",
        "do does",
        "don't doesn't",
        "isn't aren't",
        "wasn't weren't",
        "hasn't haven't",
    )
]
_TENSED = frozenset("was were had did didn't would could will can should".split())
_NOT_FINITE = frozenset("be been being having doing done".split())


def explain(words: Sequence[str], proposal: Proposal) -> tuple[str, str]:
    old = " ".join(words[proposal.start : proposal.end]).lower()
    new = " ".join(proposal.words)
    before = [word.lower() for word in words[max(proposal.start - 2, 0) : proposal.start]]
    if proposal.action in _BY_ACTION:
        kind, reason = _BY_ACTION[proposal.action]
    elif proposal.action is EditTag.BASE:
        kind, reason = _for_base_form(old, before)
    elif old and new:
        kind, reason = _for_replacement(old, new.lower())
    else:
        kind, reason = _for_presence(old or new.lower(), missing=not old)
    return kind, reason.format(old=old, new=new)


def explain_spelling(typed: str, new: str, forms: WordForms) -> tuple[str, str]:
    """An unknown word is not always a typo. It may be a form that its word does not have."""
    old, lower = typed.lower(), new.lower()
    if old.replace("'", "") == lower.replace("'", ""):
        return "spelling", f"This is written with an apostrophe: “{new}”."
    if old == lower.replace(" ", ""):
        return "spelling", f"“{new}” is two words."
    noun, verb = forms.nouns.get(lower), forms.verbs.get(lower)
    if noun and old in (f"{noun[0]}s", f"{noun[1]}s") and not lower.endswith("s"):
        if lower == noun[0]:
            return "number", f"“{new}” has no plural in -s."
        return "number", f"The plural of “{noun[0]}” is “{new}”."
    if verb and old in (f"{verb[0]}ed", f"{verb[0]}d") and not lower.endswith("ed"):
        return "spelling", f"“{verb[0]}” is irregular: “{new}”."
    return "spelling", f"“{typed}” looks like a misspelling of “{new}”."


def _for_base_form(old: str, before: list[str]) -> tuple[str, str]:
    for word in reversed(before):
        if word == "to" or word in classes.MODALS or word in classes.DO:
            return "verb_form", f"After “{word}”, use the plain form of the verb: “{{new}}”."
    if old.endswith("s"):
        return "agreement", _AGREES
    if old.endswith("ing"):
        return "verb_form", "Use the plain form of the verb here: “{new}”."
    return "tense", "This is not in the past, so use “{new}”."


def _for_replacement(old: str, new: str) -> tuple[str, str]:
    pair = {old, new}
    if old == new.replace("'", ""):
        return "confusion", "This is written with an apostrophe here: “{new}”."
    if " " in new:
        return _for_phrase(old, new)
    if any(pair <= forms for forms in _PERSONS):
        return "agreement", _AGREES
    if pair <= classes.AUXILIARIES and pair.isdisjoint(_NOT_FINITE) and pair & _TENSED:
        return "tense", "“{new}” matches the time of the sentence."
    for members, kind, reason in (
        (classes.AUXILIARIES, "verb_form", "The verb needs the form “{new}” here."),
        (classes.ARTICLES, "article", "Use “the” for a known thing, and “a” for any one of many."),
        (classes.PREPOSITIONS, "preposition", "The usual preposition here is “{new}”."),
        (classes.DETERMINERS, "determiner", "This noun goes with “{new}”, not “{old}”."),
        (classes.PRONOUNS | classes.POSSESSIVES, "pronoun", "The pronoun needed here is “{new}”."),
    ):
        if pair <= members and pair != {"there", "their"}:
            return kind, reason
    if old == ",":
        return "punctuation", "A comma alone cannot join two sentences."
    if not old[0].isalpha() or not new[0].isalpha():
        return "punctuation", "This place needs “{new}”, not “{old}”."
    if Prefix.similarity(old, new) >= 4 and "'" not in new:
        return "word_form", "This place needs another form of the word: “{new}”."
    if OSA.distance(old, new) <= 2:
        return "confusion", _CONFUSED
    return "word_choice", "The usual word here is “{new}”, not “{old}”."


def _for_phrase(old: str, new: str) -> tuple[str, str]:
    if old == new.replace(" ", ""):
        return "spacing", "“{new}” is two words here."
    if old in new.split()[1:]:
        return "missing_word", "A word is missing here: “{new}”."
    if old in classes.AUXILIARIES:
        return "tense", "The verb needs the form “{new}” here."
    return "word_choice", "The usual wording here is “{new}”, not “{old}”."


def _for_presence(word: str, missing: bool) -> tuple[str, str]:
    if word in classes.ARTICLES:
        lacking = "This noun needs an article."
        return "article", lacking if missing else "No article is needed here."
    if not word[0].isalpha():
        return (
            "punctuation",
            "Mark the pause here with “{new}”." if missing else "No “{old}” belongs here.",
        )
    if word in classes.PREPOSITIONS:
        kind = "preposition"
    elif word in classes.AUXILIARIES:
        kind = "auxiliary"
    else:
        kind = "missing_word" if missing else "extra_word"
    return kind, "“{new}” is missing here." if missing else "“{old}” is not needed here."
