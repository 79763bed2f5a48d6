"""Generates the candidates for one typed word: all that it could be, scored without context.

A candidate's score is a log-linear model (Och and Ney, 2002) over the noisy channel, the word's
prior and how the candidate was derived. Frequent words are looked up in a precomputed table.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache, reduce
from operator import add, ge, itemgetter

import kenlm
from msgspec import Struct

from nivaradi.models.singlish import typos
from nivaradi.models.singlish.lexicon import SCALE
from nivaradi.models.singlish.model import SinglishModel
from nivaradi.models.singlish.script import is_sinhala, is_well_formed, syllables
from nivaradi.models.singlish.search import BeamWidth, WordMatch, search
from nivaradi.models.singlish.styles import FORMAL, NO_SHIFTS, STYLES
from nivaradi.models.singlish.symbols import word_class

Features = tuple[tuple[str, float], ...]
"""Names of weights, each with the value that it multiplies."""
Slang = Callable[[str], Sequence[str]]
"""The English words that a chat spelling may stand for: `vry`, `4to`."""

TABLE_ZERO, TABLE_SCALE = 0x400, 10
"""The table writes each of a candidate's scores as one character."""

SOUND_SPELLINGS = {"4n": "phone", "4ne": "phone", "4tos": "photos", "1kk": "ekak"} | {
    f"1k{ending}": f"ek{ending}"
    for ending in ("a", "ak", "ata", "ath", "ada", "akda", "ai", "e", "en", "ta")
}
"""Words whose digit stands for a sound, as they are spelt out. Any other word keeps its digits."""

_MAX_CANDIDATES = 12
_SHORTEST_PHRASE = 11
"""A word of fewer letters is not tried as three or more words run together."""
_STRETCH = re.compile(r"([a-z])\1\1+")
_PIECE = re.compile(r"[a-z]+|\d+")
_X_FOR_KS = re.compile("x(?=[aeiou])")
_BY_REGISTER = itemgetter(*(style.is_formal for style in STYLES))


class Candidate(Struct, gc=False):
    text: str
    """Words parted by spaces. English ones are in Latin letters, spelt right where we can tell."""
    words: tuple[str, ...]
    """What the language model is shown."""
    unigram: float
    """Their log10 probability out of context."""
    scores: Sequence[float]
    """In each of the `STYLES`: the weighted features, plus `unigram`."""
    features: Features = ()
    summary: str = ""
    """In the table, this stands in for `features`. See `summary.py`."""


def key_of(word: str) -> str:
    """A typed word without its case, accents and stretching."""
    if not word.isascii():
        word = unicodedata.normalize("NFKD", word.replace("’", "'"))
        word = word.encode("ascii", "ignore").decode()
    return _STRETCH.sub(r"\1\1", word.lower().replace(" ", ""))


class CandidateGenerator:
    beam = BeamWidth(known=15, unknown=2, margin=3.4)
    margin = 3.2
    """In any one style, a word keeps the candidates that are within this of its best."""

    def __init__(self, model: SinglishModel, slang: Slang) -> None:
        self.model, self.slang = model, slang
        self._loans = model.glossary.loans
        self._weights = {
            name: (weight, weight + model.weights.get(FORMAL + name, 0))
            for name, weight in model.weights.items()
        }
        self._no_context, self._scratch = kenlm.State(), kenlm.State()
        model.language.NullContextWrite(self._no_context)
        self.look_up = lru_cache(maxsize=30_000)(self._look_up)
        self.lm_words = lru_cache(maxsize=30_000)(self._lm_words)

    def generate(self, keys: Iterable[str]) -> dict[str, Sequence[Candidate]]:
        """The candidates for each key, likeliest first. There is always one."""
        found = {key: self.look_up(key) for key in keys}
        unknown = [key for key, candidates in found.items() if not candidates]
        for key, whole in zip(unknown, self.as_one_word(unknown), strict=True):
            found[key] = self.prune([*whole, *self.in_parts(key), *self.as_typo(key)])
        return found

    def _look_up(self, key: str) -> Sequence[Candidate]:
        found = []
        for row in self.model.candidates.keys(key + "\t"):
            _, numbers, text = row.split("\t")
            scores = tuple(map(_score_of, numbers[: len(STYLES)]))
            found.append(Candidate(text, *self.lm_words(text), scores, (), numbers[len(STYLES) :]))
        # What is cached is in tuples, which the garbage collector soon stops visiting.
        return tuple(sorted(found, key=_highest, reverse=True))

    def is_known(self, key: str) -> bool:
        return key in self.model.candidates

    def as_one_word(self, keys: Sequence[str]) -> Iterator[list[Candidate]]:
        """For each key, the single words that it could spell, in either language."""
        plain = [key for key in keys if key.isalpha()]
        # Before a vowel, x is the ks of a borrowed word. Keyboards use it for ං.
        spelt = [_X_FOR_KS.sub("ks", key) for key in plain]
        found = search(spelt, self.model.lexicon, self.model.channel, self.beam)
        matches = dict(zip(plain, found, strict=True))
        for key in keys:
            sinhala = (m for m in matches.get(key, ()) if m.prior or is_well_formed(m.text))
            if key in self.model.glossary:
                sinhala = (m for m in sinhala if m.text not in self._loans)
            yield [*map(self.as_sinhala, sinhala), *self.as_english(key)]

    def as_sinhala(self, match: WordMatch) -> Candidate:
        text, spelling, prior, formality, shifts = match
        words, unigram = self.lm_words(text)
        if text in self._loans:
            # `laik` is ලයික්, which is English however it was typed.
            text = self._loans[text]
            features: Features = (("spelling", spelling), ("loan", 1))
        else:
            if prior is None:
                kind = "unknown"
                prior = self.model.sinhala_spelling.score(" ".join(syllables(text)))
            else:
                kind = "common" if words[0] == text else "rare"
            # The language model will supply the probability of the word, or else of its class.
            features = (
                ("spelling", spelling),
                (kind, 1),
                (f"{kind} prior", prior - unigram),
                ("formality", formality),
            )
        return Candidate(text, words, unigram, self.weigh(features, unigram, shifts), features)

    def as_english(self, key: str) -> Iterator[Candidate]:
        if key in self.model.english:
            is_plain = len(key) > 4 and key in self.model.glossary
            yield self._english(key, ("short English", len(key) < 3), ("plain English", is_plain))
            return
        prior = self.model.latin_spelling.score(" ".join(key))
        yield self._latin(key, "foreign", prior, ("foreign with digits", not key.isalpha()))
        for word in self.slang(key):
            if word in self.model.english:
                yield self._english(word, ("slang", 1))
        if key.isalpha() and (similar := self.model.glossary.resembling(key)):
            word, distance = similar
            yield self._english(word, ("sounds English", 1), ("distance", distance))

    def _english(self, word: str, *features: tuple[str, float]) -> Candidate:
        kind = "English" if word in self.model.language else "rare English"
        return self._latin(word, kind, self.model.english[word][0][0] / -SCALE, *features)

    def _latin(self, word: str, kind: str, prior: float, *more: tuple[str, float]) -> Candidate:
        words, unigram = self.lm_words(word)
        features = ((kind, 1), (f"{kind} prior", prior - unigram), ("Latin", 1), *more)
        return Candidate(word, words, unigram, self.weigh(features, unigram), features)

    def in_parts(self, key: str) -> Iterator[Candidate]:
        """Words run together, a word with an ending, or a word with digits."""
        if not key.isalpha():
            yield from self._around_digits(key)
            return
        is_known, english, found = self.is_known, self.model.english, False
        for cut in range(2, len(key)):
            head, tail = key[:cut], key[cut:]
            if is_known(tail) and (is_known(head) or (cut > 4 and head in english)):
                rights = [c for c in self.look_up(tail)[:2] if is_sinhala(c.text)]
                for left in self.look_up(head)[:2] or self.as_english(head):
                    how = "parted" if is_sinhala(left.text[-1]) else "suffixed"
                    for right in rights:
                        found = True
                        yield self.combine(left, right, (how, 1), ("short part", len(tail) < 3))
        if not found and len(key) >= _SHORTEST_PHRASE:
            yield from self._as_phrase(key)

    def _as_phrase(self, key: str) -> Iterator[Candidate]:
        """The likeliest segmentation into frequent words, by Viterbi search."""
        penalty = self._weights["parted"][0]
        best: dict[int, tuple[float, list[Candidate]]] = {0: (0, [])}
        for start in range(len(key)):
            for end in range(start + 3, min(start + 14, len(key)) + 1) if start in best else ():
                if self.is_known(key[start:end]):
                    word = self.look_up(key[start:end])[0]
                    score = best[start][0] + _highest(word) + penalty
                    if end not in best or score > best[end][0]:
                        best[end] = (score, [*best[start][1], word])
        if len(key) in best and len(parts := best[len(key)][1]) > 2:
            yield reduce(lambda left, right: self.combine(left, right, ("parted", 1)), parts)

    def _around_digits(self, key: str) -> Iterator[Candidate]:
        pieces = _PIECE.findall(key)
        if len(pieces) != 2 or not pieces[0].isdigit():
            return
        if key in SOUND_SPELLINGS:
            for candidate in self.look_up(SOUND_SPELLINGS[key])[:2]:
                yield self.adjust(candidate, ("digit for a sound", 1))
        digits, letters = pieces
        words, unigram = self.lm_words(digits)
        number = Candidate(digits, words, unigram, self.weigh((), unigram))
        for word in self.generate([letters])[letters][:4]:
            yield self.combine(number, word, ("beside a number", 1))

    def as_typo(self, key: str) -> Iterator[Candidate]:
        """The candidates of the frequent words at edit distance one."""
        for meant, typo in typos.neighbours(key, self.model.neighbours):
            yield from self.as_typo_of(meant, typo)

    def as_typo_of(self, meant: str, typo: str) -> Iterator[Candidate]:
        for candidate in self.look_up(meant)[:2]:
            language = "typo in Sinhala" if is_sinhala(candidate.text) else "typo in English"
            yield self.adjust(candidate, (typo, 1), (language, 1))

    def prune(self, candidates: Sequence[Candidate]) -> Sequence[Candidate]:
        """The distinct candidates that are among the likeliest in some style."""
        by_style = zip(*[candidate.scores for candidate in candidates], strict=True)
        floors = [max(scores) - self.margin for scores in by_style]
        kept: dict[str, Candidate] = {}
        for candidate in sorted(candidates, key=_highest, reverse=True):
            if candidate.text not in kept and any(map(ge, candidate.scores, floors)):
                kept[candidate.text] = candidate
        return tuple(kept.values())[:_MAX_CANDIDATES]

    def _lm_words(self, text: str) -> tuple[tuple[str, ...], float]:
        """The `words` and the `unigram` of a candidate with this text."""
        language, words, unigram = self.model.language, [], 0.0
        for word in text.split():
            word = self._loans.get(word, word)
            words.append(word if word in language else word_class(word))
            unigram += language.BaseScore(self._no_context, words[-1], self._scratch)
        return tuple(words), unigram

    def weigh(
        self, features: Features, start: float, shifts: Sequence[float] = NO_SHIFTS
    ) -> tuple[float, ...]:
        """The score in each style: `start`, that style's shift and the weighted features."""
        chat = formal = start
        for name, value in features:
            in_chat, in_formal = self._weights[name]
            chat += in_chat * value
            formal += in_formal * value
        return tuple(map(add, shifts, _BY_REGISTER((chat, formal))))

    def adjust(self, candidate: Candidate, *features: tuple[str, float]) -> Candidate:
        scores = self.weigh(features, 0, candidate.scores)
        all_features = candidate.features + features
        return Candidate(candidate.text, candidate.words, candidate.unigram, scores, all_features)

    def combine(self, left: Candidate, right: Candidate, *features: tuple[str, float]) -> Candidate:
        return Candidate(
            f"{left.text} {right.text}",
            left.words + right.words,
            left.unigram + right.unigram,
            self.weigh(features, 0, [*map(add, left.scores, right.scores)]),
            left.features + right.features + features,
        )


@cache
def _score_of(character: str) -> float:
    return (ord(character) - TABLE_ZERO) / TABLE_SCALE


def _highest(candidate: Candidate) -> float:
    return max(candidate.scores)
