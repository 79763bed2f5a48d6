"""Spellings for unknown words, with the features that tell a typo from a name, a dish or jargon."""

import re
from collections.abc import Iterator
from math import log

import numpy as np
from rapidfuzz.distance import OSA

from nivaradi.models.routing.origins import NAME, SINHALA, WordOrigins
from nivaradi.models.spelling.speller import Speller
from nivaradi.models.spelling.words import cased_like
from nivaradi.models.tagger.labels import EditTag
from nivaradi.models.tagger.model import Prediction, Tagger
from nivaradi.processors.correct.paragraphs import Paragraph
from nivaradi.processors.correct.passage import Change, Passage
from nivaradi.processors.correct.reasons import explain_spelling
from nivaradi.processors.correct.selection import EditCandidate, Features, logit

# Not camelCase, an acronym or a word with accents: those are meant.
_ORDINARY = re.compile(r"[A-Za-z][a-z]{2,}(?:'[a-z]*)?|[Ii]m")
_TITLES = frozenset({"mr", "mrs", "ms", "dr", "prof", "rev"})
# These are in log10 odds, like the speller's scores.
_TAGGER_WEIGHT = 0.5
_EXTRA_EDIT_COST = 1.0
_WORTH_OFFERING = 2.0
_MEANT_FORM = 2.0
_RARE = 5.0
# In natural log odds. The tagger has read common misspellings in its correct text, and may see
# nothing wrong in one.
_LEAST_DOUBT = -2.0
# As probabilities.
_LEAST_FIT, _LEAST_FIT_OF_RARE = 1e-5, 0.03


class SpellingChecker:
    def __init__(self, speller: Speller, origins: WordOrigins, tagger: Tagger) -> None:
        self._speller = speller
        self._origins = origins
        self._tagger = tagger

    def unknown_words(self, passage: Passage) -> list[int]:
        words = passage.words
        return [
            at
            for at, word in enumerate(words)
            if _ORDINARY.fullmatch(word)
            and not self._speller.knows(word)
            and at not in passage.fixed
            and not self._is_name(words, at)
        ]

    def _is_name(self, words: list[str], at: int) -> bool:
        """It follows a title, is a family such as "the Pereras", or stands by a rare name."""
        word = words[at]
        *_, before = "", *(w.lower() for w in words[max(at - 2, 0) : at] if w != ".")
        if before in _TITLES:
            return True
        if not word[0].isupper():
            return False
        if before == "the" and word.endswith("s") and self._speller.knows(word[:-1]):
            return True
        beside = (*words[max(at - 1, 1) : at], *words[at + 1 : at + 2])
        return any(w.istitle() and self._speller.rarity(w) > _RARE for w in beside)

    def candidates(
        self, passage: Passage, unknown: list[int], prediction: Prediction, paragraph: Paragraph
    ) -> Iterator[EditCandidate]:
        if not unknown:
            return
        words = passage.words
        found = self._speller.candidates(words, unknown)
        doubts = 1 - prediction.actions[:, EditTag.KEEP]
        origins = self._origins.likelihoods([words[at] for at in unknown]).argmax(axis=1)
        for at, origin in zip(unknown, origins, strict=True):
            if not (own := found.get(at)):
                continue
            typed, spellings = words[at], [spelling.lower() for spelling in own.spellings]
            distances = np.array([OSA.distance(typed.lower(), s) for s in spellings])
            fits = self._fits(prediction.embeddings[at], spellings)
            meant = np.array([self._is_meant_form(typed.lower(), s) for s in spellings])
            distances[meant] = 1
            # The nearest spelling that fits should win, and not the commonest word.
            scores = own.scores + _TAGGER_WEIGHT * fits - _EXTRA_EDIT_COST * distances
            scores += _MEANT_FORM * meant
            best, *others = np.argsort(-scores, kind="stable").tolist()
            features: Features = {
                "": 1,
                "noisy channel": float(np.clip(own.scores[best], -4, 8)),
                "lead": min(scores[best] - scores[others[0]], 3) if others else 3,
                "tagger": max(logit(float(doubts[at])), _LEAST_DOUBT),
                "fit": float(fits[best]),
                "distance": int(distances[best]),
                "not the nearest": bool(distances[best] > distances.min()),
                "well known": own.listed,
                "local word": origin in (SINHALA, NAME) and not own.listed,
                "first capital": typed[0].isupper() and not at,
                "capital": typed[0].isupper() and at > 0,
                "short": len(typed) <= 4 and not own.listed,
                "prose": paragraph.is_prose,
                "well known: noisy channel": own.listed * min(float(own.scores[best]) - 4, 0),
                "meant form": 2 * bool(meant[best]),
                "length": min(len(typed), 10) / 2 - 3,
                "three letters": len(typed) <= 3 and not own.listed,
                "errors elsewhere": log(0.3 + float(doubts.sum() - doubts[at])),
            }
            near = [index for index in others[:3] if scores[index] > scores[best] - _WORTH_OFFERING]
            new, *alternatives = (cased_like(typed, own.spellings[i]) for i in (best, *near))
            kind, reason = explain_spelling(typed, new, self._tagger.forms)
            change = Change(at, at + 1, tuple(new.split()), kind, reason, tuple(alternatives))
            # In chat, three letters are as likely to be slang. Capitals hide which words are names.
            plain = len(typed) > 5 and distances[best] == 1
            long = len(typed) > 3 or (paragraph.is_prose and typed.islower())
            if own.listed or (plain if passage.in_capitals else long):
                yield EditCandidate(
                    change, {f"spelling {name}".strip(): value for name, value in features.items()}
                )

    def _is_meant_form(self, typed: str, spelling: str) -> bool:
        """Whether the writer added the ending with no change to the word: "lorrys", "shiped"."""
        forms = self._tagger.forms
        bases = (rows[spelling][0] for rows in (forms.nouns, forms.verbs) if spelling in rows)
        endings = [ending for ending in ("s", "ed", "ing") if spelling.endswith(ending)]
        return any(typed == base + end for base in bases for end in endings if base != spelling)

    def _fits(self, embedding: np.ndarray, spellings: list[str]) -> np.ndarray:
        """The tagger only learnt to predict common words, so it may not rule out a rare one."""
        subwords = self._tagger.subwords.of
        rare = [
            " " not in s and (self._speller.rarity(s) > _RARE or len(subwords(s)) > 2)
            for s in spellings
        ]
        floors = np.where(rare, _LEAST_FIT_OF_RARE, _LEAST_FIT)
        fits: np.ndarray = np.log10(self._tagger.word_probabilities(embedding, spellings) + floors)
        return fits
