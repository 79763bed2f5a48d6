"""The training sets of the abuse model, and the outputs that each teaches.

One output cannot serve all of them: `holy shit, we passed` is offensive to TweetEval's labellers,
and harmless in a chat.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from math import nan
from pathlib import Path
from random import Random

from nivaradi.models.moderation.classifier import CHAT, COMMENTS, GATE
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
from ops.recipes.moderation_data.texts import lines, ordinary_chat, rows, shuffled, written

# These sets call any rude word toxic. In a short line, a mild one must be aimed at someone.
PROFANITY_SETS = {"paradetox", "toxic-spans", "davidson", "jigsaw", "conda"}
AIMED = re.compile(
    r"\b(you|your|u|ur|he|she|they|people|guy|yourself)\b|fuck|shit|.{90}", re.IGNORECASE
)
HARMLESS = (0.0,)

OTHER_ENGLISH, OTHER_SINHALA = 3, 4
"""Outputs for the auxiliary sets, which only shape the layers beneath, and are not shipped."""
OUTPUTS = 5
# The gate's targets are smoothed, which also keeps them from teaching any single word.
IS_CHAT, IS_COMMENT = 0.02, 0.98

Keep = Callable[[list[LabelledText]], list[LabelledText]]


def abuse_sets(data: Path, keep: Keep) -> list[TrainingSet]:
    """`keep` may hold some rows of a set out, before they are augmented."""
    random, folder = Random(0), data / "moderation"
    ordinary = ordinary_chat(data)
    # The public sets have few short or harmless lines, and chat is made of little else.
    short = [" ".join(text.split()[:3]) for text in shuffled(ordinary)[:4000]]
    # Tamil in Latin letters sounds like Sinhala insults to a model that has seen none.
    tamil = lines(data / "sinhala/other-languages/romanized-tamil.txt.xz", 1500)
    harmless = [LabelledText(text, HARMLESS) for text in ordinary + short + tamil]
    return [
        TrainingSet(teaching(harmless, CHAT, COMMENTS, gate=IS_CHAT), share=0.4),
        *_chat(ordinary, keep, random),
        *_sinhala(folder, keep, random),
        *_english(folder, keep),
    ]


def teaching(rows: Iterable[LabelledText], *outputs: int, gate: float = nan) -> list[LabelledText]:
    """Each row's first target becomes that of these outputs."""

    def targets(label: float) -> tuple[float, ...]:
        return tuple(
            gate if at == GATE else label if at in outputs else nan for at in range(OUTPUTS)
        )

    return [row._replace(targets=targets(row.targets[0])) for row in rows]


def _comments(rows: Iterable[LabelledText]) -> list[LabelledText]:
    # The chat expert learns from these too, or it would know no abuse that people really wrote.
    return teaching(rows, CHAT, COMMENTS, gate=IS_COMMENT)


def _chat(ordinary: list[str], keep: Keep, random: Random) -> list[TrainingSet]:
    posts = [text for label, text in written("spam-train") if label != "scam"]
    messages = [LabelledText(text, (label == "abuse",)) for label, text in written("abuse-train")]
    messages = respelt(keep(teaching(messages, CHAT, gate=IS_CHAT)), random)
    patterns = [LabelledText(text, (label,)) for text, label in expand("abuse-english", 70, random)]
    sinhala = [LabelledText(text, (label,)) for text, label in expand("abuse-sinhala", 45, random)]
    patterns += sinhala + romanized(sinhala, random)
    frames = [text for text, _ in expand("reports", 200, random)]
    frames += [chat_spelling(frame, random) for frame in frames * 2 if not frame.isascii()]
    quotable = [row for row in messages if row.targets[CHAT] and len(row.text.split()) < 9]
    sets = [
        TrainingSet(reported(quotable, frames, random), share=0.25, word_dropout=0),
        TrainingSet(with_contacts(messages, random), share=1.7, word_dropout=0.08),
        TrainingSet(padded(patterns, ordinary, random), share=0.15, word_dropout=0),
        TrainingSet(padded(messages, ordinary, random), share=0.5, word_dropout=0.05),
        TrainingSet(patterns, share=0.7, word_dropout=0),
        TrainingSet([LabelledText(text, HARMLESS) for text in posts], share=0.7),
    ]
    return [replace(each, texts=teaching(each.texts, CHAT, gate=IS_CHAT)) for each in sets]


def _sinhala(folder: Path, keep: Keep, random: Random) -> list[TrainingSet]:
    sold = {
        text: (label, marks)
        for text, label, marks in rows(folder / "sold-train.tsv.xz", "text", "label", "rationale")
    }
    in_sinhala = keep(_comments(_with_rationale(text, *cells) for text, cells in sold.items()))
    in_latin = [
        _with_rationale(chat_spelling(row.text, random), *sold[row.text]) for row in in_sinhala * 2
    ]
    extra = _by_source(folder / "sinhala-extra.tsv.xz")
    # These come from the same pages and labellers as most romanized rows.
    telecom = _comments(extra.pop("cmcs"))
    tweets = teaching(_labelled(folder / "sinhala-tweets.tsv.xz"), OTHER_SINHALA, gate=IS_COMMENT)
    sets = [
        TrainingSet(in_sinhala),
        TrainingSet(_comments(in_latin), share=0.3),
        TrainingSet(tweets, share=0.5, auxiliary=True),
        TrainingSet(
            keep(_comments(_labelled(folder / "romanized-train.tsv"))), positive_weight=2.5
        ),
        TrainingSet(telecom + romanized(telecom, random), share=0.4, positive_weight=2),
    ]
    for texts in extra.values():
        both = teaching(texts + romanized(texts, random), OTHER_SINHALA, gate=IS_COMMENT)
        sets.append(TrainingSet(both, share=0.3, auxiliary=True))
    return sets


def _english(folder: Path, keep: Keep) -> list[TrainingSet]:
    random = Random(0)
    english = _by_source(folder / "english-train.tsv.xz")
    sets = [TrainingSet(keep(_comments(english.pop("tweeteval"))), share=1.1, positive_weight=1.9)]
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
        sets.append(TrainingSet(teaching(texts, OTHER_ENGLISH), share, auxiliary=True))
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
