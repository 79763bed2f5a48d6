"""Sequence packing: examples fill rows of one length, so that no arithmetic is spent on padding."""

from collections.abc import Iterator, Mapping
from itertools import islice

import numpy as np

from nivaradi.models.tagger.labels import INSERTIONS
from nivaradi.models.tagger.subwords import Subwords
from nivaradi.models.tagger.training.example import Example

ROW_LENGTH = 80
IGNORED = -1
_LOOK_AHEAD = 40
# Predicting a word takes a product with the whole vocabulary, so only replaced words get one.
_REPLACEMENTS_PER_ROW = 7
_INSERTION_IDS = {word.lower(): index for index, word in enumerate(INSERTIONS)}
_INSERTION_IDS["an"] = _INSERTION_IDS["a"]

Arrays = dict[str, np.ndarray]


def pack(
    examples: Iterator[Example], subwords: Subwords, word_ids: Mapping[str, int], rows: int
) -> Iterator[tuple[Arrays, Arrays]]:
    """Yield the network's inputs and labels. An example longer than a row is left out."""
    encoded = ((e, *subwords.encode([item.word for item in e[:-1]])) for e in examples)
    fitting = (entry for entry in encoded if len(entry[1]) <= ROW_LENGTH)
    waiting: list[tuple[Example, list[int], list[int]]] = []
    while waiting := [*waiting, *islice(fitting, _LOOK_AHEAD - len(waiting))]:
        ids, positions, sentence = np.zeros((3, rows * ROW_LENGTH), np.int32)
        action, insertion = np.full((2, rows * ROW_LENGTH), IGNORED, np.int32)
        targets: list[tuple[int, int]] = []
        for row in range(rows):
            waiting += islice(fitting, _LOOK_AHEAD - len(waiting))
            at, end = row * ROW_LENGTH, (row + 1) * ROW_LENGTH
            while (choice := _next_fit([len(e[1]) for e in waiting], end - at)) is not None:
                example, own, starts = waiting.pop(choice)
                span = slice(at, at + len(own))
                ids[span], positions[span], sentence[span] = own, range(len(own)), at + 1
                for item, start in zip(example, starts, strict=True):
                    action[at + start] = item.action if item.word else IGNORED
                    insertion[at + start] = _INSERTION_IDS.get(item.insertion.lower(), IGNORED)
                    if item.target.lower() in word_ids:
                        targets.append((at + start, word_ids[item.target.lower()]))
                at += len(own)
        slots = rows * _REPLACEMENTS_PER_ROW
        replaced, word = np.array((targets + [(0, IGNORED)] * slots)[:slots], np.int32).T
        embedded = subwords.vectors(ids) + subwords.positions[positions]
        inputs = {"sentence": sentence, "replaced": replaced}
        labels = {"action": action, "insertion": insertion, "word": word}
        yield (
            _in_rows(inputs, rows) | {"embedded": embedded.reshape(rows, ROW_LENGTH, -1)},
            _in_rows(labels, rows),
        )


def _next_fit(lengths: list[int], room: int) -> int | None:
    """The oldest example opens a row; later ones are chosen to leave no unusable gap."""
    fits = [index for index, length in enumerate(lengths) if length <= room]
    if not fits or room == ROW_LENGTH:
        return fits[0] if fits else None
    if room in lengths:
        return lengths.index(room)
    return next((i for i in fits if room - lengths[i] >= 9), max(fits, key=lengths.__getitem__))


def _in_rows(arrays: Arrays, rows: int) -> Arrays:
    return {name: np.ascontiguousarray(value.reshape(rows, -1)) for name, value in arrays.items()}
