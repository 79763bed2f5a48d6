"""The tagger's proposals as candidate edits, with the features that calibration weighs."""

from collections import defaultdict
from collections.abc import Iterator
from math import log

from nivaradi.models.spelling.speller import Speller
from nivaradi.models.spelling.words import STAND_IN
from nivaradi.models.tagger import word_classes as classes
from nivaradi.models.tagger.labels import EditTag
from nivaradi.models.tagger.model import Prediction, Tagger
from nivaradi.models.tagger.proposals import Proposal, propose
from nivaradi.processors.correct.articles import article_for
from nivaradi.processors.correct.guards import is_safe
from nivaradi.processors.correct.paragraphs import Paragraph
from nivaradi.processors.correct.passage import Change, Passage
from nivaradi.processors.correct.reasons import explain
from nivaradi.processors.correct.selection import EditCandidate, Features, logit

_ONLY_IN_PROSE = ("punctuation", "capitalization")
_USUAL_RARITY = 3.1
_USUAL_LENGTH = 15
_NEAR = 2
_PERSONAL = frozenset("i you we he she me my your our us please".split())
_PAST_AUXILIARIES = frozenset("was were had did didn't wasn't weren't could couldn't would".split())


class GrammarChecker:
    def __init__(self, speller: Speller, tagger: Tagger) -> None:
        self._speller = speller
        self._tagger = tagger

    def candidates(
        self, passage: Passage, prediction: Prediction, paragraph: Paragraph
    ) -> Iterator[EditCandidate]:
        words = passage.words
        if not (proposals := propose(self._tagger, words, prediction)):
            return
        shared = self._sentence_features(passage) | {"prose": paragraph.is_prose}
        # Competing replacements split the probability, so it is also summed per position.
        mass: dict[int, float] = defaultdict(float)
        for proposal in proposals:
            mass[proposal.start] += proposal.probability
        total = sum(mass.values())
        strongest = sorted(proposals, key=lambda proposal: -proposal.probability)[:4]
        for proposal in proposals:
            at = proposal.start
            kind, reason = explain(words, proposal)
            allowed = paragraph.is_prose or kind not in _ONLY_IN_PROSE
            if allowed and is_safe(self._speller, words, proposal, kind):
                near = sum(mass.get(other, 0) for other in range(at - _NEAR, at + _NEAR + 1))
                apart = (p.probability for p in strongest if abs(p.start - at) > _NEAR)
                features = shared | self._edit_features(words, proposal, kind, paragraph)
                features |= {
                    "probability of competitors": mass[at] - proposal.probability,
                    "probability nearby": log(0.1 + near - mass[at]),
                    "probability elsewhere": log(0.1 + max(total - near, 0)),
                    "strongest elsewhere": next(apart, 0),
                    f"{kind}: probability elsewhere": log(0.3 + max(total - near, 0)),
                    f"{kind}: personal": shared["personal"],
                }
                yield EditCandidate(
                    Change(at, proposal.end, proposal.words, kind, reason), features
                )

    def _sentence_features(self, passage: Passage) -> Features:
        """Rare words, names and figures mark a fluent writer, a title or a list."""
        words = passage.words
        stems = {word.lower().partition("'")[0] for word in words}
        names = sum(word[0].isupper() and word.partition("'")[0] != "I" for word in words[1:])
        ordinary = (word for word in words if word.islower() and word != STAND_IN)
        rarity = sum(self._speller.rarity(word) - _USUAL_RARITY for word in ordinary)
        return {
            "grammar": 1,
            "already corrected": bool(passage.edits),
            "length": log(min(max(len(words), 8), 50) / _USUAL_LENGTH),
            "personal": not _PERSONAL.isdisjoint(stems),
            "names": min(names, 3),
            "figures": any(word[0].isdigit() for word in words),
            "compounds": any("-" in word for word in words),
            "rarity": rarity / max(len(words), 12),
            "long words": sum(len(word) > 7 for word in words) / len(words) * 4,
            "fluency": self._speller.fluency(words),
            "unfinished": words[-1][0] not in '.?!"',
        }

    def _edit_features(
        self, words: list[str], proposal: Proposal, kind: str, paragraph: Paragraph
    ) -> Features:
        start, end, new = proposal.start, proposal.end, proposal.words
        old = " ".join(words[start:end]).lower()
        operation = f"{kind}{' added' if not old else '' if new else ' removed'}"
        style = "prose" if paragraph.is_prose else "chat"
        features: Features = {
            f"tagger in {style}": logit(proposal.probability),
            f"trigrams in {style}": self._trigram_gain(words, proposal),
            operation: 1,
            f"{operation} in {style}": 1,
            f"{operation}: tagger": logit(proposal.probability) / 2,
            f"first word in {style}": not start,
        }
        # Some are seldom sure: "the" for "a" mostly depends on what was said before.
        if classes.FUNCTION_WORDS.issuperset((*old.split(), *new)):
            features[f"{old} > {' '.join(new)}"] = 1
        if kind == "tense":
            to_past = proposal.action is EditTag.PAST or new[0] in _PAST_AUXILIARIES
            features["tense of the paragraph"] = paragraph.pastness * (1 if to_past else -1)
        return features

    def _trigram_gain(self, words: list[str], proposal: Proposal) -> float:
        new = proposal.words
        if new == ("a",) and proposal.end < len(words):
            new = (article_for(words[proposal.end], self._speller.knows) or "a",)
        return max(-4, min(self._speller.gain(words, proposal.start, proposal.end, new), 4))
