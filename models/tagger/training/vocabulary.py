"""Shrinks the pretrained vocabulary to the pieces that the training text needs."""

import json
from collections import Counter

import numpy as np
from tokenizers import Tokenizer

from nivaradi.models.tagger.pieces import Pieces

# Steps of a quarter of a vector's spread need about four bits once compressed, and the noise
# is there from the first step of training.
_STEPS_PER_DEVIATION = 4
_POSITIONS = 128


def trimmed(
    tokenizer: Tokenizer,
    vectors: np.ndarray,
    positions: np.ndarray,
    words: Counter[str],
    size: int,
) -> Pieces:
    """Keep the `size` commonest pieces, with the smaller ones that they are merged from."""
    spec = json.loads(tokenizer.to_str())
    model = spec["model"]
    parents = {left + right: (left, right) for left, right in model["merges"]}
    kept = {piece for piece in model["vocab"] if len(piece) == 1}
    kept |= {token["content"] for token in spec["added_tokens"]}

    def keep(piece: str) -> None:
        if piece not in kept:
            kept.add(piece)
            for parent in parents.get(piece, ()):
                keep(parent)

    for piece, _ in _piece_counts(tokenizer, words).most_common():
        if len(kept) >= size:
            break
        keep(piece)
    order = sorted(kept, key=model["vocab"].get)
    vectors = vectors[[model["vocab"][piece] for piece in order]]
    model["vocab"] = {piece: index for index, piece in enumerate(order)}
    model["merges"] = [pair for pair in model["merges"] if {*pair, "".join(pair)} <= kept]
    # Without added tokens, "<s>" in a user's text is only text.
    spec |= {"added_tokens": [], "post_processor": None}
    scales = np.maximum(
        vectors.std(axis=1, keepdims=True) / _STEPS_PER_DEVIATION,
        np.abs(vectors).max(axis=1, keepdims=True) / 127,
    )
    levels = np.rint(vectors / scales).astype(np.int8)
    return Pieces(Tokenizer.from_str(json.dumps(spec)), levels, scales, positions[:_POSITIONS])


def _piece_counts(tokenizer: Tokenizer, words: Counter[str]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for word, count in words.items():
        for spelling in (
            {f" {word}", f" {word.lower()}"} if word[0].isalnum() else {word, f" {word}"}
        ):
            for piece in tokenizer.encode(spelling, add_special_tokens=False).tokens:
                counts[piece] += count
    return counts
