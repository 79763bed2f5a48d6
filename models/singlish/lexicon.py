"""The Sinhala vocabulary, as a trie of syllables in NumPy arrays, for searching in batches."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nivaradi.models.singlish.script import syllables

Ints = NDArray[np.int64]
Costs = NDArray[np.uint8]

SCALE = 20
"""A cost is -log10 of a probability, times this. Whole numbers make a batch repeat exactly."""
NEVER = 255
EDGE = 0
"""The syllable that stands before the start and after the end of a word."""


def to_costs(probabilities: ArrayLike) -> Costs:
    logs = np.log10(np.maximum(probabilities, 1e-99))
    return np.asarray(np.clip(np.rint(-SCALE * logs), 0, NEVER), np.uint8)


@dataclass
class Lexicon:
    """Node 0 is the root. Nodes are in order of their keys, which is breadth first."""

    inventory: NDArray[np.str_]  # (syllables,)
    keys: NDArray[np.uint32]  # (nodes,) parent * syllables + the syllable that leads here
    prefix_cost: Costs  # (nodes,) of all words that start this way
    word_cost: Costs  # (nodes,) of the word that ends here
    formality: NDArray[np.int8]  # (nodes,) how much less that word costs in formal text
    pair_cost: Costs  # (syllables, syllables) of one after another, among distinct words

    @classmethod
    def build(cls, probability: Mapping[str, float], formality: Mapping[str, float]) -> "Lexicon":
        spelt = [syllables(word) for word in probability]
        inventory = ["", *sorted({syllable for word in spelt for syllable in word})]
        ids, size = {syllable: index for index, syllable in enumerate(inventory)}, len(inventory)
        # All words end to end, each followed by EDGE.
        text = np.array([EDGE, *(ids[syllable] for word in spelt for syllable in (*word, ""))])
        places, mass = np.flatnonzero(text == EDGE)[:-1] + 1, np.array([*probability.values()])
        nodes = np.zeros(len(places), np.int64)
        keys, prefixes = [np.array([0])], [np.array([1.0])]
        words, word_nodes = np.arange(len(places)), np.zeros(len(places), np.int64)
        while len(places):
            level, inverse = np.unique(nodes * size + text[places], return_inverse=True)
            nodes, goes_on = inverse + sum(map(len, keys)), text[places + 1] != EDGE
            keys.append(level)
            prefixes.append(np.bincount(inverse, mass[words]))
            word_nodes[words] = nodes
            places, nodes, words = places[goes_on] + 1, nodes[goes_on], words[goes_on]
        count, formal = sum(map(len, keys)), [formality.get(word, 0) for word in probability]

        pairs = np.bincount(text[:-1] * size + text[1:], minlength=size**2).reshape(size, size)
        variety, overall = (pairs > 0).sum(1, keepdims=True), pairs.sum(0) / pairs.sum()
        smoothed = (pairs + variety * overall) / (pairs.sum(1, keepdims=True) + variety)
        return cls(
            np.array(inventory),
            np.concatenate(keys).astype(np.uint32),
            to_costs(np.concatenate(prefixes)),
            to_costs(np.bincount(word_nodes, mass, count)),
            np.rint(SCALE * np.bincount(word_nodes, formal, count)).astype(np.int8),
            to_costs(smoothed),
        )

    @cached_property
    def texts(self) -> NDArray[np.object_]:
        """The inventory as Python strings, which can be added together."""
        return self.inventory.astype(object)

    @cached_property
    def _branches(self) -> NDArray[np.uint64]:
        """A bit for each syllable that may lead on from a node, which spares most look-ups."""
        parents, last = np.divmod(self.keys[1:], len(self.inventory))
        firsts = np.flatnonzero(np.diff(parents, prepend=-1))
        branches = np.zeros(len(self.keys), np.uint64)
        bits = np.uint64(1) << (last & 63).astype(np.uint64)
        branches[parents[firsts]] = np.bitwise_or.reduceat(bits, firsts)
        return branches

    def children(self, nodes: Ints, following: Ints) -> Ints:
        """Where each syllable leads from each node, or 0."""
        bits = self._branches[nodes] >> (following & 63).view(np.uint64)
        likely = np.flatnonzero((bits & 1).astype(bool))
        wanted = (nodes[likely] * len(self.inventory) + following[likely]).astype(np.uint32)
        found = np.minimum(self.keys.searchsorted(wanted), len(self.keys) - 1)
        children = np.zeros(len(nodes), np.int64)
        children[likely] = found * (self.keys[found] == wanted)
        return children

    def words(self) -> tuple[dict[str, float], dict[str, float]]:
        """What `build` was given, to the nearest cost."""
        inventory, spelt = self.inventory.tolist(), [""]
        for key in self.keys[1:].tolist():
            spelt.append(spelt[key // len(inventory)] + inventory[key % len(inventory)])
        nodes = np.flatnonzero(self.word_cost != NEVER)
        words = [spelt[node] for node in nodes.tolist()]
        probabilities = (10 ** (self.word_cost[nodes] / -SCALE)).tolist()
        formalities = (self.formality[nodes] / SCALE).tolist()
        return dict(zip(words, probabilities, strict=True)), dict(
            zip(words, formalities, strict=True)
        )
