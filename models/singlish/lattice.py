"""The first pass: lays a text's candidates out as a lattice, and decodes it under a trigram."""

import re
from collections.abc import Sequence
from itertools import chain
from operator import add

import kenlm
from msgspec import Struct

from nivaradi.models.decoder import Arc, Decoder
from nivaradi.models.ngram import BEGIN, END
from nivaradi.models.singlish.candidates import Candidate, CandidateGenerator, key_of
from nivaradi.models.singlish.endings import TYPED_ENDINGS
from nivaradi.models.singlish.script import is_sinhala
from nivaradi.models.singlish.styles import NO_SHIFTS, STYLES
from nivaradi.models.singlish.symbols import ASIDE, FIXED, LATIN, MARKS, STOPS

_MAX_LETTERS = 40
"""Anything longer is no word, and is left as typed."""
_CODE = re.compile(r"[A-Za-z]{1,2}\d+[A-Za-z]?|\d+[A-Z]{1,2}")
"""`A4`, `s10` and `4K` name things."""
_CACHE_SIZE = 12_000
"""Words, at about 5 KB each."""
_ARC_MARGIN = 1.7
"""Candidates that are further behind are not decoded. The rescorer can still choose them."""
_NO_SLOTS = (None,) * len(STYLES)
_PRIORS = [style.prior for style in STYLES]
_BIASES = [style.bias for style in STYLES]


class _IndexedArc(Arc, gc=False):
    index: int = 0


class Slot(Struct, gc=False):
    """The candidates for `span` tokens in one style, likeliest first. Texts share slots."""

    typed: str
    key: str
    """Empty if there is nothing to convert."""
    style: int
    span: int
    candidates: Sequence[Candidate]
    arcs: tuple[Arc, ...]
    encoded: bytes = b""
    """The rescorer keeps the candidates' context-free features here."""


class WordLattice(Struct, gc=False):
    slots: list[Slot]
    """The slot that starts at each token."""
    joins: dict[int, Slot]
    """Where a token may also be read together with the next, its detached ending."""
    style: int
    style_scores: Sequence[float]


class BestPath(Struct, gc=False):
    """The slots that cover a text, each with the index of the candidate that was chosen."""

    slots: list[Slot]
    choices: list[int]
    style: int
    style_scores: Sequence[float]


class _Type(Struct, gc=False):
    """What is cached for each distinct token."""

    typed: str
    key: str
    candidates: Sequence[Candidate]
    style_scores: Sequence[float]
    slots: tuple[Slot | None, ...]  # for each style, once it is needed


class FirstPass:
    def __init__(self, generator: CandidateGenerator) -> None:
        self.generator = generator
        # Formal text has longer words and fewer vowels, so more of its paths stay close.
        self._decoders = {
            False: Decoder(generator.model.language, beam=3, margin=2.5),
            True: Decoder(generator.model.language, beam=6, margin=3.5),
        }
        self._cache: dict[str, _Type] = {}
        self._older: dict[str, _Type] = {}

    def lattices(self, texts: Sequence[Sequence[str]]) -> list[WordLattice]:
        """A text is a sequence of words in either script, and of `symbols`."""
        joins = [*map(_joins, texts)]
        cache = self._cached(set(chain(*texts, *map(dict.values, joins))))
        lattices = []
        for text, joined in zip(texts, joins, strict=True):
            types = [cache[token] for token in text]
            scores = [*map(sum, zip(_PRIORS, *[t.style_scores for t in types], strict=True))]
            style = scores.index(max(scores))
            slots = [t.slots[style] or self._slot(t, style) for t in types]
            pairs = {
                position: pair.slots[style] or self._slot(pair, style, span=2)
                for position, typed in joined.items()
                if (pair := cache[typed]).candidates
            }
            lattices.append(WordLattice(slots, pairs, style, scores))
        return lattices

    def decode(self, lattice: WordLattice) -> BestPath:
        arcs = [slot.arcs for slot in lattice.slots]
        for position, slot in lattice.joins.items():
            arcs[position] = arcs[position] + slot.arcs
        path: list[_IndexedArc] = self._decoders[STYLES[lattice.style].is_formal].best(arcs)  # type: ignore[assignment]
        slots = lattice.slots
        if len(path) < len(slots):
            slots, position = [], 0
            for arc in path:
                slot = lattice.slots[position]
                slots.append(slot if slot.span == arc.span else lattice.joins[position])
                position += arc.span
        return BestPath(slots, [arc.index for arc in path], lattice.style, lattice.style_scores)

    def _cached(self, tokens: set[str]) -> dict[str, _Type]:
        """The cache, with these tokens in it."""
        if len(self._cache) > _CACHE_SIZE:
            # Two generations: a token that comes up again is moved back to the newer.
            self._cache, self._older = {}, self._cache
        cache, older = self._cache, self._older
        missing = tokens.difference(cache)
        cache.update({token: older[token] for token in missing if token in older})
        missing = missing.difference(older)
        keys = {t: key_of(t) for t in missing if is_typed(t) and not _CODE.fullmatch(t)}
        found = self.generator.generate(set(keys.values()) - {""})
        for token in missing:
            key = keys.get(token, "")
            candidates = self._typed(token, found[key]) if key else self._fixed(token)
            best = map(max, zip(*[candidate.scores for candidate in candidates], strict=True))
            scores = tuple(map(add, best, _BIASES)) if key else NO_SHIFTS
            cache[token] = _Type(token, key, tuple(candidates), scores, _NO_SLOTS)
        return cache

    def _typed(self, token: str, candidates: Sequence[Candidate]) -> Sequence[Candidate]:
        if " " not in token:
            return candidates
        whole = (c for c in candidates if is_sinhala(c.text) and " " not in c.text)
        return [self.generator.adjust(candidate, ("ending joined", 1)) for candidate in whole]

    def _fixed(self, token: str) -> list[Candidate]:
        generator = self.generator
        if token in STOPS:
            # <s> is never predicted, so what the language model says of it is given back.
            restart = Candidate(token, (END, BEGIN), generator.lm_words(BEGIN)[1], NO_SHIFTS)
            # Some people put a full stop after every word.
            ignored = generator.adjust(Candidate(token, (), 0, NO_SHIFTS), ("stop ignored", 1))
            return [restart, ignored]
        if token.startswith(FIXED) and (key := key_of(token[1:])):
            in_table = (c for c in generator.look_up(key) if c.text == key)
            return [next(chain(in_table, generator.as_english(key)))]
        if token in MARKS or is_sinhala(token):
            words = () if token == ASIDE else generator.lm_words(token)[0]
            return [Candidate(token, words, 0, NO_SHIFTS)]
        return [] if " " in token else [Candidate(token, (LATIN,), 0, NO_SHIFTS)]

    def _slot(self, token: _Type, style: int, span: int = 1) -> Slot:
        candidates = token.candidates
        if len(candidates) > 1:
            candidates = sorted(candidates, key=lambda candidate: -candidate.scores[style])
            floor = candidates[0].scores[style] - self.generator.margin
            kept = candidates[: STYLES[style].max_candidates]
            candidates = [candidate for candidate in kept if candidate.scores[style] >= floor]
        slot = make_slot(token.typed, token.key, style, span, candidates)
        token.slots = (*token.slots[:style], slot, *token.slots[style + 1 :])
        return slot


def make_slot(typed: str, key: str, style: int, span: int, candidates: Sequence[Candidate]) -> Slot:
    floor = candidates[0].scores[style] - _ARC_MARGIN
    arcs: list[Arc] = [
        _IndexedArc(c.text, c.words, c.scores[style] - c.unigram, span=span, index=index)
        for index, c in enumerate(candidates)
        if c.scores[style] >= floor or not key
    ]
    return Slot(typed, key, style, span, tuple(candidates), tuple(arcs))


def window_scores(language: kenlm.Model, paths: Sequence[BestPath]) -> list[float]:
    """Three log10 probabilities for each candidate of each slot that has a choice to make.

    They are those of the candidate and of the next two words, with the rest of the path fixed.
    """
    advance, scores = language.BaseScore, list[float]()
    one, other = kenlm.State(), kenlm.State()
    for path in paths:
        chosen = [s.candidates[i].words for s, i in zip(path.slots, path.choices, strict=True)]
        words, end = [*chain(*chosen), END, END], 0
        state, spare = kenlm.State(), kenlm.State()
        language.BeginSentenceWrite(state)
        for slot, own in zip(path.slots, chosen, strict=True):
            end += len(own)
            if slot.key and len(slot.candidates) > 1:
                following, after_that = words[end], words[end + 1]
                for candidate in slot.candidates:
                    score = advance(state, candidate.words[0], one)
                    for word in candidate.words[1:]:
                        score += advance(one, word, other)
                        one, other = other, one
                    scores += score, advance(one, following, other), advance(other, after_that, one)
            for word in own:
                advance(state, word, spare)
                state, spare = spare, state
    return scores


def is_typed(token: str) -> bool:
    """Whether it is a word in Latin letters."""
    return len(token) <= _MAX_LETTERS and token[0].isalnum() and not is_sinhala(token)


def _joins(text: Sequence[str]) -> dict[int, str]:
    """Each word that is followed by what may be its ending, together with that ending."""
    return {
        index: f"{text[index]} {word}".lower()
        for index, word in enumerate(text[1:])
        if word in TYPED_ENDINGS and text[index].isascii() and text[index].isalpha()
    }
