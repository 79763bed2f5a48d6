"""Serves a GECToR-style sequence tagger (Omelianchuk et al. 2020) with onnxruntime.

Where GECToR has one large set of tags, this has three heads: what to do with a word, what to insert
before it, and the embedding of the word that should replace it.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, chain, islice, pairwise
from pathlib import Path

import numpy as np
import onnxruntime

from nivaradi.models.folder import BUNDLED, verify
from nivaradi.models.tagger.forms import WordForms
from nivaradi.models.tagger.subwords import EncodedSentence, Subwords

KIND = "tagger"
FORMAT_VERSION = 2
CALIBRATION = "calibration.json"

# In subwords. The encoder was trained on sentences of up to 80.
_WINDOW = 76
_CONTEXT = 8
# With fewer, the time goes in fetching weights. With more, the activations outgrow the cache.
_SUBWORDS_A_CALL = 384
_BACKGROUND_WORDS = 1500


@dataclass(frozen=True, slots=True)
class Prediction:
    """The tagger's output for each word of a sentence."""

    actions: np.ndarray  # [words, edit tags] probabilities
    insertions: np.ndarray  # [words, insertions] probabilities, for the gap before the word
    embeddings: np.ndarray  # [words, width] near that of the word which belongs there


class Tagger:
    def __init__(self, folder: Path) -> None:
        # Format 1 has no calibration of its own, and was always served with the shipped one.
        old = verify(folder, KIND, FORMAT_VERSION).format_version == 1
        self.subwords = Subwords.read(folder)
        self.forms = WordForms.read(folder / ("forms.tsv" if old else "forms.tsv.xz"))
        self.replacements: dict[str, list[str]] = json.loads(
            (folder / "replacements.json").read_bytes()
        )
        self.calibration: dict[str, float] = json.loads(
            ((BUNDLED / KIND if old else folder) / CALIBRATION).read_bytes()
        )
        """The weights of a logistic regression that gives an edit's chance of being right."""
        self._session = open_session(folder / "encoder.onnx")
        self._vectors = lru_cache(maxsize=256)(self._stacked_vectors)
        common = self.subwords.common_words(_BACKGROUND_WORDS)
        self._background = self._stacked_vectors(common)
        self._background_rows = {word: row for row, word in enumerate(common)}

    def predict(self, sentences: Iterable[Sequence[str]]) -> Iterator[Prediction]:
        """Sentences share calls to the encoder, and each gets the result that it would alone."""
        cut = [[*self._in_windows(words)] for words in sentences]
        parts = chain.from_iterable(map(self._run, _calls(chain.from_iterable(cut))))
        for windows in cut:
            own = [*islice(parts, len(windows))]
            yield Prediction(*map(np.concatenate, zip(*own, strict=True)) if own[1:] else own[0])

    def cost(self, words: Sequence[str]) -> int:
        """How many subwords the encoder reads to predict on these words."""
        sizes = self._sizes(words)
        return sum(sum(sizes[left:right]) + 2 for left, _, _, right in _windows(sizes))

    def word_probabilities(self, embedding: np.ndarray, words: Sequence[str]) -> np.ndarray:
        """The chance that each of the words is the one that the embedding stands for.

        Common words compete with them, so the chances add up to little when none of them fits.
        """
        logits = self._vectors(tuple(words)) @ embedding
        others = self._background @ embedding
        others[[self._background_rows[w] for w in words if w in self._background_rows]] = -np.inf
        top = max(logits.max(), others.max())
        weights: np.ndarray = np.exp(logits - top)
        weights /= weights.sum() + np.exp(others - top).sum()
        return weights

    def _sizes(self, words: Sequence[str]) -> list[int]:
        return [len(self.subwords.of(word)) for word in words]

    def _in_windows(self, words: Sequence[str]) -> Iterator[EncodedSentence]:
        for left, start, end, right in _windows(self._sizes(words)):
            ids, starts = self.subwords.encode(words[left:right])
            yield EncodedSentence(ids, starts[start - left : end - left])

    def _run(self, windows: list[EncodedSentence]) -> Iterator[list[np.ndarray]]:
        outputs = self._session.run(None, self.subwords.inputs(windows))
        for start, end in pairwise(accumulate((len(w.starts) for w in windows), initial=0)):
            yield [output[0, start:end] for output in outputs]

    def _stacked_vectors(self, words: tuple[str, ...]) -> np.ndarray:
        return np.stack([*map(self.subwords.word_vector, words)])


def open_session(graph: Path | bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # The engine has a process on each core.
    options.intra_op_num_threads = 1
    # The graph is fused as written, and the runtime's own fusion of norms is slower.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    # No two calls have the same shape, so a plan of one's memory would never serve again.
    options.enable_mem_pattern = False
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def _calls(windows: Iterable[EncodedSentence]) -> Iterator[list[EncodedSentence]]:
    call: list[EncodedSentence] = []
    for window in windows:
        call.append(window)
        if sum(len(ids) for ids, _ in call) >= _SUBWORDS_A_CALL:
            yield call
            call = []
    if call:
        yield call


def _windows(sizes: list[int]) -> Iterator[tuple[int, int, int, int]]:
    """The words from `start` to `end` are tagged in the context of those from `left` to `right`."""

    def reach(at: int, step: int, room: int) -> int:
        while 0 <= at < len(sizes) and (room := room - sizes[at]) >= 0:
            at += step
        return at

    if 0 < sum(sizes) <= _WINDOW:
        yield 0, 0, len(sizes), len(sizes)
        return
    start = 0
    while start < len(sizes):
        left = reach(start - 1, -1, _CONTEXT) + 1
        right = reach(left, 1, _WINDOW)
        end = right if right == len(sizes) else reach(right - 1, -1, _CONTEXT) + 1
        yield left, start, end, right
        start = end
