"""The training sets of the abuse model."""

import re
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from random import Random

from nivaradi.models.moderation.training.batches import LabelledText, TrainingSet
from ops.recipes.moderation_data.augmentation import (
    chat_spelling,
    padded,
    reported,
    respelt,
    romanized,
    with_contacts,
)
from ops.recipes.moderation_data.patterns import expand
from ops.recipes.moderation_data.texts import ordinary_chat, rows, shuffled, written

# These sets call any rude word toxic. In a short line, a mild one must be aimed at someone.
PROFANITY_SETS = {"paradetox", "toxic-spans", "davidson", "jigsaw", "conda"}
AIMED = re.compile(
    r"\b(you|your|u|ur|he|she|they|people|guy|yourself)\b|fuck|shit|.{90}", re.IGNORECASE
)
HARMLESS = (0.0,)

Keep = Callable[[list[LabelledText]], list[LabelledText]]


def abuse_sets(data: Path, keep: Keep) -> list[TrainingSet]:
    """`keep` may hold some rows of a set out, before they are augmented."""
    random, folder = Random(0), data / "moderation"
    return [*_chat(data, keep, random), *_sinhala(folder, keep, random), *_english(folder, keep)]


def _chat(data: Path, keep: Keep, random: Random) -> list[TrainingSet]:
    ordinary = ordinary_chat(data)
    # The public sets have few short or harmless lines, and chat is made of little else.
    short = [" ".join(text.split()[:3]) for text in shuffled(ordinary)[:4000]]
    posts = [text for label, text in written("spam-train") if label != "scam"]
    lines = [LabelledText(text, (label == "abuse",)) for label, text in written("abuse-train")]
    lines = respelt(keep(lines), random)
    patterns = [LabelledText(text, (label,)) for text, label in expand("abuse-english", 70, random)]
    sinhala = [LabelledText(text, (label,)) for text, label in expand("abuse-sinhala", 45, random)]
    patterns += sinhala + romanized(sinhala, random)
    frames = [text for text, _ in expand("reports", 200, random)]
    frames += [chat_spelling(frame, random) for frame in frames * 2 if not frame.isascii()]
    quotable = [row for row in lines if row.targets != HARMLESS and len(row.text.split()) < 9]
    return [
        TrainingSet(reported(quotable, frames, random), share=0.3, word_dropout=0),
        TrainingSet(with_contacts(lines, random), share=1.5, word_dropout=0.08),
        TrainingSet(padded(patterns, ordinary, random), share=0.15, word_dropout=0),
        TrainingSet(padded(lines, ordinary, random), share=0.4, word_dropout=0.05),
        # Public sets teach abuse well enough, but hardly any of their innocent rows are tricky.
        TrainingSet([row for row in patterns if row.targets == HARMLESS], word_dropout=0),
        TrainingSet([row for row in patterns if row.targets != HARMLESS], 0.55, word_dropout=0),
        TrainingSet([LabelledText(text, HARMLESS) for text in ordinary + short], share=0.4),
        TrainingSet([LabelledText(text, HARMLESS) for text in posts], share=0.7),
    ]


def _sinhala(folder: Path, keep: Keep, random: Random) -> list[TrainingSet]:
    sold = {
        text: (label, marks)
        for text, label, marks in rows(folder / "sold-train.tsv.xz", "text", "label", "rationale")
    }
    in_sinhala = keep([_with_rationale(text, *cells) for text, cells in sold.items()])
    in_latin = [
        _with_rationale(chat_spelling(row.text, random), *sold[row.text]) for row in in_sinhala * 2
    ]
    extra = _by_source(folder / "sinhala-extra.tsv.xz")
    # These come from the same pages and labellers as most romanized rows.
    telecom = extra.pop("cmcs")
    sets = [
        TrainingSet(in_sinhala, share=0.9),
        TrainingSet(in_latin, share=0.25),
        TrainingSet(_labelled(folder / "sinhala-tweets.tsv.xz"), share=0.6, auxiliary=True),
        TrainingSet(keep(_labelled(folder / "romanized-train.tsv")), positive_weight=4),
        TrainingSet(telecom + romanized(telecom, random), share=0.4, positive_weight=2),
    ]
    for texts in extra.values():
        sets.append(TrainingSet(texts + romanized(texts, random), share=0.2, auxiliary=True))
    return sets


def _english(folder: Path, keep: Keep) -> list[TrainingSet]:
    random = Random(0)
    english = _by_source(folder / "english-train.tsv.xz")
    sets = [TrainingSet(keep(english.pop("tweeteval")), share=1.1, positive_weight=1.9)]
    spans = {
        text: [(int(start), int(end)) for start, end in re.findall(r"(\d+)-(\d+)", spans)]
        for text, spans in rows(folder / "toxic-spans.tsv.xz", "text", "spans")
        if random.random() < 0.3
    }
    for source, texts in english.items():
        if source in PROFANITY_SETS:
            texts = [
                row._replace(rationale=spans.get(row.text, ()))
                for row in texts
                if row.targets == HARMLESS or AIMED.search(row.text) or random.random() < 0.25
            ]
        share = 0.1 if source in ("davidson", "conda", "edos") else 0.25
        sets.append(TrainingSet(texts, share, auxiliary=True))
    return sets


def _labelled(path: Path) -> list[LabelledText]:
    return [LabelledText(text, (float(label),)) for text, label in rows(path, "text", "label")]


def _by_source(path: Path) -> dict[str, list[LabelledText]]:
    sources = defaultdict(list)
    for text, label, source in rows(path, "text", "label", "source"):
        sources[source].append(LabelledText(text, (float(label),)))
    return sources


def _with_rationale(text: str, label: str, marks: str) -> LabelledText:
    words = zip(re.finditer(r"\S+", text), marks.split(), strict=False)
    return LabelledText(text, (float(label),), [word.span() for word, mark in words if mark == "1"])
