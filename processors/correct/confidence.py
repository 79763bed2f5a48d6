"""Weighs the tagger's odds for an edit against what else the sentence shows.

The tagger learns from text with an error every ten words. Real text has far fewer or, from a
learner, nearly as many, so the same odds mean more in some sentences than in others. All figures
are in natural-log odds, and were set on development data: see docs/english.md.
"""

from dataclasses import dataclass
from math import log

from nivaradi.models.spelling.speller import Speller
from nivaradi.models.spelling.words import STAND_IN
from nivaradi.models.tagger.proposals import Proposal

_PROSE = 0.15
_CHAT = -1.2
_NGRAM_GAIN = 0.5
_MISSPELT = 1.2
_OTHER_ERROR = 1.6
_EACH_NAME = -0.8
_EACH_MARK = -0.5
_RARITY = -4.0
_USUAL_RARITY = 3.1
_LENGTH = -0.9
# Whether `the` or `a` is right mostly depends on what was said before, which the tagger cannot see.
_DEFINITENESS = -3.0
# A kind with + is an insertion, and with - a deletion.
_BY_KIND = {
    "agreement": 1.4,
    "punctuation+": 0.25,
    "article+": 0.7,
    "article-": 0.5,
    "tense": 0.5,
    "capitalization": 0.8,
    "spacing": 1.2,
    "preposition": -1.0,
    "preposition+": -0.5,
    "auxiliary+": -0.5,
    "word_form": -1.2,
    "word_choice": -1.1,
    "possessive": -1.2,
    "pronoun": -0.8,
}


@dataclass(frozen=True)
class Evidence:
    """What is known of the writer apart from the proposal in hand."""

    prose: bool
    misspelt: bool
    surest_error: float = 0.0


def sentence_odds(speller: Speller, words: list[str], evidence: Evidence) -> float:
    """Rare words, names and figures mark a fluent writer, or a title or a list."""
    names = sum(word[0].isupper() and word.partition("'")[0] != "I" for word in words[1:])
    marks = sum(not word[0].isalpha() and word not in ",.?!" for word in words)
    # Names and marks are counted already. One rare word says little, however short the sentence.
    rarity = sum(
        speller.rarity(word) - _USUAL_RARITY
        for word in words
        if word.islower() and word != STAND_IN
    )
    return (
        (_PROSE if evidence.prose else _CHAT)
        + _MISSPELT * evidence.misspelt
        + _EACH_NAME * min(names, 3)
        + _EACH_MARK * min(marks, 3)
        + _RARITY * rarity / max(len(words), 12)
        # A long sentence offers more chances of a false alarm.
        + _LENGTH * log(min(max(len(words), 8), 50) / 15)
    )


def edit_odds(
    speller: Speller, words: list[str], proposal: Proposal, kind: str, other_error: float
) -> float:
    """`other_error` is the probability of the surest error elsewhere in the sentence."""
    sign = "+" if proposal.start == proposal.end else "" if proposal.words else "-"
    gain = speller.gain(words, proposal.start, proposal.end, proposal.words)
    exchanged = {word.lower() for word in (*words[proposal.start : proposal.end], *proposal.words)}
    return (
        log(proposal.probability / (1.001 - proposal.probability))
        + _BY_KIND.get(kind + sign, 0)
        + _DEFINITENESS * (exchanged in ({"the", "a"}, {"the", "an"}))
        + _NGRAM_GAIN * max(-4, min(gain, 4))
        + _OTHER_ERROR * other_error
    )
