"""Reads the public data and the model-written text that the moderation recipe trains on."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from random import Random
from typing import TypeVar
from zlib import crc32

from nivaradi.bot.files import read_lines, read_records
from ops.recipes.inputs import WRITTEN_CHAT
from ops.recipes.moderation_data.augmentation import chat_spelling

T = TypeVar("T")

_RECIPES = Path(__file__).parents[1]
_ALTERNATIVES = re.compile(r"\{([^|}]*)\|[^}]*\}")


def rows(path: Path, *columns: str) -> Iterator[list[str]]:
    return (row.cells for row in read_records(path, columns))


def column(path: Path, name: str = "text") -> list[str]:
    return [text for (text,) in rows(path, name)]


def lines(path: Path, count: int | None = None) -> list[str]:
    return list(islice(read_lines(path), count))


def shuffled(items: Sequence[T]) -> list[T]:
    return Random(0).sample(items, len(items))


def everyday_chat() -> list[tuple[str, str]]:
    """Model-written chat in Sinhala script, with English words as typed, and its translation."""
    pairs = rows(WRITTEN_CHAT, "sinhala", "english")
    return [(_ALTERNATIVES.sub(r"\1", sinhala), english) for sinhala, english in pairs]


def unlabelled(data: Path) -> tuple[Iterator[str], Iterator[str], Iterator[str]]:
    """Sinhala, English, and sentences in both, for pretraining."""
    folder = data / "moderation"
    sinhala = chain(
        lines(data / "sinhala/romanized/comments.txt.xz"),
        lines(data / "sinhala/romanized/mixed-script.txt.xz"),
        lines(data / "sinhala/text/comments.txt.xz"),
        column(folder / "sold-train.tsv.xz"),
        column(folder / "sinhala-extra.tsv.xz"),
        column(folder / "sinhala-tweets.tsv.xz"),
    )
    english = chain(
        column(folder / "english-train.tsv.xz"),
        column(folder / "spam-train.tsv"),
        column(folder / "smishing.tsv.xz"),
        lines(data / "english/text/everyday.txt.xz", 250_000),
        lines(data / "english/text/news.txt.xz", 50_000),
    )
    return sinhala, english, map(" ".join, everyday_chat())


def students(data: Path, held_out: bool) -> list[str]:
    """Ordinary messages. A third are never trained on, so that false alarms can be counted."""
    messages = column(data / "sinhala/everyday/students-train.tsv.xz", "romanized")
    return [text for text in messages if (crc32(text.encode()) % 100 < 33) == held_out]


def written(name: str) -> list[tuple[str, str]]:
    """The label and the text of each row of a model-written file beside this one."""
    found = rows(Path(__file__).with_name(f"{name}.tsv"), "label", "text")
    return [(label, text.replace("\\n", "\n")) for label, text in found]


def ordinary_chat(data: Path) -> list[str]:
    """Text in which abuse and scams are too rare to matter, in all three scripts."""
    random = Random(0)
    chat = shuffled(everyday_chat())[:9000]
    return [
        *students(data, held_out=False),
        *lines(data / "english/text/everyday.txt.xz", 8000),
        *(english for _, english in chat[:3000]),
        *(sinhala for sinhala, _ in chat[3000:6000]),
        *(chat_spelling(sinhala, random) for sinhala, _ in chat[6000:]),
    ]


def clean_text(data: Path) -> list[str]:
    """More of such text, with names and rare words, in which to mine false alarms."""
    random = Random(0)
    sinhala = [
        *(sinhala for sinhala, _ in everyday_chat()),
        *lines(data / "sinhala/text/news.txt.xz", 10_000),
    ]
    return [
        *sinhala,
        *(chat_spelling(text, random) for text in sinhala),
        *column(_RECIPES / "english_data/learner-written.tsv.xz", "source"),
        *lines(data / "english/text/everyday.txt.xz", 40_000)[8000:],
        *lines(data / "english/text/wikipedia.txt.xz", 25_000),
    ]
