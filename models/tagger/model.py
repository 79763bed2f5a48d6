"""Serves a trained tagger with onnxruntime."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnxruntime

from nivaradi.models.folder import verify
from nivaradi.models.tagger.forms import Forms
from nivaradi.models.tagger.pieces import Pieces

KIND = "tagger"
FORMAT_VERSION = 1

# In pieces. The encoder was trained on sentences of up to 80.
_WINDOW = 76
_CONTEXT = 12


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

    def read(self, words: Sequence[str]) -> Reading:
        """One sentence at a time: int8 scales are chosen for each call, so sentences that shared
        a call would change each other's results. It also leaves nothing to pad.
        """
        parts = []
        for left, start, end, right in _windows([len(self.pieces.of(word)) for word in words]):
            inputs = self.pieces.inputs(words[left:right])
            inputs["starts"] = inputs["starts"][start - left : end - left]
            parts.append(self._session.run(None, inputs))
        return Reading(*(np.concatenate(output, axis=1)[0] for output in zip(*parts, strict=True)))

    def fit(self, guess: np.ndarray, words: Sequence[str]) -> np.ndarray:
        """How well each word suits the place of the guess, as natural-log odds."""
        fits: np.ndarray = np.stack([self.pieces.word_vector(word) for word in words]) @ guess
        fits -= fits.max()
        return fits


def open_session(graph: Path | bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # The engine has a process on each core.
    options.intra_op_num_threads = 1
    # The graph is fused as written, and the runtime's own fusion of norms is slower.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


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
