"""The model-written English data, split into rows for training, for tuning and for reporting."""

from collections import defaultdict
from pathlib import Path
from typing import Literal, NamedTuple
from zlib import crc32

from nivaradi.bot.files import read_records

DATA = Path(__file__).parent / "english_data"
Split = Literal["train", "dev", "test"]

# By the remainder of a passage's number.
_HELD_OUT: dict[str, dict[int, Split]] = {
    "learner-written.tsv.xz": {0: "test", 1: "dev"},
    "learner-more.tsv.xz": {1: "dev"},
}


class Row(NamedTuple):
    source: str
    target: str
    genre: str


def passages(split: Split) -> list[list[Row]]:
    """A passage stays whole, since its sentences share a topic and a writer."""
    found = defaultdict(list)
    for name, held_out in _HELD_OUT.items():
        for record in read_records(DATA / name, [*Row._fields, "passage"]):
            source, target, genre, passage = record.cells
            if held_out.get(int(passage) % 9, "train") == split:
                found[name, passage].append(Row(source, target, genre))
    return [*found.values()]


def chat(split: Split) -> list[Row]:
    """Half of chat-dev.tsv is for training, and chat-test.tsv is for reporting."""
    name = "chat-test.tsv" if split == "test" else "chat-dev.tsv"
    cells = (record.cells for record in read_records(DATA / name, ["source", "target"]))
    rows = [Row(source, target or source, "chat") for source, target in cells]
    return [
        row for row in rows if split in ("test", ("train", "dev")[crc32(row.target.encode()) % 2])
    ]
