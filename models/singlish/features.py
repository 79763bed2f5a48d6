"""The rescorer's input: features of each candidate, of how its word was typed, and of its context.

Sparse features are hashed (Weinberger et al., 2009). Training and serving share this code.
"""

import re
from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import kenlm
import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist

from nivaradi.models.singlish.lattice import BestPath, Slot, window_scores
from nivaradi.models.singlish.script import fold_letters, keyboard_spelling
from nivaradi.models.singlish.styles import STYLES
from nivaradi.models.singlish.summary import ORIGINS, summarize, unpack
from nivaradi.models.singlish.symbols import STOPS

Ints = NDArray[np.intp]
Floats = NDArray[np.floating[Any]]

WORD, ENDING, LONG_ENDING, STEM, ORIGIN, KEY, KEY_ENDING, KEY_START, SHAPE = range(9)
"""Columns of a candidate's sparse features. Those from KEY on describe the typed word."""
OFFSETS = (0, -1, 1, -2, 2, -3, 3)
"""A slot's context is the slots at these offsets, then its sentence's first, last and stop."""
MAX_CANDIDATES = max(style.max_candidates for style in STYLES)

_SCORE, _UNIGRAM, _IS_LATIN, _IS_STOP, _HAS_CAPITAL = range(5)
_DENSE = 23
_ROW = np.dtype([("sparse", np.uint32, 9), ("dense", np.float32, _DENSE), ("variant", np.uint32)])
_MARGIN = 3.3
"""A candidate that is this far behind in context is not worth the network's time."""
_RARE = -5.2
"""Words with a lower log10 probability share one embedding, and are known by their affixes."""
_LETTERS = 16
_MULTIPLIERS = np.cumprod(np.full(_LETTERS, 0x9E3779B1, np.uint32), dtype=np.uint32)
_SALTS = np.arange(1, 10, dtype=np.uint32) * np.uint32(0x85EBCA6B)
_SHAPES = str.maketrans(
    dict.fromkeys("abcdefghijklmnopqrstuvwxyz", "x")
    | dict.fromkeys("ABCDEFGHIJKLMNOPQRSTUVWXYZ", "X")
    | dict.fromkeys("0123456789", "9")
)
_RUNS = re.compile(r"(?<=xxx)x+|(?<=XXX)X+|(?<=9)9+")
_CASUAL = [
    ("aee", "e"), ("ae", "e"), ("aa", "a"), ("ee", "e"), ("ii", "i"), ("oo", "o"), ("uu", "u"),
    ("dh", "d"), ("th", "t"), ("ayi", "ai"),
]  # fmt: skip
_NO_VOWELS = str.maketrans("", "", "aeiou")
_UNRELIABLE = str.maketrans("mfcqz", "npkks", "hwy")


class RescorerInput(NamedTuple):
    """T slots in all, of which D are doubtful. Those have C candidates between them."""

    slot_sparse: NDArray[np.uint32]  # [T + 1, 9] of the first pass's choice; the last row pads
    contexts: Ints  # [D, 10] slots, by OFFSETS
    text_dense: Floats  # [D, features] of the whole text
    owners: Ints  # [C] the doubtful slot of each candidate
    ranks: Ints  # [C] its index in that slot
    sparse: NDArray[np.uint32]  # [C, 9]
    dense: Floats  # [C, features]
    first_pass: Floats  # [C] log10 score in context, less the slot's best
    variants: NDArray[np.uint32]  # [C] equal for variant spellings of a word, and for all English


class EncodedPaths(NamedTuple):
    inputs: RescorerInput
    choices: Ints  # [T] the first pass's
    starts: Ints  # [T] each slot's first row in `context_free`
    context_free: Floats  # [all candidates, features]
    is_word: NDArray[np.bool_]  # [T] whether there was anything to convert


def encode(paths: Sequence[BestPath], language: kenlm.Model) -> EncodedPaths:
    slots = [*chain.from_iterable(path.slots for path in paths)]
    if fresh := {id(slot): slot for slot in slots if not slot.encoded}:
        _encode_slots([*fresh.values()])
    rows = np.frombuffer(b"".join([slot.encoded for slot in slots]), _ROW)
    sparse, dense = rows["sparse"], rows["dense"]
    sizes = np.array([len(slot.candidates) for slot in slots])
    is_word = np.array([slot.key != "" for slot in slots])
    choices = np.array([*chain.from_iterable(path.choices for path in paths)])
    starts, slot_of = sizes.cumsum() - sizes, np.repeat(np.arange(len(slots)), sizes)
    chosen = starts + choices

    # Rows of the words with several candidates, and then of those that are still close in context.
    kept = np.flatnonzero((is_word & (sizes > 1))[slot_of])
    window = np.array(window_scores(language, paths)).reshape(-1, 3)
    scores = np.column_stack([window.sum(1) + dense[kept, _SCORE] - dense[kept, _UNIGRAM], window])
    scores = np.column_stack([scores, dense[kept, _SCORE]])
    behind = scores - _maximum_by(slot_of[kept], scores)
    close = behind[:, 0] > -_MARGIN
    close &= np.bincount(slot_of[kept], close, len(slots))[slot_of[kept]] > 1
    kept, window, behind = kept[close], window[close], behind[close]
    doubtful, owners = np.unique(slot_of[kept], return_inverse=True)

    lengths = np.array([len(path.slots) for path in paths])
    text_of = np.repeat(np.arange(len(paths)), lengths)
    in_context = [
        np.maximum(behind, -6) / 2,
        np.maximum(window, -8) / 3 + 1,
        (kept == chosen[slot_of[kept]])[:, None],
    ]
    context_free = dense * _SCALES
    inputs = RescorerInput(
        np.vstack([sparse[chosen], _SALTS]),
        _contexts(doubtful, text_of, dense[chosen, _IS_STOP] > 0),
        _text_features(paths, text_of, dense[chosen], is_word)[text_of[doubtful]],
        owners,
        kept - starts[slot_of[kept]],
        sparse[kept],
        np.hstack([context_free[kept], *in_context]),
        behind[:, 0],
        rows["variant"][kept],
    )
    return EncodedPaths(inputs, choices, starts, context_free, is_word)


def _maximum_by(groups: Ints, values: Floats) -> Floats:
    """For each row, the column maxima of its group. Groups are runs."""
    if not len(groups):
        return values
    is_first = np.concatenate([[True], groups[1:] != groups[:-1]])
    maxima: Floats = np.maximum.reduceat(values, np.flatnonzero(is_first))[is_first.cumsum() - 1]
    return maxima


def _contexts(doubtful: Ints, text_of: Ints, is_stop: NDArray[np.bool_]) -> Ints:
    padding = len(text_of)
    opens = np.concatenate([[True], is_stop[:-1] | (text_of[1:] != text_of[:-1])])
    firsts, sentence = np.flatnonzero(opens), opens.cumsum()[doubtful] - 1
    end = np.append(firsts[1:], padding)[sentence] - 1
    near = doubtful[:, None] + OFFSETS
    # Index -1 and those past the end all find the -1 that is appended.
    inside = np.append(text_of, [-1] * max(OFFSETS))[near] == text_of[doubtful, None]
    last, stop = end - is_stop[end], np.where(is_stop[end], end, padding)
    return np.column_stack([np.where(inside, near, padding), firsts[sentence], last, stop])


def _text_features(
    paths: Sequence[BestPath], text_of: Ints, chosen: Floats, is_word: NDArray[np.bool_]
) -> Floats:
    """How well each style fits each text, its length, and its shares of English and capitals."""
    styles = np.array([path.style_scores for path in paths])
    styles -= styles.max(1, keepdims=True)
    words, latin, capitals = (
        np.bincount(text_of, is_word * column, len(paths))
        for column in (1, chosen[:, _IS_LATIN], chosen[:, _HAS_CAPITAL])
    )
    shares = np.column_stack([latin, capitals]) / (words[:, None] + 1)
    return np.column_stack([np.tanh(styles / 3), styles == 0, shares, 2 / (words + 1)])


def _encode_slots(slots: Sequence[Slot]) -> None:
    """Work out the features that need no context, which each slot then keeps."""
    sizes = [len(slot.candidates) for slot in slots]
    slot_of = np.repeat(np.arange(len(slots)), sizes)
    candidates = [candidate for slot in slots for candidate in slot.candidates]
    # Sinhala script in the input is context, and can be of any length.
    texts = [candidate.text[:60] for candidate in candidates]
    typed = [slot.typed[:60] for slot in slots]
    keys = [slot.key for slot in slots]
    summary = unpack([c.summary or summarize(c.features) for c in candidates])
    origin, counts = summary[:, 0], summary[:, 2:]
    scores = np.array([candidate.scores for candidate in candidates])
    score = scores[np.arange(len(scores)), np.array([slot.style for slot in slots])[slot_of]]
    unigram = np.array([candidate.unigram for candidate in candidates])
    is_latin = np.array([text[:1].isascii() for text in texts])
    is_common = (unigram > _RARE) & (origin != ORIGINS.index("rare"))
    is_common &= (origin != ORIGINS.index("unknown")) & (origin != ORIGINS.index("foreign"))

    forward, backward = _prefix_hashes(texts), _prefix_hashes([text[::-1] for text in texts])
    key_forward, key_backward = _prefix_hashes(keys), _prefix_hashes([key[::-1] for key in keys])
    shapes = _RUNS.sub("", "\n".join(typed).translate(_SHAPES)).split("\n")
    shapes = [shape if key else "" for shape, key in zip(shapes, keys, strict=True)]
    rows = np.empty(len(candidates), _ROW)
    hashes = [
        forward[:, -1] * is_common,
        backward[:, 1],
        backward[:, 3],
        forward[:, 2],
        (2 * origin + is_latin).astype(np.uint32),
        key_forward[slot_of, -1] * (counts[:, 1] + counts[:, 3] > 8),
        key_backward[slot_of, 1],
        key_forward[slot_of, 1],
        _prefix_hashes(shapes)[slot_of, -1],
    ]
    mixed = (np.column_stack(hashes) + _SALTS) * _MULTIPLIERS[0]
    rows["sparse"] = (mixed ^ (mixed >> 15)) * _MULTIPLIERS[1]
    folded = fold_letters("\n".join(texts).replace(" ", "")).split("\n")
    rows["variant"] = _prefix_hashes(folded)[:, -1] * ~np.array([*map(str.isascii, texts)])
    rows["dense"] = np.column_stack(
        [
            score,
            unigram,
            is_latin,
            np.array([token in STOPS for token in typed])[slot_of],
            np.array(["X" in shape for shape in shapes])[slot_of],
            scores.mean(1) - score,
            scores[:, 0] - score,
            summary[:, 1:],
            counts[:, 0] - counts[:, 1],
            counts[:, 2] - counts[:, 3],
            np.array([*map(len, keys)])[slot_of],
            np.array(sizes)[slot_of],
            [" " in text for text in texts],
            is_common,
            origin == ORIGINS.index("unknown"),
            *_distances(keys, slot_of, texts),
        ]
    )
    data, end = rows.tobytes(), 0
    for slot, size in zip(slots, sizes, strict=True):
        start, end = end, end + size * _ROW.itemsize
        slot.encoded = data[start:end]


_SCALES = 1 / np.array(
    [6, 4, 1, 1, 1, 1, 1, 10, 10, 10, 15, 15, 6, 8, 8, 5, 1, 1, 1, 3, 2, 1, 1], np.float32
)
"""Brings each of the dense features above to about unit size."""


def _prefix_hashes(texts: Sequence[str]) -> NDArray[np.uint32]:
    """[texts, letters]: a hash of each text's first letter, first two letters and so on."""
    letters = np.array(texts, f"U{_LETTERS}").view(np.uint32).reshape(len(texts), _LETTERS)
    return np.cumsum(letters * _MULTIPLIERS, axis=1, dtype=np.uint32)


def _distances(keys: Sequence[str], slot_of: Ints, texts: Sequence[str]) -> list[NDArray[Any]]:
    """Edit distances between what was typed and each candidate, in ever rougher spellings."""
    careful = keyboard_spelling("\n".join([*keys, *texts])).replace(" ", "").replace("v", "w")
    casual = careful
    for long, short in _CASUAL:
        casual = casual.replace(long, short)
    consonants = casual.translate(_NO_VOWELS)
    distances = []
    for spelling in (careful, casual, consonants, consonants.translate(_UNRELIABLE)):
        words = np.array(spelling.split("\n"), object)
        distance = cpdist(words[slot_of], words[len(keys) :], scorer=Levenshtein.distance)
        distances.append(np.minimum(distance, 6))
    return distances
