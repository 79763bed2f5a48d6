"""Packs examples into rows of one length, so that no arithmetic is spent on padding."""

from collections.abc import Iterator, Mapping

import numpy as np

from nivaradi.models.tagger.labels import INSERTIONS
from nivaradi.models.tagger.pieces import Pieces
from nivaradi.models.tagger.training.example import Example

ROW_LENGTH = 80
IGNORED = -1
# Guessing a word takes a product with the whole word list, so it is done only where one is due.
_GUESSES_PER_ROW = 5
_INSERTION_IDS = {word.lower(): index for index, word in enumerate(INSERTIONS)}
_INSERTION_IDS["an"] = _INSERTION_IDS["a"]

Arrays = dict[str, np.ndarray]


def pack(
    examples: Iterator[Example], pieces: Pieces, word_ids: Mapping[str, int], rows: int
) -> Iterator[tuple[Arrays, Arrays]]:
    """Yield the network's inputs and labels. An example longer than a row is left out."""
    encoded = ((e, *pieces.encode([item.word for item in e[:-1]])) for e in examples)
    fitting = (entry for entry in encoded if len(entry[1]) <= ROW_LENGTH)
    waiting: list[tuple[Example, list[int], list[int]]] = []
    while True:
        ids, positions, sentence = np.zeros((3, rows * ROW_LENGTH), np.int32)
        action, insertion = np.full((2, rows * ROW_LENGTH), IGNORED, np.int32)
        guesses: list[tuple[int, int]] = []
        for row in range(rows):
            while len(waiting) < 40:
                waiting.append(next(fitting))
            at, end = row * ROW_LENGTH, (row + 1) * ROW_LENGTH
            while (choice := _next_fit([len(e[1]) for e in waiting], end - at)) is not None:
                example, own, starts = waiting.pop(choice)
                span = slice(at, at + len(own))
                ids[span], positions[span], sentence[span] = own, range(len(own)), at + 1
                for item, start in zip(example, starts, strict=True):
                    action[at + start] = item.action if item.word else IGNORED
                    insertion[at + start] = _INSERTION_IDS.get(item.insertion.lower(), IGNORED)
                    if item.target.lower() in word_ids:
                        guesses.append((at + start, word_ids[item.target.lower()]))
                at += len(own)
        slots = rows * _GUESSES_PER_ROW
        replaced, word = np.array((guesses + [(0, IGNORED)] * slots)[:slots], np.int32).T
        embedded = pieces.vectors(ids) + pieces.positions[positions]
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
