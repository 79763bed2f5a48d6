"""Language identification of sentences, by naive Bayes.

Each language is a mixture model over word origins, which allows for code-mixing.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nivaradi.models.folder import BUNDLED
from nivaradi.models.hashing import Floats, WordCache, start_offsets
from nivaradi.models.routing.acronyms import load_acronyms
from nivaradi.models.routing.homographs import is_only_sinhala, opens_as_sinhala
from nivaradi.models.routing.origins import (
    ENGLISH,
    FIRST_FOREIGN,
    KIND,
    NAME,
    SINHALA,
    WordOrigins,
    fold,
)

LANGUAGES = ("english", "singlish", "other")
_ENGLISH, _SINGLISH = range(2)
_Mask = NDArray[np.bool_]

# English leads by more than its share of chat: turning it into Sinhala is the worst mistake.
_PRIORS = {
    None: np.array([0.78, 0.18, 0.04]),
    "english": np.array([0.92, 0.06, 0.02]),
    "singlish": np.array([0.02, 0.97, 0.01]),
}
_NEIGHBOUR_WEIGHT = 0.9
_HOMOGRAPH_EVIDENCE = 1.2
"""In nats, the most that words of both languages say for Singlish. The prior outweighs it."""


class _Mixture(NamedTuple):
    """A way of writing: the shares of its words that are borrowed, its own, and names."""

    borrowed: int
    own: int
    shares: tuple[float, float, float]
    prior: float


# Three more origins, made from the stored ones. Other languages borrow English's nouns and verbs
# far more than its `the` and `is`. Among English words, it is the commonest Sinhala words (`eka`,
# `da`, `wela`) that show Sinhala grammar: a rarer one may be only a dish or a quotation.
_LOAN, _GRAMMAR, _QUOTED = -3, -2, -1
_COMMON, _RARE = 1e-3, 1e-4
_ODDS_OF_COMMON_SINHALA, _ODDS_OF_RARE_SINHALA = 500, 100_000
"""A word is plainly Sinhala if Singlish uses it this many times as often as English does."""
_ALL_ENGLISH = _Mixture(_QUOTED, ENGLISH, (0.01, 0.91, 0.08), 1.0)
_MOSTLY_SINHALA = _Mixture(_LOAN, SINHALA, (0.25, 0.70, 0.05), 0.85)
_MOSTLY_ENGLISH = _Mixture(ENGLISH, _GRAMMAR, (0.75, 0.20, 0.05), 0.15)
_FOREIGN_SHARES = (0.15, 0.80, 0.05)
_FIRST_MIXTURES = (0, 1, 3)
"""Where the styles of each of the languages begin."""
_CAPITALISED_NAMES = 0.4
# Any word at all may turn up as a name or a quotation, the more so when it has a capital.
_FLOOR, _CAPITALISED_FLOOR = 1e-6, 0.03


class Router:
    def __init__(self, origins: WordOrigins, acronyms: frozenset[str] = frozenset()) -> None:
        self.origins = origins
        self.acronyms = acronyms
        count = len(origins.unseen)
        foreign = range(FIRST_FOREIGN, count)
        styles = [_ALL_ENGLISH, _MOSTLY_SINHALA, _MOSTLY_ENGLISH]
        styles += [_Mixture(_LOAN, own, _FOREIGN_SHARES, 1 / len(foreign)) for own in foreign]
        self._mixture_priors = np.log([style.prior for style in styles])
        mixtures = _mixture_matrix(count + 3, styles)
        self._plain = mixtures + _FLOOR
        self._capitalised = mixtures * (1 - _CAPITALISED_NAMES)
        self._capitalised[:count] += _CAPITALISED_FLOOR
        self._capitalised[NAME] += _CAPITALISED_NAMES
        # Column 1, English with none of its own words, gains nothing by a capital.
        self._capitalised[:, 1] = self._plain[:, 1] * (1 - _CAPITALISED_NAMES)
        self._word_cache = WordCache(self._word_scores, mixtures.shape[1] + 2)

    @classmethod
    def load(cls, folder: Path | None = None) -> "Router":
        folder = folder or BUNDLED / KIND
        return cls(WordOrigins.load(folder), load_acronyms(folder))

    def route(
        self, messages: Sequence[Sequence[Sequence[str]]], expected: Sequence[str | None]
    ) -> list[str]:
        """The language of every sentence of every message, in one list.

        Each message has the language that its request implies, or None.
        """
        sentences = [sentence for message in messages for sentence in message]
        if not sentences:
            return []
        owners = np.arange(len(messages)).repeat([*map(len, messages)])
        priors = np.array([_PRIORS.get(language, _PRIORS[None]) for language in expected])[owners]
        evidence, has_sinhala_word, is_all_sinhala = self._evidence(sentences)
        # English quotes `amma` as it does a name, but a message of nothing else is not English.
        evidence[is_all_sinhala & (np.bincount(owners)[owners] == 1), _ENGLISH] = -np.inf
        floors = evidence[:, _SINGLISH] - _HOMOGRAPH_EVIDENCE
        for row in np.flatnonzero(~has_sinhala_word & (evidence[:, _ENGLISH] < floors)).tolist():
            if expected[owners[row]] != "singlish" and not opens_as_sinhala(sentences[row]):
                evidence[row, _ENGLISH] = floors[row]
        likelihoods = np.exp(evidence - evidence.max(axis=1, keepdims=True))
        if any(len(message) > 1 for message in messages):
            # Each word of the message's other sentences votes for its own sentence's language.
            votes = likelihoods * priors
            votes *= np.array([*map(len, sentences)])[:, None] / votes.sum(axis=1, keepdims=True)
            totals = np.zeros((len(messages), len(LANGUAGES)))
            np.add.at(totals, owners, votes)
            others = totals[owners] - votes
            others /= others.sum(axis=1, keepdims=True) + 1
            priors = priors * (1 - _NEIGHBOUR_WEIGHT) + others * _NEIGHBOUR_WEIGHT
        return [LANGUAGES[best] for best in (likelihoods * priors).argmax(axis=1).tolist()]

    def _evidence(self, sentences: Sequence[Sequence[str]]) -> tuple[Floats, _Mask, _Mask]:
        """Log-likelihoods [sentences, LANGUAGES], which sentences have a word that only Sinhala
        has, and in which every word is plainly Sinhala.
        """
        words = [word for sentence in sentences for word in _informative_case(sentence)]
        sums = np.add.reduceat(self._word_cache.rows(words), start_offsets([*map(len, sentences)]))
        # A sentence needs a word of its language's own: take away the chance that it has none.
        whole, borrowed = sums[:, :-2:2], sums[:, 1:-2:2]
        styles = (
            whole + np.log(np.maximum(-np.expm1(borrowed - whole), 1e-12)) + self._mixture_priors
        )
        evidence = np.logaddexp.reduceat(styles, _FIRST_MIXTURES, axis=1)
        return evidence, sums[:, -2] > 0, sums[:, -1] == 0

    def _word_scores(self, words: list[str]) -> Floats:
        """[words, columns + 2] Log-likelihoods, then: only Sinhala has it; not plainly Sinhala."""
        stored, scale = self.origins.look_up(words)
        english, sinhala = stored[:, ENGLISH], stored[:, SINHALA]
        loan = 1.7 * np.minimum(english, _COMMON / scale)
        grammar = 2 * sinhala * np.sqrt(np.minimum(sinhala * scale / _COMMON, 1))
        quoted = np.minimum(sinhala, _RARE / scale)
        likelihoods = np.column_stack([stored, loan, grammar, quoted])
        capitalised = np.array([word[0].isupper() for word in words])[:, None]
        mixed = np.where(capitalised, likelihoods @ self._capitalised, likelihoods @ self._plain)
        only_sinhala = map(is_only_sinhala, map(fold, words), english * scale, sinhala * scale)
        odds = np.where(sinhala * scale >= _RARE, _ODDS_OF_COMMON_SINHALA, _ODDS_OF_RARE_SINHALA)
        return np.column_stack([np.log(mixed), [*only_sinhala], sinhala < odds * english])


def _mixture_matrix(origins: int, styles: list[_Mixture]) -> Floats:
    """[origins, columns] Each style with, and then without, the words of its own."""
    columns = []
    for style in styles:
        borrowed, _, names = style.shares
        # A message of names alone counts as English, which leaves it as it is.
        without_own = (borrowed, 0, 0 if style is _ALL_ENGLISH else names)
        columns += [style, style._replace(shares=without_own)]
    mixtures = np.zeros((origins, len(columns)))
    for column, style in enumerate(columns):
        mixtures[[style.borrowed, style.own, NAME], column] = style.shares
    return mixtures


def _informative_case(words: Sequence[str]) -> Sequence[str]:
    """Keep a capital only where it hints at a name: not on the first word, nor on all of them."""
    if words[0].islower():
        return words
    if len(words) == 2 and all(map(str.istitle, words)):
        return words
    if any(map(str.islower, words)):
        return [words[0].lower(), *words[1:]]
    return [word.lower() for word in words]
