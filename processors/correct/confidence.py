"""Weighs the tagger's proposals against what else the sentence shows.

There are two questions. Is an edit right, if the sentence is a learner's? And does the sentence
need correcting at all? The tagger learns from text with an error every ten words, so it finds
something in many a fluent sentence. Each answer is a weighted sum of signs, and means yes above 0.
`ops/recipes/english_confidence.py` fits the weights.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from math import log

from nivaradi.models.spelling.speller import Speller
from nivaradi.models.spelling.words import STAND_IN
from nivaradi.models.tagger.proposals import Proposal
from nivaradi.processors.correct.articles import article_for

Signs = dict[str, float]

EDIT: Signs
SENTENCE: Signs
EDIT, SENTENCE = json.loads((files(__package__) / "confidence.json").read_bytes()).values()

_USUAL_RARITY = 3.1
_USUAL_LENGTH = 15


@dataclass(frozen=True)
class Evidence:
    """What is known of the writer apart from the tagger's proposals."""

    prose: bool
    misspelt: bool

    @property
    def style(self) -> str:
        return "prose" if self.prose else "chat"


def odds(weights: Signs, signs: Signs) -> float:
    return sum(weights.get(name, 0) * value for name, value in signs.items())


def edit_signs(
    speller: Speller, words: list[str], proposal: Proposal, kind: str, evidence: Evidence
) -> Signs:
    old, new = words[proposal.start : proposal.end], proposal.words
    kind += " added" if not old else "" if new else " removed"
    exchanged = {word.lower() for word in (*old, *new)}
    if new == ("a",) and proposal.end < len(words):
        new = (article_for(words[proposal.end], speller.knows) or "a",)
    gain = speller.gain(words, proposal.start, proposal.end, new)
    return {
        evidence.style: 1,
        kind: 1,
        f"{kind} in {evidence.style}": 1,
        f"tagger in {evidence.style}": log(proposal.probability / (1.001 - proposal.probability)),
        f"trigrams in {evidence.style}": max(-4, min(gain, 4)),
        "length": _length(words),
        # Which is right mostly depends on what was said before, and the tagger cannot see that.
        "the or a": exchanged in ({"the", "a"}, {"the", "an"}),
    }


def sentence_signs(
    speller: Speller, words: list[str], edit_odds: Sequence[float], evidence: Evidence
) -> Signs:
    """Rare words, names and figures mark a fluent writer, or a title or a list."""
    best, second, third, *_ = *sorted(edit_odds, reverse=True), 0, 0
    names = sum(word[0].isupper() and word.partition("'")[0] != "I" for word in words[1:])
    ordinary = (word for word in words if word.islower() and word != STAND_IN)
    rarity = sum(speller.rarity(word) - _USUAL_RARITY for word in ordinary)
    return {
        evidence.style: 1,
        "best edit": min(best, 4),
        "other edits": min(second + third, 4),
        "misspelt": evidence.misspelt,
        "names": min(names, 3),
        "figures": any(word[0].isdigit() for word in words),
        "compounds": any("-" in word for word in words),
        # One rare word says little, however short the sentence.
        "rarity": rarity / max(len(words), 12),
        "length": _length(words),
    }


def _length(words: list[str]) -> float:
    """A long sentence offers more chances of a false alarm."""
    return log(min(max(len(words), 8), 50) / _USUAL_LENGTH)
