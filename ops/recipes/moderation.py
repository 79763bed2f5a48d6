"""Builds the shipped abuse and spam models: python -m ops.recipes.moderation DATA OUT [KIND...]

Each is trained twice. The first model, which has not seen some held-out rows, gives the
calibration and mines false alarms in clean text. The second learns from those and from every row.
OUT gets a folder for each kind, and keeps the pretrained word vectors for the next run.
"""

import lzma
import sys
from collections.abc import Sequence
from pathlib import Path
from random import Random

import numpy as np

from nivaradi.models.folder import Manifest, Source, writing
from nivaradi.models.logistic import Array
from nivaradi.models.moderation.classifier import (
    CHAT,
    COMMENTS,
    FORMAT_VERSION,
    GATE,
    GENERAL,
    MIXTURE,
    REHEARSAL,
    TextClassifier,
)
from nivaradi.models.moderation.network import TextCnn
from nivaradi.models.moderation.training.batches import LabelledText, TrainingSet
from nivaradi.models.moderation.training.calibration import best_threshold, logits_of, platt_scaling
from nivaradi.models.moderation.training.fitting import Schedule, fit
from nivaradi.models.moderation.training.initial import SHAPES, untrained
from ops.recipes.inputs import check_inputs
from ops.recipes.moderation_data.abuse_sets import OUTPUTS, abuse_sets, teaching
from ops.recipes.moderation_data.augmentation import chat_spelling
from ops.recipes.moderation_data.pretraining import WordVectors, embedding_table, skip_gram
from ops.recipes.moderation_data.spam_sets import comments, spam_sets
from ops.recipes.moderation_data.texts import (
    clean_text,
    everyday_chat,
    shuffled,
    unlabelled,
    written,
)

INPUTS = [
    "moderation/*-train.*",
    "moderation/sinhala-*",
    "moderation/smishing.tsv.xz",
    "moderation/toxic-spans.tsv.xz",
    "sinhala/romanized/*",
    "sinhala/other-languages/romanized-tamil.txt.xz",
    "sinhala/text/comments.txt.xz",
    "sinhala/text/news.txt.xz",
    "sinhala/everyday/students-train.tsv.xz",
    "english/text/*",
]
SCHEDULES = {
    "abuse": Schedule(epochs=5, table_rate=0.05, perturbation=0.25),
    "spam": Schedule(epochs=5, batch_size=128, table_rate=0.07, perturbation=0.25),
}
SETS = {"abuse": abuse_sets, "spam": spam_sets}
PRETRAINED_SCALE = 3
MINED_LOGITS = {"abuse": (0.7, 4.5), "spam": (-2.0, np.inf)}
"""Clean text that scores in this range is added as harmless. Above it, much is truly abusive."""

BACKGROUND = [
    Source(
        "Sinhala and romanized comments",
        "De Saa and Ranathunga 2020; Rathnayake et al. 2022; theisuru",
        "MIT; none stated",
    ),
    Source("Students' messages", "Test cases for a university course (IT3040)", "none stated"),
    Source("Everyday English, news and Wikipedia", "see docs/routing.md", "mixed"),
    Source("Model-written chat, posts and patterns", "Nivaradi, model-labelled", "Apache-2.0"),
]
SOURCES = {
    "abuse": [
        Source("SOLD and SemiSOLD", "Ranasinghe et al.", "none stated"),
        Source("Five Sinhala and romanized sets", "see docs/detection.md", "mixed"),
        Source("Nine English sets", "see docs/detection.md", "mixed"),
        Source("DravidianCodeMix", "Chakravarthi et al. 2022", "none stated"),
        *BACKGROUND,
    ],
    "spam": [
        Source("SmishX; Smishtank; Mishra and Soni", "see docs/detection.md", "MIT; none stated"),
        Source("SMS Spam Collection", "Almeida and Gómez Hidalgo 2011", "none stated"),
        Source("YouTube Spam Collection", "Alberto, Lochter and Almeida 2015", "none stated"),
        *BACKGROUND,
    ],
}


def word_vectors(data: Path, cache: Path) -> WordVectors:
    if not cache.exists():
        np.savez(cache, *skip_gram(*unlabelled(data), SHAPES["abuse"].width))
    return WordVectors(*np.load(cache).values())


def initial_model(kind: str, vectors: WordVectors) -> TextClassifier:
    bits, width, _ = SHAPES[kind]
    table = PRETRAINED_SCALE * embedding_table(vectors, bits, width)
    if kind == "spam":
        return untrained(kind, 0, 2, table)
    model = untrained(kind, 0, OUTPUTS, table)
    # The outputs for abuse start alike, so that a word learnt for one counts for the others.
    alike = np.array([GATE if output == GATE else CHAT for output in range(OUTPUTS)])
    return with_outputs(model, alike)


def with_outputs(model: TextClassifier, outputs: np.ndarray) -> TextClassifier:
    old, both = model.network, np.concatenate([outputs, outputs + model.outputs])
    heads = old.heads[:, both], old.offset[both], old.pooled[:, outputs]
    network = TextCnn(old.kernels, old.biases, *heads)
    return TextClassifier(model.table, model.scales, network, model.calibration[:, outputs])


def train(kind: str, data: Path, vectors: WordVectors) -> TextClassifier:
    initial, schedule = initial_model(kind, vectors), SCHEDULES[kind]
    held_out: list[LabelledText] = []

    def hold_out(rows: list[LabelledText]) -> list[LabelledText]:
        # In blocks, because a written line is often the near twin of the next.
        held_out.extend(row for at, row in enumerate(rows) if at // 20 % 7 == 0)
        return [row for at, row in enumerate(rows) if at // 20 % 7]

    def trained(sets: list[TrainingSet]) -> TextClassifier:
        *_, model = fit(initial, sets, schedule)
        return with_outputs(model, np.array(MIXTURE)) if kind == "abuse" else model

    first = trained(SETS[kind](data, hold_out))
    calibration = (mixture_calibration if kind == "abuse" else platt_scaling)(first, held_out)
    print(f"{kind}: Platt scaling {calibration.T.round(2).tolist()}", flush=True)
    model = trained([*SETS[kind](data, list), false_alarms(kind, first, data)])
    model.calibration = calibration
    return model


def mixture_calibration(model: TextClassifier, held_out: list[LabelledText]) -> Array:
    """Each expert is scaled on its own kind of text, and the gate is left as it is.

    Comments are then shifted, so that they are reported from the score with the best macro-F1.
    """
    is_comment = np.array([row.targets[GATE] > 0.5 for row in held_out])
    labels = np.array([row.targets[CHAT] for row in held_out], float)
    texts = [row.text for row in held_out]
    targets = np.where(np.column_stack([~is_comment, is_comment]), labels[:, None], np.nan)
    rows = [LabelledText(text, tuple(pair)) for text, pair in zip(texts, targets, strict=True)]
    experts = with_outputs(model, np.array([CHAT, COMMENTS]))
    experts.calibration = platt_scaling(experts, rows)
    logits = logits_of(experts, texts)[is_comment, COMMENTS]
    experts.calibration[1, COMMENTS] -= best_threshold(logits, labels[is_comment])
    return np.column_stack([experts.calibration, model.calibration[:, GATE]])


def false_alarms(kind: str, model: TextClassifier, data: Path) -> TrainingSet:
    """Hard negative mining. Real comments hold much abuse, but hardly a scam."""
    texts = clean_text(data) + (comments(data, 8000, 70_000) if kind == "spam" else [])
    logits, (low, high) = logits_of(model, texts).max(axis=1), MINED_LOGITS[kind]
    mined = np.flatnonzero((low < logits) & (logits < high))
    print(f"{kind}: {len(mined):,} false alarms in {len(texts):,} texts", flush=True)
    rows = [LabelledText(texts[at], (0.0, 0.0)) for at in mined]
    return TrainingSet(teaching(rows, CHAT) if kind == "abuse" else rows)


def write_rehearsal(kind: str, folder: Path) -> None:
    """Only the project's own text may be shipped."""
    random, chat = Random(0), shuffled(everyday_chat())[:1500]
    posts = shuffled([text for _, text in written(f"{kind}-train")])[:4500]
    texts = [
        *posts,
        *(text for pair in chat[:750] for text in pair),
        *(chat_spelling(sinhala, random) for sinhala, _ in chat),
    ]
    with lzma.open(folder / REHEARSAL, "wt", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{' '.join(text.split())}\n" for text in texts)


def write_general(kind: str, folder: Path) -> None:
    bad = {"abuse": "abuse", "spam": "scam"}[kind]
    with (folder / GENERAL).open("w", encoding="utf-8", newline="\n") as file:
        file.write("text\tlabel\n")
        for label, text in written("day-dev"):
            file.write(f"{' '.join(text.split())}\t{int(label == bad)}\n")


def main(data: Path, out: Path, kinds: Sequence[str]) -> None:
    check_inputs(data, *INPUTS)
    out.mkdir(parents=True, exist_ok=True)
    vectors = word_vectors(data, out / "word-vectors.npz")
    for kind in kinds or SETS:
        model = train(kind, data, vectors)
        recipe = {"script": "ops/recipes/moderation.py", **vars(SCHEDULES[kind])}
        manifest = Manifest(
            kind=kind, format_version=FORMAT_VERSION, recipe=recipe, sources=SOURCES[kind]
        )
        with writing(out / kind, manifest) as folder:
            model.save(folder)
            write_rehearsal(kind, folder)
            write_general(kind, folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:])
