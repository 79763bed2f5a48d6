"""A class-based n-gram model (Brown et al. 1992) of order 9. KenLM's builds stop at order 6."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

from nivaradi.models.ngram import BEGIN, END, UNKNOWN
from nivaradi.models.ngram.backoff import BackoffModel

_ARRAYS = ("labels", "starts", "scores", "arrivals", "shorter", "backoffs")


class ClassLanguageModel:
    """An automaton whose states are contexts. A class is one byte, so `bytes.find` takes a step."""

    def __init__(self, folder: Path) -> None:
        self._classes: dict[str, int] = json.loads((folder / "classes.json").read_bytes())
        labels, *arrays = (np.load(folder / f"classes-{name}.npy", "r") for name in _ARRAYS)
        self._labels = labels.tobytes()
        self._starts, self._scores, self._arrivals, self._shorter, self._backoffs = (
            array.data for array in arrays
        )
        self.start = self.advance(0, self.encode([BEGIN]))[1]

    def encode(self, words: Iterable[str]) -> bytes:
        unknown = self._classes[UNKNOWN]
        return bytes(self._classes.get(word, unknown) for word in words)

    def advance(self, state: int, classes: bytes) -> tuple[float, int]:
        """The log10 probability of the classes after a state, and the state after them."""
        score, find, starts = 0.0, self._labels.find, self._starts
        for label in classes:
            while (step := find(label, starts[state], starts[state + 1])) < 0:
                score += self._backoffs[state]
                state = self._shorter[state]
            score += self._scores[step]
            state = self._arrivals[step]
        return score, state

    def score(self, words: Sequence[str]) -> float:
        return self.advance(self.start, self.encode([*words, END]))[0]


def write(model: BackoffModel, classes: Mapping[str, str], folder: Path) -> None:
    """Store a model over at most 256 classes, given each word's class."""
    size = len(model.words)
    # State 0 is the empty context. Each n-gram is a state, and the step into it from its context.
    firsts = np.cumsum([1, *(len(level.keys) for level in model.levels)])
    contexts, shorter, labels = [np.zeros(size, int)], [np.zeros(size + 1, int)], [np.arange(size)]
    for length, level in enumerate(model.levels[1:], 2):
        ngrams = model.ngrams(length)
        contexts.append(firsts[length - 2] + model.find(ngrams[:, :-1]))
        shorter.append(firsts[length - 2] + level.keys // size)
        labels.append(ngrams[:, -1])
    context, suffix = np.concatenate(contexts), np.concatenate(shorter)
    order = np.argsort(context, kind="stable")
    starts = np.searchsorted(context[order], np.arange(firsts[-1] + 1))
    # A step skips contexts that nothing extends, so that more hypotheses share a state.
    arrivals = order + 1
    while (dead_end := starts[arrivals] == starts[arrivals + 1]).any():
        arrivals[dead_end] = suffix[arrivals[dead_end]]
    probability = np.concatenate([level.probability for level in model.levels])
    backoff = np.concatenate([[1], *(level.backoff for level in model.levels)])
    arrays: tuple[np.ndarray, ...] = (
        np.concatenate(labels)[order].astype(np.uint8),
        starts.astype(np.int32),
        np.log10(probability[order]).astype(np.float32),
        arrivals.astype(np.int32),
        suffix.astype(np.int32),
        np.log10(backoff).astype(np.float32),
    )
    for name, array in zip(_ARRAYS, arrays, strict=True):
        np.save(folder / f"classes-{name}.npy", array)
    label_of = {name: label for label, name in enumerate(model.words)}
    labelled = {word: label_of[name] for word, name in classes.items() if name in label_of}
    markers = {marker: label_of[marker] for marker in (BEGIN, END, UNKNOWN)}
    (folder / "classes.json").write_text(json.dumps(labelled | markers), "utf-8")
