"""Serves a trained tagger with onnxruntime."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, chain, islice, pairwise
from pathlib import Path

import numpy as np
import onnxruntime

from nivaradi.models.folder import verify
from nivaradi.models.tagger.forms import Forms
from nivaradi.models.tagger.pieces import Encoded, Pieces

KIND = "tagger"
FORMAT_VERSION = 1

# In pieces. The encoder was trained on sentences of up to 80.
_WINDOW = 76
_CONTEXT = 12
# With fewer, the time goes in fetching weights. With more, the features outgrow the cache.
_PIECES_A_CALL = 384


@dataclass(frozen=True, slots=True)
class Reading:
    """What the encoder makes of each word of a sentence."""

    actions: np.ndarray  # [words, actions] probabilities
    insertions: np.ndarray  # [words, insertions] probabilities, for the gap before the word
    guesses: np.ndarray  # [words, width] near the vector of the word that belongs there


class Tagger:
    def __init__(self, folder: Path) -> None:
        verify(folder, KIND, FORMAT_VERSION)
        self.pieces = Pieces.read(folder)
        self.forms = Forms.read(folder / "forms.tsv")
        self.replacements: dict[str, list[str]] = json.loads(
            (folder / "replacements.json").read_bytes()
        )
        self._session = open_session(folder / "encoder.onnx")
        self._vectors = lru_cache(maxsize=256)(self._stacked_vectors)

    def read(self, sentences: Iterable[Sequence[str]]) -> Iterator[Reading]:
        """Sentences share calls to the encoder, and each is read as it would be alone."""
        cut = [[*self._in_windows(words)] for words in sentences]
        parts = chain.from_iterable(map(self._run, _calls(chain.from_iterable(cut))))
        for windows in cut:
            yield Reading(*map(np.concatenate, zip(*islice(parts, len(windows)), strict=True)))

    def _in_windows(self, words: Sequence[str]) -> Iterator[Encoded]:
        for left, start, end, right in _windows([len(self.pieces.of(word)) for word in words]):
            ids, starts = self.pieces.encode(words[left:right])
            yield Encoded(ids, starts[start - left : end - left])

    def _run(self, windows: list[Encoded]) -> Iterator[list[np.ndarray]]:
        outputs = self._session.run(None, self.pieces.inputs(windows))
        for start, end in pairwise(accumulate((len(w.starts) for w in windows), initial=0)):
            yield [output[0, start:end] for output in outputs]

    def fit(self, guess: np.ndarray, words: Sequence[str]) -> np.ndarray:
        """How well each word suits the place of the guess, as natural-log odds."""
        fits: np.ndarray = self._vectors(tuple(words)) @ guess
        fits -= fits.max()
        return fits

    def _stacked_vectors(self, words: tuple[str, ...]) -> np.ndarray:
        return np.stack([*map(self.pieces.word_vector, words)])


def open_session(graph: Path | bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # The engine has a process on each core.
    options.intra_op_num_threads = 1
    # The graph is fused as written, and the runtime's own fusion of norms is slower.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    # No two calls have the same shape, so a plan of one's memory would never serve again.
    options.enable_mem_pattern = False
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def _calls(windows: Iterable[Encoded]) -> Iterator[list[Encoded]]:
    call: list[Encoded] = []
    for window in windows:
        call.append(window)
        if sum(len(ids) for ids, _ in call) >= _PIECES_A_CALL:
            yield call
            call = []
    if call:
        yield call


def _windows(sizes: list[int]) -> Iterator[tuple[int, int, int, int]]:
    """The words from `start` to `end` are judged amid those from `left` to `right`."""

    def reach(at: int, step: int, room: int) -> int:
        while 0 <= at < len(sizes) and (room := room - sizes[at]) >= 0:
            at += step
        return at

    start = 0
    while start < len(sizes):
        left = reach(start - 1, -1, _CONTEXT) + 1
        right = reach(left, 1, _WINDOW)
        end = right if right == len(sizes) else reach(right - 1, -1, _CONTEXT) + 1
        yield left, start, end, right
        start = end
