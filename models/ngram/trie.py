"""KenLM's quantized trie (binary format 5), written and read without KenLM's own tools.

It loads by mmap and takes about 24 bytes a word, 3 for each longest n-gram and 7 for the others.
"""

import struct
from collections.abc import Iterable
from io import BytesIO
from pathlib import Path

import numpy as np

from nivaradi.models.ngram.backoff import (
    BackoffModel,
    Floats,
    Ints,
    Level,
    vocabulary_of,
    word_hash,
)

_BITS = 8
_MAGIC = b"mmap lm http://kheafield.com/code format version 5\n"
_SANITY = struct.pack("<56s3f3IQ", _MAGIC, 0, 1, -0.5, 1, 2**32 - 1, 0, 1)
# Order, a multiplier for hash tables only, model type, whether words are spelt out, version.
_PARAMETERS = struct.Struct("<B3xfI?3xI")
_QUANTIZED_TRIE = 3
_QUANTIZER = struct.pack("<3B5x", 2, _BITS, _BITS)
_UNIGRAM = np.dtype([("probability", "<f4"), ("backoff", "<f4"), ("children", "<u8")])
# A back-off of minus zero tells KenLM that no n-gram starts with this one, so that it can
# shorten the state. The first two back-off codes are reserved for the two zeros.
_ZEROS = (-0.0, 0.0)


def write(model: BackoffModel, path: Path) -> None:
    counts = [len(level.keys) for level in model.levels]
    size, order = len(model.words), len(counts)
    tables, records = [], []
    for length, level in enumerate(model.levels, 1):
        fields = [level.keys % size]
        probability = np.log10(level.probability)
        if length < order:
            parents = model.levels[length].keys // size
            children = np.searchsorted(parents, np.arange(len(level.keys) + 1))
            extends = np.zeros(len(level.keys), bool)
            extends[model.find(model.ngrams(length + 1)[:, :-1])] = True
            backoff = np.where(extends, np.log10(level.backoff), _ZEROS[0])
        if length == 1:
            unigrams = np.zeros(size + 2, _UNIGRAM)
            unigrams["probability"][:size], unigrams["backoff"][:size] = probability, backoff
            unigrams["children"][: size + 1] = children
            records.append(unigrams.tobytes())
            continue
        centres, codes = _quantize(probability, 2**_BITS)
        tables.append(centres)
        if length < order:
            backoff_centres, backoff_codes = _quantize(backoff, 2**_BITS - len(_ZEROS))
            tables.append(np.concatenate([_ZEROS, backoff_centres]))
            fields += [np.where(extends, backoff_codes + len(_ZEROS), 0), codes, children]
        else:
            fields.append(codes)
        records.append(_pack(fields, _widths(counts, length)))

    with path.open("wb") as file:
        file.write(_SANITY + _PARAMETERS.pack(order, 1.5, _QUANTIZED_TRIE, False, 1))
        file.write(struct.pack(f"<{order}Q4x", *counts))
        file.write(np.array([size - 1, *map(word_hash, model.words[1:]), 0], "<u8").tobytes())
        file.write(_QUANTIZER + np.concatenate(tables).astype("<f4").tobytes())
        file.writelines(records)


def read(path: Path, words: Iterable[str]) -> BackoffModel:
    """Read back what `write` wrote. The file holds only hashes, so `words` must spell them out."""
    file = BytesIO(path.read_bytes()[len(_SANITY) :])
    order = _PARAMETERS.unpack(file.read(_PARAMETERS.size))[0]
    counts = list(struct.unpack(f"<{order}Q4x", file.read(8 * order + 4)))
    size = counts[0]
    unknown, *candidates = vocabulary_of(words)
    spelling = {word_hash(word): word for word in candidates}
    hashes = np.frombuffer(file.read(8 * (size + 1)), "<u8")[1:-1].tolist()
    file.read(len(_QUANTIZER))
    logs = np.frombuffer(file.read(4 * 2**_BITS * (2 * order - 3)), "<f4")
    tables = iter(10 ** logs.astype(float).reshape(-1, 2**_BITS))

    unigrams = np.frombuffer(file.read(_UNIGRAM.itemsize * (size + 2)), _UNIGRAM)
    weights = (10 ** unigrams[name][:size].astype(float) for name in ("probability", "backoff"))
    levels = [Level(np.arange(size), *weights)]
    children = unigrams["children"][: size + 1].astype(np.int64)
    for length in range(2, order + 1):
        parents = np.repeat(np.arange(len(children) - 1), np.diff(children))
        first, *fields = _unpack(file, len(parents) + 1, _widths(counts, length))
        if length < order:
            backoff_codes, codes, children = fields
            probability, backoff = next(tables)[codes[:-1]], next(tables)[backoff_codes[:-1]]
        else:
            probability, backoff = next(tables)[fields[0][:-1]], np.ones(len(parents))
        levels.append(Level(parents * size + first[:-1], probability, backoff))
    return BackoffModel([unknown, *(spelling[value] for value in hashes)], levels)


def _widths(counts: list[int], length: int) -> list[int]:
    """Bits in a record: the first word, [back-off,] probability [, where its children start]."""
    word = counts[0].bit_length()
    if length == len(counts):
        return [word, _BITS]
    return [word, _BITS, _BITS, counts[length].bit_length()]


def _quantize(values: Floats, bins: int) -> tuple[Floats, Ints]:
    centres = np.linspace(values.min(initial=0), values.max(initial=0), bins)
    return centres, np.searchsorted((centres[1:] + centres[:-1]) / 2, values)


def _pack(fields: list[Ints], widths: list[int]) -> bytes:
    # KenLM wants a record to spare, which ends the last range of children, and 8 bytes of slack.
    bits = np.zeros((len(fields[0]) + 1, sum(widths)), np.uint8)
    for field, end, width in zip(fields, np.cumsum(widths), widths, strict=True):
        octets = field.astype("<u4").view(np.uint8).reshape(-1, 4)
        bits[: len(field), end - width : end] = np.unpackbits(octets, 1, bitorder="little")[
            :, :width
        ]
    return np.packbits(bits, bitorder="little").tobytes() + bytes(8)


def _unpack(file: BytesIO, records: int, widths: list[int]) -> list[Ints]:
    total = records * sum(widths)
    octets = np.frombuffer(file.read((total + 7) // 8 + 8), np.uint8)
    bits = np.unpackbits(octets, count=total, bitorder="little").reshape(records, -1)
    fields = np.split(bits, np.cumsum(widths)[:-1], axis=1)
    return [field @ (1 << np.arange(field.shape[1])) for field in fields]
