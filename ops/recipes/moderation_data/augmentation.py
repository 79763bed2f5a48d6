"""Data augmentation: the same text in the other script, in other spellings, and among others."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from random import Random

from nivaradi.bot.pipeline import Pipeline
from nivaradi.models.moderation.training.batches import LabelledText
from nivaradi.models.romanize import TypingStyle, romanize

_CONTACTS = ["https://example.com/a", "0700000000", "@someone", "@one @two @three"]
_ENDINGS = ["!", "!!", ".", " 🙏", " 👍", " 🔥", " ❤️", " 👇", " ✅"]


def chat_spelling(text: str, random: Random) -> str:
    return romanize(text, TypingStyle.sample(random), random)


def romanized(rows: Iterable[LabelledText], random: Random) -> list[LabelledText]:
    return [row._replace(text=chat_spelling(row.text, random)) for row in rows]


def respelt(rows: Sequence[LabelledText], random: Random) -> list[LabelledText]:
    """Four of each row: as it is, in Sinhala script, and as two other people would type that."""
    with closing(Pipeline()) as pipeline:
        results = pipeline.process_many((row.text for row in rows), "translate", keep_english=True)
    in_sinhala = [row._replace(text=result.text) for row, result in zip(rows, results, strict=True)]
    return [*rows, *in_sinhala, *romanized(in_sinhala * 2, random)]


def with_contacts(rows: Iterable[LabelledText], random: Random) -> list[LabelledText]:
    """Some rows gain a link, a number, mentions or an emoji, which alone say nothing of a label."""

    def extended(text: str) -> str:
        contact = random.choice(_CONTACTS)
        choices = [text, f"{text} {contact}", f"{contact} {text}", text + random.choice(_ENDINGS)]
        return random.choices(choices, [70, 15, 5, 10])[0]

    return [row._replace(text=extended(row.text)) for row in rows]


def padded(
    rows: Iterable[LabelledText], harmless: Sequence[str], random: Random
) -> list[LabelledText]:
    """Each row among a few harmless sentences, which do not change its label."""

    def among_others(text: str) -> str:
        parts = [text, *random.sample(harmless, random.choice([1, 1, 2, 2, 4]))]
        return random.choice([". ", ", ", " "]).join(random.sample(parts, len(parts)))

    return [row._replace(text=among_others(row.text)) for row in rows]


def reported(
    rows: Iterable[LabelledText], frames: Sequence[str], random: Random
) -> list[LabelledText]:
    """Each row as a quotation in someone's complaint about it, which is harmless.

    A frame has `QUOTE` where the row goes.
    """
    texts = (random.choice(frames).replace("QUOTE", row.text) for row in rows)
    return [LabelledText(text, (0.0,)) for text in texts]
