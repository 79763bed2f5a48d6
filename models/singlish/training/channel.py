"""Learns the noisy channel, P(letters | syllable), from word pairs by Viterbi EM."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from nivaradi.models.singlish.lexicon import EDGE, SCALE, Lexicon, to_costs
from nivaradi.models.singlish.script import HAL, JOINER, is_sinhala, syllables
from nivaradi.models.singlish.search import FIRST, LAST, MAX_CHUNK, MIDDLE, Channel, chunk_key

# Where learning starts: the usual letters for each consonant, and for each vowel.
_CONSONANTS = {
    "කඛ": "k kh c q x", "ගඝ": "g gh", "ඟ": "g ng zg", "ඞං": "n ng x qq", "චඡ": "ch c",
    "ජඣඦ": "j jh", "ඤඥ": "gn kn ny n", "ටඨ": "t", "තථ": "th t", "ඩඪ": "d", "දධ": "d dh",
    "ඬඳ": "d nd ndh zd zdh", "නණ": "n", "පඵ": "p ph", "බභ": "b bh", "ඹ": "b mb zb", "ම": "m",
    "ය": "y ", "ර": "r", "ලළ": "l", "ව": "w v", "ශෂ": "sh s", "ස": "s z c", "හඃ": "h", "ෆ": "f ph",
}  # fmt: skip
_VOWELS = {
    "අ": "a ", "ආා": "a aa ", "ඇඈැෑ": "a e ae aee ", "ඉි": "i ", "ඊී": "i ee ii", "උු": "u ",
    "ඌූ": "u oo uu", "එෙ": "e ", "ඒේ": "e ee ea ", "ඔො": "o ", "ඕෝ": "o oo", "ඓෛ": "ai",
    "ඖෞ": "au ou", "ඍෘෲ": "u uu i", HAL: "",
}  # fmt: skip
_CHUNK = re.compile("([^aeiou]*)(.*)")
_SYLLABLE = re.compile("(.*?)(ියි|[අ-ඖ\u0dca-\u0df3]?)")

_SMOOTHING = 8
"""The weight, in counts, of a syllable's consonant and vowel against its own counts."""
_UNSEEN = 2e-5
_LEAST_SHARE = 0.0007
"""A syllable is an option for a chunk if it accounts for this much of the chunk."""
_MOST_OPTIONS = 40


@cache
def _halves(syllable: str) -> tuple[str, str]:
    consonant, vowel = _SYLLABLE.fullmatch(syllable.removesuffix(JOINER)).groups()  # type: ignore[union-attr]
    if vowel in ("ෘ", "ෲ", "ඍ"):
        consonant += "ර"
    return consonant, vowel or (HAL if consonant in "ංඃ" else "අ")


@cache
def _letters(chunk: str) -> tuple[str, str]:
    return _CHUNK.fullmatch(chunk).groups()  # type: ignore[union-attr,return-value]


@cache
def _usual(half: str) -> list[str]:
    """The letters that first come to mind for a consonant, a cluster or a vowel."""
    if half == "ියි":
        return ["i", "ii", "iyi", "iy"]
    if len(half) > 1:
        firsts, lasts = _usual(half[0]), _usual(half[-1])
        return [*lasts, *(a + b for a in firsts for b in lasts if a)]
    sounds = (_CONSONANTS | _VOWELS).items()
    return next((typed.split(" ") for key, typed in sounds if half and half in key), [""])


class SyllableChannel:
    """P(chunk | syllable, place), which falls back on its consonant and vowel apart."""

    def __init__(self, counts: Mapping[tuple[str, int, str], float]) -> None:
        self.counts = counts
        self._own: defaultdict[object, Any] = defaultdict(Counter)
        for (syllable, place, chunk), count in counts.items():
            (consonant, vowel), (head, tail) = _halves(syllable), _letters(chunk)
            self._own[syllable, place][chunk] += count
            self._own["consonant", consonant][head] += count
            self._own["vowel", vowel, place, bool(consonant)][tail] += count
        self._totals: dict[object, float] = {
            key: sum(own.values()) for key, own in self._own.items()
        }
        self.probability = cache(self._probability)

    def _smoothed(self, key: object, letters: str, fallback: float) -> float:
        own: float = self._own[key][letters]
        return (own + _SMOOTHING * fallback) / (self._totals.get(key, 0) + _SMOOTHING)

    def _half(self, key: object, half: str, letters: str) -> float:
        usual = _usual(half)
        return self._smoothed(key, letters, usual.count(letters) / len(usual)) + _UNSEEN

    def _probability(self, syllable: str, place: int, chunk: str) -> float:
        (consonant, vowel), (head, tail) = _halves(syllable), _letters(chunk)
        apart = self._half(("consonant", consonant), consonant, head)
        apart *= self._half(("vowel", vowel, place, bool(consonant)), vowel, tail)
        return self._smoothed((syllable, place), chunk, apart)

    def chunks(self, syllable: str, place: int) -> set[str]:
        """The chunks worth considering for a syllable."""
        consonant, vowel = _halves(syllable)
        heads = self._own["consonant", consonant].most_common(10)
        tails = self._own["vowel", vowel, place, bool(consonant)].most_common(12)
        return {*self._own[syllable, place]} | {
            head + tail
            for head in (*dict(heads), *_usual(consonant))
            for tail in (*dict(tails), *_usual(vowel))
            if 0 < len(head + tail) <= MAX_CHUNK
        }

    def align(self, typed: str, word: str) -> list[tuple[str, int, str]]:
        """The likeliest chunk for each syllable, unless the pair is too unlike to learn from."""
        return self._viterbi(typed, word)[1]

    def likelihood(self, typed: str, text: str) -> float:
        """P(typed | text), or 0 if they are too unlike."""
        return self._viterbi(typed, text.replace(" ", ""))[0] if is_sinhala(text) else 0

    def _viterbi(self, typed: str, word: str) -> tuple[float, list[tuple[str, int, str]]]:
        spelt = syllables(word)
        paths: dict[int, tuple[float, list[tuple[str, int, str]]]] = {0: (1.0, [])}
        for index, syllable in enumerate(spelt):
            place = LAST if index == len(spelt) - 1 else MIDDLE if index else FIRST
            before, paths = paths, {}
            for start, (so_far, path) in before.items():
                for end in range(start + 1, min(start + MAX_CHUNK, len(typed)) + 1):
                    likelihood = self.probability(syllable, place, chunk := typed[start:end])
                    fits = likelihood > _UNSEEN / 100 and (place == LAST) == (end == len(typed))
                    if fits and so_far * likelihood > paths.get(end, (0,))[0]:
                        paths[end] = (so_far * likelihood, [*path, (syllable, place, chunk)])
        likelihood, path = paths.get(len(typed), (0, []))
        return (likelihood, path) if likelihood > 1e-4 * 0.15 ** len(spelt) else (0, [])


def learn_channel(
    pairs: Mapping[tuple[str, str], float], start: SyllableChannel | None = None
) -> SyllableChannel:
    """One round of alignment on weighted (typed, word) pairs."""
    typing = start or SyllableChannel({})
    counts: defaultdict[tuple[str, int, str], float] = defaultdict(float)
    for (typed, word), weight in pairs.items():
        for step in typing.align(typed, word):
            counts[step] += weight
    return SyllableChannel(counts)


class Channels(NamedTuple):
    chat: SyllableChannel
    keyboard: SyllableChannel
    formal: SyllableChannel


def build_channel(channels: Channels, lexicon: Lexicon) -> Channel:
    """The search's table: for each chunk, the syllables that account for most of it."""
    chat, keyboard, formal = channels.chat, channels.keyboard, _in_style(channels.formal, 0.1, 0.3)
    terse = _terse(formal)
    # In the order of STYLES.
    styles = [
        _in_style(chat, 0.2, 0.2),
        _in_style(chat, 0.2, 3),
        _in_style(chat, 6),
        keyboard,
        formal,
        terse,
    ]
    mixture = [(chat, 0.68), (keyboard, 0.1), (terse, 0.22)]
    inventory: list[str] = lexicon.inventory.tolist()
    mass = 10 ** (lexicon.prefix_cost[1:] / -SCALE)
    # Rare words are the ones that need the search, so they count for more than their share.
    frequency = np.bincount(lexicon.keys[1:] % len(inventory), mass**0.5, len(inventory))
    options = defaultdict(list)
    for index, syllable in enumerate(inventory[1:], 1):
        for place in (FIRST, MIDDLE) if syllable.endswith(JOINER) else (FIRST, MIDDLE, LAST):
            for chunk in set[str]().union(*(own.chunks(syllable, place) for own, _ in mixture)):
                step = syllable, place, chunk
                anyone = sum(share * own.probability(*step) for own, share in mixture)
                if anyone > 3 * _UNSEEN:
                    key = chunk_key(chunk, place)
                    options[key].append((anyone * frequency[index], index, anyone, step))

    keys, starts, kept = sorted(options), [1], []
    for key in keys:
        floor = _LEAST_SHARE * sum(option[0] for option in sorted(options[key]))
        kept += [option for option in sorted(options[key])[-_MOST_OPTIONS:] if option[0] >= floor]
        starts.append(1 + len(kept))
    likelihoods = [[1.0] * (1 + len(styles))] + [
        [anyone, *(style.probability(*step) for style in styles)] for _, _, anyone, step in kept
    ]
    indices = np.array([EDGE, *(option[1] for option in kept)], np.uint16)
    return Channel(np.array(keys), np.array(starts), indices, to_costs(np.array(likelihoods)))


def _in_style(typing: SyllableChannel, dropped: float, a_for_e: float = 1) -> SyllableChannel:
    """A typist who is so many times as apt to drop a vowel, and to write `a` for ඇ or එ."""
    counts = dict(typing.counts)
    for step in counts:
        vowel, letters = _halves(step[0])[1], _letters(step[2])[1]
        if vowel != HAL and not letters:
            counts[step] *= dropped
        elif vowel in "ඇඈැෑඑඒෙේ" and letters.startswith("a"):
            counts[step] *= a_for_e
    return SyllableChannel(counts)


def _terse(typing: SyllableChannel) -> SyllableChannel:
    """A typist who drops two vowels in five, of whom comments have too few to learn from."""
    counts: defaultdict[tuple[str, int, str], float] = defaultdict(float)
    for (syllable, place, chunk), count in typing.counts.items():
        counts[syllable, place, chunk] += 0.6 * count
        counts[syllable, place, _letters(chunk)[0] or chunk] += 0.4 * count
    return SyllableChannel(counts)
