"""Builds the shipped abuse and spam models: python ops/recipes/moderation.py DATA OUT [CACHE]

OUT gets the folders `abuse` and `spam`. CACHE is a .npy file that keeps the pretrained table.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from random import Random

import numpy as np

from nivaradi.bot.files import read_lines, read_records
from nivaradi.models.folder import Manifest, Source, writing
from nivaradi.models.moderation.classifier import FORMAT_VERSION
from nivaradi.models.moderation.fitting import Corpus, Example
from nivaradi.models.moderation.training import SHAPES, Start, calibrate, is_held_out, train
from nivaradi.models.romanize import Habit, romanize

OWN = Path(__file__).with_suffix("")
sys.path.insert(0, str(OWN))

from patterns import expand  # noqa: E402
from pretraining import pretrain  # noqa: E402

EPOCHS = {"abuse": 3, "spam": 6}
PRETRAINED_SCALE = 3
# These sets call any rude word toxic. In a short line, a mild one must be aimed at someone.
PROFANITY_SETS = {"paradetox", "toxic-spans", "davidson", "jigsaw", "conda"}
AIMED = re.compile(
    r"\b(you|your|u|ur|he|she|they|people|guy|yourself)\b|fuck|shit|.{90}", re.IGNORECASE
)
PROMOTION = re.compile("subsc|chann?el|http|www", re.IGNORECASE)

BACKGROUND = [
    Source(
        "Sinhala and romanized comments",
        "De Saa and Ranathunga 2020; Rathnayake et al. 2022; theisuru",
        "MIT; none stated",
    ),
    Source("Everyday English", "Tatoeba and four dialogue corpora: see docs/routing.md", "mixed"),
    Source("Patterns in ops/recipes/moderation", "Nivaradi, model-labelled", "Apache-2.0"),
]
SOURCES = {
    "abuse": [
        Source("SOLD", "Ranasinghe et al.", "none stated"),
        Source("Five Sinhala and romanized sets", "see docs/detection.md", "mixed"),
        Source("Nine English sets", "see docs/detection.md", "mixed"),
        *BACKGROUND,
    ],
    "spam": [
        Source("SMS Spam Collection", "Almeida and Gómez Hidalgo 2011", "none stated"),
        Source("YouTube Spam Collection", "Alberto, Lochter and Almeida 2015", "none stated"),
        *BACKGROUND,
    ],
}


def rows(path: Path, *columns: str) -> Iterator[list[str]]:
    return (row.cells for row in read_records(path, columns))


def labelled(path: Path) -> list[Example]:
    return [Example(text, label == "1") for text, label in rows(path, "text", "label")]


def by_source(path: Path) -> dict[str, list[Example]]:
    sources = defaultdict(list)
    for text, label, source in rows(path, "text", "label", "source"):
        sources[source].append(Example(text, label == "1"))
    return sources


def innocent(path: Path, count: int) -> list[Example]:
    return [Example(line, False) for line in islice(read_lines(path), count)]


def marked(text: str, label: str, rationale: str) -> Example:
    words = zip(re.finditer(r"\S+", text), rationale.split(), strict=False)
    return Example(text, label == "1", [word.span() for word, mark in words if mark == "1"])


def chat_spelling(text: str, random: Random) -> str:
    return romanize(text, Habit.draw(random), random)


def romanized(examples: Iterable[Example], random: Random) -> list[Example]:
    return [example._replace(text=chat_spelling(example.text, random)) for example in examples]


def written(name: str, draws: int, random: Random) -> list[Example]:
    examples = [Example(*row) for row in expand(OWN / f"{name}.txt", draws, random)]
    return examples + romanized((e for e in examples if not e.text.isascii()), random)


def abuse_corpora(data: Path, hold_out: bool) -> tuple[list[Corpus], list[Example]]:
    """What to train on, and what was held out of it."""
    random, folder = Random(0), data / "moderation"
    held_out = labelled(OWN / "abuse-dev.tsv")

    def kept(examples: list[Example]) -> list[Example]:
        held_out.extend(example for example in examples if is_held_out(example.text))
        return [example for example in examples if not (hold_out and is_held_out(example.text))]

    sold_rows = list(rows(folder / "sold-train.tsv.xz", "text", "label", "rationale"))
    sold_in_latin = [
        marked(chat_spelling(text, random), label, rationale)
        for text, label, rationale in sold_rows * 2
        if not (hold_out and is_held_out(text))
    ]
    # The labelled sets have few short or harmless lines, and chat is made of little else.
    everyday = innocent(data / "english/text/everyday.txt.xz", 12_000)
    everyday += [Example(" ".join(e.text.split()[:3]), False) for e in everyday[:4000]]
    spoken = innocent(data / "sinhala/text/speech.txt.xz", 3000)
    everyday += spoken + romanized(spoken, random)
    chat = written("abuse-english", 90, random) + written("abuse-sinhala", 60, random)
    corpora = [
        Corpus(kept([marked(*row) for row in sold_rows])),
        Corpus(sold_in_latin, share=0.35),
        Corpus(kept(labelled(folder / "romanized-train.tsv")), positive_weight=6),
        # Public sets teach abuse well enough, but hardly any of their innocent rows are tricky.
        Corpus([example for example in chat if not example.label], word_dropout=0),
        Corpus([example for example in chat if example.label], share=0.7, word_dropout=0),
        Corpus(everyday, share=0.3),
    ]
    extra = by_source(folder / "sinhala-extra.tsv.xz")
    # These come from the same pages and labellers as most romanized rows.
    telecom = extra.pop("cmcs")
    corpora.append(Corpus(telecom + romanized(telecom, random), share=0.6, positive_weight=3))
    for examples in extra.values():
        corpora.append(Corpus(examples, share=0.6, own_bias=True))
        corpora.append(Corpus(romanized(examples, random), share=0.3, own_bias=True))
    english = by_source(folder / "english-train.tsv.xz")
    corpora.append(Corpus(kept(english.pop("tweeteval")) * 2, share=0.85, positive_weight=2.2))
    spans = {
        text: [(int(a), int(b)) for a, b in re.findall(r"(\d+)-(\d+)", spans)]
        for text, spans in rows(folder / "toxic-spans.tsv.xz", "text", "spans")
        if random.random() < 0.3
    }
    for source, examples in english.items():
        if source in PROFANITY_SETS:
            examples = [
                e._replace(spans=spans.get(e.text, ()))
                for e in examples
                if not e.label or AIMED.search(e.text) or random.random() < 0.25
            ]
        share = 0.14 if source in ("davidson", "conda", "edos") else 0.35
        corpora.append(Corpus(examples, share, own_bias=True))
    return corpora, held_out


def spam_corpora(data: Path, hold_out: bool) -> tuple[list[Corpus], list[Example]]:
    public = labelled(data / "moderation/spam-train.tsv")
    # Hardly any of these are spam, and they keep the model from taking a language for a sign of it.
    ordinary = innocent(data / "english/text/everyday.txt.xz", 8000)
    ordinary += innocent(data / "sinhala/text/comments.txt.xz", 5000)
    ordinary += innocent(data / "sinhala/romanized/comments.txt.xz", 12_000)
    ordinary = [example for example in ordinary if not PROMOTION.search(example.text)]
    corpora = [
        Corpus([e for e in examples if not (hold_out and is_held_out(e.text))], share)
        for examples, share in ((public, 1), (ordinary, 0.3))
    ]
    corpora.append(Corpus(written("spam", 80, Random(0)), word_dropout=0))
    return corpora, [example for example in public + ordinary if is_held_out(example.text)]


def pretrained(data: Path, cache: Path | None) -> np.ndarray:
    if cache and cache.exists():
        return np.load(cache)

    def texts(name: str) -> Iterator[str]:
        return chain.from_iterable(rows(data / "moderation" / name, "text"))

    sinhala = chain(
        read_lines(data / "sinhala/romanized/comments.txt.xz"),
        read_lines(data / "sinhala/romanized/mixed-script.txt.xz"),
        islice(read_lines(data / "sinhala/text/comments.txt.xz"), 240_000),
        texts("sold-train.tsv.xz"),
        texts("sinhala-extra.tsv.xz"),
    )
    everyday = islice(read_lines(data / "english/text/everyday.txt.xz"), 150_000)
    table = pretrain(sinhala, chain(texts("english-train.tsv.xz"), everyday), *SHAPES["abuse"][:2])
    if cache:
        np.save(cache, table)
    return table


def build(kind: str, data: Path, out: Path, start: Start) -> None:
    """Train without the held-out rows to calibrate on them, then again on everything."""
    gather = abuse_corpora if kind == "abuse" else spam_corpora
    corpora, held_out = gather(data, hold_out=True)
    start = replace(start, calibration=calibrate(train(corpora, start, EPOCHS[kind], 0), held_out))
    model = train(gather(data, hold_out=False)[0], start, EPOCHS[kind], 0)
    recipe = {"script": "ops/recipes/moderation.py", "epochs": EPOCHS[kind]}
    manifest = Manifest(
        kind=kind, format_version=FORMAT_VERSION, recipe=recipe, sources=SOURCES[kind]
    )
    with writing(out / kind, manifest) as folder:
        model.save(folder)


def main(data: Path, out: Path, cache: Path | None = None) -> None:
    start = Start.fresh("abuse", 0)
    vectors = start.vectors + PRETRAINED_SCALE * pretrained(data, cache)
    build("abuse", data, out, replace(start, vectors=vectors))
    build("spam", data, out, Start.fresh("spam", 0))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
