"""The vectors of a corpus's frequent phrases, and their files."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]


@dataclass
class Embeddings:
    phrases: list[str]
    """Unigrams, bigrams, then trigrams, each with the commonest first."""
    vectors: Vectors

    @property
    def words(self) -> list[str]:
        return [phrase for phrase in self.phrases if " " not in phrase]

    @classmethod
    def load(cls, folder: Path) -> Self:
        phrases = json.loads((folder / "phrases.json").read_bytes())
        return cls(phrases, np.load(folder / "vectors.npy"))

    def save(self, folder: Path) -> None:
        (folder / "phrases.json").write_text(json.dumps(self.phrases), "utf-8")
        np.save(folder / "vectors.npy", self.vectors)
