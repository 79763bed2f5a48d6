"""The tagger's proposals as candidate edits, with the features that calibration weighs."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile
from math import log

from nivaradi.models.spelling.speller import Speller
from nivaradi.models.spelling.words import STAND_IN
from nivaradi.models.tagger import word_classes as classes
from nivaradi.models.tagger.labels import EditTag
from nivaradi.models.tagger.model import Prediction, Tagger
from nivaradi.models.tagger.proposals import Proposal, propose
from nivaradi.processors.correct.ambiguity import changes_the_sense
from nivaradi.processors.correct.articles import article_for
from nivaradi.processors.correct.guards import is_safe
from nivaradi.processors.correct.paragraphs import Paragraph
from nivaradi.processors.correct.passage import Change, Passage
from nivaradi.processors.correct.reasons import explain
from nivaradi.processors.correct.selection import EditCandidate, Features, logit

_ONLY_IN_PROSE = ("punctuation", "capitalization")
_USUAL_RARITY, _RARE = 3.1, 4.0
_USUAL_LENGTH = 15
_USUAL_FLUENCY = 0.6
_NEAR = 2
_PHRASE_LENGTH = 4
# Features of the sentence that get a weight for each kind of edit.
_CROSSED = ("personal", "long words", "fluency", "length")
_SPECIFIERS = frozenset({"of", "that", "which", "who"})
_PERSONAL = frozenset("i you we he she me my your our us please".split())
_PAST_AUXILIARIES = frozenset("was were had did didn't wasn't weren't could couldn't would".split())


class GrammarChecker:
    def __init__(self, speller: Speller, tagger: Tagger) -> None:
        self._speller = speller
        self._tagger = tagger

    def candidates(
        self, passage: Passage, prediction: Prediction, paragraph: Paragraph
    ) -> Iterator[EditCandidate]:
        words, tokenized = passage.words, passage.draft.options.tokenized
        if not (proposals := propose(self._tagger, words, prediction)):
            return
        style = "prose" if paragraph.is_prose else "chat"
        sentence = self._sentence_features(passage)
        shared = {f"{name} in {style}": value for name, value in sentence.items()}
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
            allowed = allowed and not changes_the_sense(words, proposal, self._tagger.forms)
            # Benchmark tokens write "cannot" as two.
            allowed = allowed and not (tokenized and proposal.words == ("cannot",))
            if allowed and is_safe(self._speller, words, proposal, kind):
                near = sum(mass.get(other, 0) for other in range(at - _NEAR, at + _NEAR + 1))
                apart = (p.probability for p in strongest if abs(p.start - at) > _NEAR)
                features = shared | self._edit_features(words, proposal, kind, paragraph)
                features |= {
                    "probability of competitors": mass[at] - proposal.probability,
                    "probability nearby": log(0.1 + near - mass[at]),
                    "probability elsewhere": log(0.1 + max(total - near, 0)),
                    "strongest elsewhere": next(apart, 0),
                }
                context = {name: sentence[name] for name in _CROSSED}
                context["probability elsewhere"] = log(0.3 + max(total - near, 0))
                context |= self._local_features(passage, proposal, kind, paragraph)
                operation = _operation(proposal, kind)
                features |= {f"{operation}: {name}": value for name, value in context.items()}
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
            "long words": sum(len(word) > 7 for word in words) / len(words) * 4 - 0.5,
            "fluency": self._speller.fluency(words) - _USUAL_FLUENCY,
            "unfinished": words[-1][0] not in '.?!"',
        }

    def _edit_features(
        self, words: list[str], proposal: Proposal, kind: str, paragraph: Paragraph
    ) -> Features:
        start, end, new = proposal.start, proposal.end, proposal.words
        old = " ".join(words[start:end]).lower()
        operation = _operation(proposal, kind)
        style = "prose" if paragraph.is_prose else "chat"
        features: Features = {
            f"tagger in {style}": logit(proposal.probability),
            f"trigrams in {style}": self._trigram_gain(words, proposal),
            operation: 1,
            f"{operation} in {style}": 1,
            f"{operation}: tagger": logit(proposal.probability) / 2,
            f"first word in {style}": not start,
            "rare word": max(self._speller.rarity(old) - _RARE, 0) if end - start == 1 else 0,
        }
        # Some are seldom sure: "the" for "a" mostly depends on what was said before.
        if classes.FUNCTION_WORDS.issuperset((*old.split(), *new)):
            features[f"{old} > {' '.join(new)}"] = 1
        return features

    def _local_features(
        self, passage: Passage, proposal: Proposal, kind: str, paragraph: Paragraph
    ) -> Features:
        """What bears on one kind of edit, and the tagger cannot see or weighs badly."""
        before = passage.words[proposal.start - 1].lower() if proposal.start else ""
        following = passage.words[proposal.end : proposal.end + _PHRASE_LENGTH]
        phrase = [*takewhile(_is_content_word, following)]
        after = following[len(phrase)] if len(phrase) < len(following) else ""
        if kind == "tense":
            to_past = proposal.action is EditTag.PAST or proposal.words[0] in _PAST_AUXILIARIES
            return {"tense of the paragraph": paragraph.pastness * (1 if to_past else -1)}
        if kind == "article":
            row = self._tagger.forms.nouns.get(phrase[-1]) if phrase else None
            return {
                # "The" may refer to something in an earlier sentence, above all in a story.
                "after other sentences": passage.offset > 0,
                "in a story": paragraph.pastness,
                "plural": bool(row and phrase[-1] != row[0]),
                "bare noun": len(phrase) == 1,
                "specified": after in _SPECIFIERS,
                "after a preposition": before in classes.PREPOSITIONS,
            }
        if kind == "number":
            return {
                "to plural": proposal.action is EditTag.PLURAL,
                "definite": before == "the" or before in classes.POSSESSIVES,
                "modifies a noun": bool(phrase),
                "in a story": paragraph.pastness,
            }
        if kind == "punctuation":
            return {
                "after an opening word": proposal.start == 1,
                "before a subject": not classes.SUBJECTS.isdisjoint(map(str.lower, following[:1])),
                "before a conjunction": not classes.CONJUNCTIONS.isdisjoint(following[:1]),
                "after an opening clause": passage.words[0].lower() in classes.CONJUNCTIONS,
            }
        return {}

    def _trigram_gain(self, words: list[str], proposal: Proposal) -> float:
        new = proposal.words
        if new == ("a",) and proposal.end < len(words):
            new = (article_for(words[proposal.end], self._speller.knows) or "a",)
        return max(-4, min(self._speller.gain(words, proposal.start, proposal.end, new), 4))


def _operation(proposal: Proposal, kind: str) -> str:
    added = proposal.start == proposal.end
    return kind + (" added" if added else "" if proposal.words else " removed")


def _is_content_word(word: str) -> bool:
    return word.isalpha() and word not in classes.FUNCTION_WORDS
