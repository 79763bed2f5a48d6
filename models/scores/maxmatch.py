"""MaxMatch (Dahlmeier and Ng 2012): an output is cut into the edits that best match the gold."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from nivaradi.models.scores.m2 import Annotated, Annotation

# One edit may span this many unchanged words.
_UNCHANGED = 2
_BETA = 0.5

_Node = tuple[int, int]  # words of the source and of the output that lie behind
_Lattice = dict[_Node, set[tuple[_Node, bool]]]  # next nodes, and whether the step changes nothing


class Counts(NamedTuple):
    correct: int
    proposed: int
    gold: int


def total(counts: Iterable[Sequence[int]]) -> Counts:
    return Counts(*map(sum, zip((0, 0, 0), *counts, strict=True)))


def precision(counts: Sequence[float]) -> float:
    return 100 * counts[0] / counts[1] if counts[1] else 100.0


def recall(counts: Sequence[float]) -> float:
    return 100 * counts[0] / counts[2] if counts[2] else 100.0


def f_score(counts: Sequence[float]) -> float:
    """F0.5 of summed counts, out of 100."""
    correct, proposed, gold = counts
    weight = _BETA**2 * gold + proposed
    return 100 * (1 + _BETA**2) * correct / weight if weight else 100.0


def corpus_counts(sentences: Sequence[Annotated], outputs: Sequence[Sequence[str]]) -> list[Counts]:
    return best_annotators(map(sentence_counts, sentences, outputs))


def best_annotators(choices: Iterable[list[Counts]]) -> list[Counts]:
    """For each sentence in turn, the annotator who gives the best score so far."""
    chosen = []
    so_far = Counts(0, 0, 0)

    def rank(counts: Counts) -> tuple[float, int, float]:
        summed = total([so_far, counts])
        return f_score(summed), summed.correct, -summed.proposed - _BETA**2 * summed.gold

    for by_annotator in choices:
        chosen.append(max(by_annotator, key=rank))
        so_far = total([so_far, chosen[-1]])
    return chosen


def sentence_counts(sentence: Annotated, output: Sequence[str]) -> list[Counts]:
    """The counts against each annotator."""
    source = [word for word in sentence.source if word]
    if source == list(output):
        return [Counts(0, 0, len(gold)) for gold in sentence.annotations]
    lattice = _alignments(sentence.source, output)
    return [Counts(*_match(lattice, output, gold), len(gold)) for gold in sentence.annotations]


def _alignments(source: Sequence[str], output: Sequence[str]) -> _Lattice:
    """Every cheapest alignment, with a substitution costing one and also costing two."""
    lattice: _Lattice = defaultdict(set)
    for substitution in (1, 2):
        costs = [list(range(len(output) + 1))]
        for i, word in enumerate(source, 1):
            above, row = costs[-1], [i]
            for j, other in enumerate(output):
                row.append(
                    min(above[j] + substitution * (word != other), above[j + 1] + 1, row[j] + 1)
                )
            costs.append(row)
        waiting = {(len(source), len(output))}
        while waiting:
            waiting.remove(node := max(waiting))
            i, j = node
            same = i > 0 and j > 0 and source[i - 1] == output[j - 1]
            for a, b, cost in (
                (i - 1, j - 1, substitution * (not same)),
                (i - 1, j, 1),
                (i, j - 1, 1),
            ):
                if a >= 0 and b >= 0 and costs[a][b] + cost == costs[i][j]:
                    lattice[a, b].add((node, not cost))
                    waiting.add((a, b))
    lattice[len(source), len(output)] = set()
    return dict(sorted(lattice.items()))


def _match(lattice: _Lattice, output: Sequence[str], gold: Sequence[Annotation]) -> tuple[int, int]:
    """The most gold edits on any path and, on the shortest such path, the fewest edits in all."""
    closed = _UNCHANGED + 1
    # For each node and count of unchanged words in the open edit: (-matches, steps, edits).
    best: dict[_Node, dict[int, tuple[int, int, int]]] = defaultdict(dict)
    best[0, 0][closed] = (0, 0, 0)

    def relax(node: _Node, state: int, cost: tuple[int, int, int]) -> None:
        best[node][state] = min(cost, best[node].get(state, cost))

    for node, steps in lattice.items():
        missed, length, edits = min(best[node].values())
        for end in _gold_ends(lattice, node, output, gold):
            relax(end, closed, (missed - 1, length, edits + 1))
        for after, same in steps:
            relax(after, closed if same else 0, (missed, length + 1, edits + (not same)))
            for state, (m, n, e) in best[node].items():
                if state + same < closed:
                    relax(after, state + same, (m, n + 1, e))
    missed, _, edits = min(best[max(lattice)].values())
    return min(-missed, len(gold)), edits


def _gold_ends(
    lattice: _Lattice, node: _Node, output: Sequence[str], gold: Sequence[Annotation]
) -> Iterator[_Node]:
    i, j = node
    for start, end, corrections in gold:
        for words in corrections if start == i else ():
            goal = (end, j + len(words))
            if tuple(output[j : goal[1]]) == words and _joins(lattice, node, goal):
                yield goal


def _joins(lattice: _Lattice, start: _Node, goal: _Node) -> bool:
    """Whether one edit, which changes something, can lead from `start` to `goal`."""
    front = {(start, 0, False)}
    while front:
        front = {
            (after, unchanged + same, changed or not same)
            for node, unchanged, changed in front
            for after, same in lattice[node]
            if after[0] <= goal[0] and after[1] <= goal[1] and unchanged + same <= _UNCHANGED
        }
        if any(node == goal and changed for node, _, changed in front):
            return True
    return False
