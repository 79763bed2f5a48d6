"""Noisy-channel beam search for the Sinhala words that typed letters could spell.

A word scores P(typed | word) P(word), with the substring channel of Brill and Moore (2000).
A whole batch of words is searched at once, in NumPy.

A hypothesis reads a few letters as one syllable at each step. It follows the lexicon while it
can. Outside the lexicon it pays a penalty, and goes on under a syllable bigram model.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nivaradi.models.singlish.lexicon import EDGE, NEVER, SCALE, Costs, Ints, Lexicon
from nivaradi.models.singlish.styles import NO_SHIFTS

MAX_CHUNK = 6
FIRST, MIDDLE, LAST = range(3)
"""Where a syllable stands in its word. The only syllable of a word is its last."""

_LEAVING_COST = 2 * SCALE
# Columns of a hypothesis. Its node is 0 once it has left the lexicon.
_WORD, _END, _NODE, _OPTION, _SPELLING, _PRIOR, _PARENT = range(7)
_FAR = 2**12


class BeamWidth(NamedTuple):
    """How many hypotheses go on from each letter, and how far behind the best they may be."""

    known: int
    unknown: int
    margin: float


class WordMatch(NamedTuple):
    text: str
    spelling: float  # log10 P(typed | text)
    prior: float | None  # log10 P(text), for a word of the lexicon
    formality: float  # log10 of how much likelier the word is in formal text
    shifts: Sequence[float] = NO_SHIFTS  # what each style adds to `spelling`


def chunk_key(chunk: str, place: int) -> int:
    return sum((ord(letter) & 31) << 5 * index for index, letter in enumerate(chunk)) * 4 + place


@dataclass
class Channel:
    """How syllables are typed: for each chunk of letters and its place, what it may stand for."""

    keys: Ints  # (chunks,) sorted `chunk_key`s
    starts: Ints  # (chunks + 1,) where each one's options start
    syllable: NDArray[np.uint16]  # (options,) the first is EDGE, which costs nothing
    cost: Costs  # (options, 1 + styles) of the chunk given the syllable: for anyone, then by style


def search(
    words: Sequence[str], lexicon: Lexicon, channel: Channel, beam: BeamWidth
) -> list[list[WordMatch]]:
    """The candidates for each word of the letters a to z, likeliest first."""
    if not words:
        return []
    lengths = np.array([len(word) for word in words])
    offsets = np.cumsum(lengths + 1) - lengths - 1
    options = _Options(words, channel)
    margin = int(beam.margin * SCALE)
    # The best cost so far at each place in each word, inside the lexicon and outside it.
    lowest = np.full(2 * (offsets[-1] + lengths[-1] + 1), _FAR)
    waiting = np.zeros((7, len(words)), np.int64)
    waiting[_WORD], waiting[_PARENT] = np.arange(len(words)), -1
    history, finished, steps = [], [], 0
    for position in range(lengths.max() + 1):
        due = waiting[_END] == position
        now, waiting = waiting[:, due], waiting[:, ~due]
        ends = lengths[now[_WORD]] == position
        if ends.any():
            finished.append(now[:, ends])
            now = now[:, ~ends]
        now = _prune(now, beam, outside=(now[_NODE] == 0) & (position > 0))
        history.append(now[[_OPTION, _PARENT]])

        parents, chosen = _ranges(*options.at(offsets[now[_WORD]] + position))
        syllable, node = options.syllable[chosen], now[_NODE]
        # The last node is a leaf, so nothing leads back into the lexicon from there.
        child = lexicon.children(np.where(node | (position == 0), node, -1)[parents], syllable)
        outside = child == 0
        leaving = now[_PRIOR] + _LEAVING_COST * ((node > 0) | (position == 0))
        pair = (channel.syllable[now[_OPTION]] * np.int64(len(lexicon.inventory)))[
            parents
        ] + syllable
        spelt_on = leaving[parents] + lexicon.pair_cost.take(pair)
        prior = np.where(outside, spelt_on, lexicon.prefix_cost[child])
        spelling = now[_SPELLING][parents] + options.cost[chosen]
        cost, place = prior + spelling, options.end[chosen] * 2 + outside
        np.minimum.at(lowest, place, cost)
        kept = np.flatnonzero(cost <= lowest[place] + np.where(outside, margin // 2, margin))
        word = now[_WORD][parents[kept]]
        end = (place[kept] >> 1) - offsets[word]
        grown = [word, end, child[kept], options.row[chosen[kept]], spelling[kept], prior[kept]]
        waiting = np.concatenate([waiting, np.array([*grown, parents[kept] + steps])], axis=1)
        steps += now.shape[1]

    found: list[dict[str, WordMatch]] = [{} for _ in words]
    if finished:
        _collect(np.hstack(finished), np.hstack(history), lexicon, channel, beam, found)
    return [list(candidates.values()) for candidates in found]


class _Options:
    """Every way to read a syllable, at every letter of the words laid end to end."""

    def __init__(self, words: Sequence[str], channel: Channel) -> None:
        text = " ".join(words) + " " * (MAX_CHUNK + 1)
        letters = np.frombuffer(text.encode(), np.uint8).astype(np.int64) & 31
        ahead = np.arange(len(letters) - MAX_CHUNK)[:, None] + np.arange(MAX_CHUNK)
        window, following = letters[ahead], letters[ahead + 1]  # (letters, chunk lengths)
        first = letters[ahead[:, :1] - 1] == 0
        place = np.where(following == 0, LAST, np.where(first, FIRST, MIDDLE))
        keys = np.cumsum(window << 5 * np.arange(MAX_CHUNK), axis=1) * 4 + place
        rows = np.minimum(channel.keys.searchsorted(keys), len(channel.keys) - 1)
        usable = (channel.keys[rows] == keys) & (window > 0) & ~_INSEPARABLE[window, following]
        counts = (channel.starts[rows + 1] - channel.starts[rows]) * usable
        chunks, chosen = _ranges(channel.starts[rows].ravel(), counts.ravel())
        self.syllable = channel.syllable[chosen].astype(np.int64)
        self.row, self.cost = chosen, channel.cost[chosen, 0]
        self.end = ahead.ravel()[chunks] + 1
        self._counts = counts.sum(axis=1)
        self._starts = np.cumsum(self._counts) - self._counts

    def at(self, letters: Ints) -> tuple[Ints, Ints]:
        return self._starts[letters], self._counts[letters]


_CONSONANT_AND_VOWEL = re.compile("[^aeiou][aeo]")
_INSEPARABLE = np.array(
    [
        [bool(_CONSONANT_AND_VOWEL.match(chr(96 + a) + chr(96 + b))) for b in range(32)]
        for a in range(32)
    ]
)
"""Pairs of letters that no syllable ends between. An i or u can be a syllable: `tmi`, `pu`."""


def _ranges(starts: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """Spell out the ranges: for each member, the range that it is from and its value."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) + (starts - np.cumsum(counts) + counts)[owners]


def _prune(hypotheses: Ints, beam: BeamWidth, outside: NDArray[np.bool_]) -> Ints:
    """Each word's best, in order, with one beam for the lexicon and another for outside it."""
    group = hypotheses[_WORD] * 2 + outside
    cost = hypotheses[_SPELLING] + hypotheses[_PRIOR]
    order = np.argsort(group * _FAR + cost, kind="stable")
    group, cost, outside = group[order], cost[order], outside[order]
    best = group.searchsorted(group)
    close = cost <= cost[best] + beam.margin * SCALE
    within = np.arange(len(order)) - best < np.where(outside, beam.unknown, beam.known)
    return hypotheses[:, order[close & within]]


def _collect(
    finished: Ints,
    history: Ints,
    lexicon: Lexicon,
    channel: Channel,
    beam: BeamWidth,
    found: list[dict[str, WordMatch]],
) -> None:
    word_cost = lexicon.word_cost[finished[_NODE]]
    ending = lexicon.pair_cost[channel.syllable[finished[_OPTION]], EDGE] + _LEAVING_COST * (
        finished[_NODE] > 0
    )
    finished[_PRIOR] = np.where(word_cost == NEVER, finished[_PRIOR] + ending, word_cost)
    finished[_NODE] *= word_cost != NEVER
    finished = _prune(finished, beam, outside=finished[_NODE] == 0)
    # An unknown word is worth a closer look only if no known word is far ahead of it.
    cost, lowest = finished[_SPELLING] + finished[_PRIOR], np.full(len(found), _FAR)
    np.minimum.at(lowest, finished[_WORD], cost)
    finished = finished[:, cost <= lowest[finished[_WORD]] + beam.margin * SCALE]

    texts = np.full(finished.shape[1], "", object)
    costs = np.zeros((len(texts), channel.cost.shape[1]), np.int64)
    live, (options, parents) = np.arange(len(texts)), finished[[_OPTION, _PARENT]]
    while len(live):
        texts[live] = lexicon.texts[channel.syllable[options]] + texts[live]
        costs[live] += channel.cost[options]
        live = live[parents >= 0]
        options, parents = history[:, parents[parents >= 0]]

    nodes = finished[_NODE]
    columns = (
        costs[:, 0] / -SCALE,
        np.where(nodes, finished[_PRIOR] / -SCALE, np.array(None)),
        lexicon.formality[nodes] / SCALE,
        (costs[:, :1] - costs[:, 1:]) / SCALE,
    )
    candidates = map(WordMatch, texts, *(column.tolist() for column in columns))
    for word, candidate in zip(finished[_WORD].tolist(), candidates, strict=True):
        found[word].setdefault(candidate.text, candidate)
