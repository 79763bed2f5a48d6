"""The training sets of the spam model, whose two outputs are deceit and honest advertising."""

import re
from math import nan
from pathlib import Path
from random import Random

from nivaradi.models.moderation.training.batches import LabelledText, TrainingSet
from ops.recipes.moderation_data.abuse_sets import Keep
from ops.recipes.moderation_data.augmentation import padded, respelt, romanized, with_contacts
from ops.recipes.moderation_data.patterns import expand
from ops.recipes.moderation_data.texts import lines, ordinary_chat, rows, written

TARGETS = {"ok": (0.0, 0.0), "scam": (1.0, 0.0), "advert": (0.0, 1.0)}
# The public sets' "spam" is deceit or advertising, and they do not say which.
PRIZE = re.compile(r"\b(won|winner|prize|claim|awarded|selected)\b", re.IGNORECASE)
PROMOTION = re.compile("subsc|chann?el|sub |http|www|චැනල්|සබ්", re.IGNORECASE)


def spam_sets(data: Path, keep: Keep) -> list[TrainingSet]:
    """`keep` may hold some rows of a set out, before they are augmented."""
    random, folder = Random(0), data / "moderation"
    posts = [LabelledText(text, TARGETS[label]) for label, text in written("spam-train")]
    posts = respelt(keep(posts), random)
    patterns = [LabelledText(text, (scam, 0.0)) for text, scam in expand("spam", 35, random)]
    smishing = [
        LabelledText(text, {"ham": (0, nan), "smishing": (1, 0), "spam": (nan, 1)}[label])
        for text, label in rows(folder / "smishing.tsv.xz", "text", "label")
    ]
    collections = [
        LabelledText(text, _collection_targets(text, label, source))
        for text, label, source in rows(folder / "spam-train.tsv", "text", "label", "source")
    ]
    chat = ordinary_chat(data)
    ordinary = chat + [text for _, text in written("abuse-train")] + comments(data, 0, 8000)
    harmless = [LabelledText(text, TARGETS["ok"]) for text in ordinary]
    return [
        TrainingSet(with_contacts(posts, random)),
        TrainingSet(padded(posts, chat, random), share=0.15),
        TrainingSet(romanized(patterns, random) + patterns, share=0.5, word_dropout=0.03),
        # Real notices are few, and are the hardest to tell from phishing.
        TrainingSet(smishing + 3 * [row for row in smishing if row.targets[0] == 0], share=0.6),
        TrainingSet(collections, share=0.4),
        TrainingSet(with_contacts(harmless, random), share=0.3),
    ]


def comments(data: Path, start: int, stop: int) -> list[str]:
    """Real comments in each script, less those that promote something. Hardly any is a scam."""
    names = ("romanized/comments", "text/comments")
    found = (
        text for name in names for text in lines(data / f"sinhala/{name}.txt.xz", stop)[start:]
    )
    return [text for text in found if not PROMOTION.search(text)]


def _collection_targets(text: str, label: str, source: str) -> tuple[float, float]:
    if label == "0":
        return TARGETS["ok"]
    if source == "youtube":
        return (0 if PROMOTION.search(text) and "money" not in text.lower() else nan), 1
    return TARGETS["scam"] if PRIZE.search(text) else (nan, 1)
