"""Proposals that would turn one correct sentence into another with a different meaning."""

from nivaradi.models.tagger import word_classes as classes
from nivaradi.models.tagger.forms import WordForms
from nivaradi.models.tagger.labels import VERB_FORMS
from nivaradi.models.tagger.proposals import Proposal
from nivaradi.processors.correct.rules.classes import TIMES

# Each verb takes an object both with and without the particle, in different senses.
_PHRASAL_VERBS = {
    "on": "tell call pick take turn hit count check cheat work draw feed build act touch dwell run",
    "at": "pick get play work keep strike shoot catch grab pull tear snap jump hint drive",
    "after": "ask take look run see name",
    "to": "see take lose get keep turn stand stick hold",
    "for": "call stand fall allow provide make run pass send care head settle",
    "into": "run look break tap buy check turn",
    "of": "hear know think approve dispose",
    "with": "live go break side finish part",
    "over": "get run take look turn",
    "off": "see tell call show pay put lay write",
}
_VERB_PARTICLES = {(v, particle) for particle, own in _PHRASAL_VERBS.items() for v in own.split()}
# Verbs that are uncountable nouns too: "need help" and "need to help" are both right.
_ALSO_MASS_NOUNS = frozenset(
    """leave help work rest sleep change support water practice exercise access cover care
    transport credit input feedback space room love respect control""".split()
)
_STARTS_AN_OBJECT = classes.DETERMINERS | classes.OBJECTS
_PRESENT = frozenset("am is are isn't aren't don't doesn't can can't will won't".split())
_PERFECT = frozenset("have has been was were".split())
_SINCE_REACH = 12
# A habit or a shift: "on Sundays", "on nights".
_HABITS = {("on", f"{time}s") for time in TIMES}


def changes_the_sense(words: list[str], proposal: Proposal, forms: WordForms) -> bool:
    start, end = proposal.start, proposal.end
    before = words[start - 1].lower() if start else ""
    verb = forms.verbs.get(before, (before,))[0]
    following, after, *_ = *words[end : end + 2], "", ""
    word = words[start].lower() if start < end else ""
    if (before, word) in _HABITS or (word, following.lower()) in _HABITS:
        return True
    if not proposal.words and (verb, words[start]) in _VERB_PARTICLES:
        return following != "home"
    if proposal.words == ("to",) and start == end and verb in ("need", "want", "like"):
        return following in _ALSO_MASS_NOUNS and after not in _STARTS_AN_OBJECT
    of_tense = not _PERFECT.isdisjoint(proposal.words) or not _PRESENT.isdisjoint(words[start:end])
    of_tense = of_tense or (before in _PRESENT and proposal.action in VERB_FORMS)
    return of_tense and _since_means_because(words[max(start - 3, 0) : start + _SINCE_REACH])


def _since_means_because(words: list[str]) -> bool:
    """Before a clause in the present it gives a reason, and asks for no perfect tense."""
    return any(
        word == "since" and subject.lower() in classes.SUBJECTS and verb in _PRESENT
        for word, subject, verb in zip(words, words[1:], words[2:], strict=False)
    )
