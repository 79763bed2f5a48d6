"""Corrected sentences that ship with a tagger, so that fine-tuning can keep what it knew."""

import lzma
from collections.abc import Iterable
from pathlib import Path

from nivaradi.models.folder import BUNDLED
from nivaradi.models.tagger.model import KIND

REHEARSAL = "rehearsal.tsv.xz"
"""A sample of its training pairs, to mix into the user's."""
VALIDATION = "validation.tsv.xz"
"""Pairs that it never trained on, for early stopping and calibration."""
GENERAL = "general.tsv.xz"
"""Pairs that only the verdict reads, to show what was forgotten."""


def shipped_pairs(name: str) -> list[tuple[str, str]]:
    lines = lzma.decompress((BUNDLED / KIND / name).read_bytes()).decode().splitlines()
    rows = (line.split("\t") for line in lines[1:])
    return [(source, target or source) for source, target in rows]


def write_pairs(pairs: Iterable[tuple[str, str]], path: Path) -> None:
    rows = "".join(f"{source}\t{target * (target != source)}\n" for source, target in pairs)
    path.write_bytes(lzma.compress(f"source\ttarget\n{rows}".encode()))
