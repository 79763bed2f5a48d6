"""Shrinks the pretrained vocabulary to the subwords that the training text needs."""

import json
from collections import Counter

import numpy as np
from tokenizers import Tokenizer

from nivaradi.models.tagger.subwords import Subwords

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
) -> Subwords:
    """Keep the `size` commonest subwords, with the smaller ones that they are merged from."""
    spec = json.loads(tokenizer.to_str())
    model = spec["model"]
    parents = {left + right: (left, right) for left, right in model["merges"]}
    kept = {subword for subword in model["vocab"] if len(subword) == 1}
    kept |= {token["content"] for token in spec["added_tokens"]}

    def keep(subword: str) -> None:
        if subword not in kept:
            kept.add(subword)
            for parent in parents.get(subword, ()):
                keep(parent)

    for subword, _ in _subword_counts(tokenizer, words).most_common():
        if len(kept) >= size:
            break
        keep(subword)
    order = sorted(kept, key=model["vocab"].get)
    vectors = vectors[[model["vocab"][subword] for subword in order]]
    model["vocab"] = {subword: index for index, subword in enumerate(order)}
    model["merges"] = [pair for pair in model["merges"] if {*pair, "".join(pair)} <= kept]
    # Without added tokens, "<s>" in a user's text is only text.
    spec |= {"added_tokens": [], "post_processor": None}
    scales = np.maximum(
        vectors.std(axis=1, keepdims=True) / _STEPS_PER_DEVIATION,
        np.abs(vectors).max(axis=1, keepdims=True) / 127,
    )
    levels = np.rint(vectors / scales).astype(np.int8)
    return Subwords(Tokenizer.from_str(json.dumps(spec)), levels, scales, positions[:_POSITIONS])


def _subword_counts(tokenizer: Tokenizer, words: Counter[str]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for word, count in words.items():
        for spelling in (
            {f" {word}", f" {word.lower()}"} if word[0].isalnum() else {word, f" {word}"}
        ):
            for subword in tokenizer.encode(spelling, add_special_tokens=False).tokens:
                counts[subword] += count
    return counts
