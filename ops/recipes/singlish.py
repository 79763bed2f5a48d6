"""Builds the shipped Singlish model: python -m ops.recipes.singlish DATA OUT

1. Estimate vocabularies and a trigram from the corpora.
2. Clean the students' pairs against a model that has not seen them.
3. Self-train on unlabelled comments.
4. Cross-fit: decode each fold of the pairs with a first pass that was built without it, so that
   the first pass's weights and the rescorer learn from mistakes like those on new text.
5. Build the first pass from everything, and fit the rescorer's last layer and the calibration to
   the tuning sets.
"""

import re
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from random import Random
from statistics import mean
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from marisa_trie import Trie

from nivaradi.bot.cli.common import read_settings, report_progress, start_tensorflow
from nivaradi.bot.files import read_lines
from nivaradi.bot.resources import Resources
from nivaradi.models.folder import Manifest, Source, writing
from nivaradi.models.logistic import Array
from nivaradi.models.singlish.calibration import Calibration
from nivaradi.models.singlish.candidates import CandidateGenerator, Slang, key_of
from nivaradi.models.singlish.converter import Converter
from nivaradi.models.singlish.lattice import FirstPass
from nivaradi.models.singlish.model import (
    CALIBRATION,
    CLAUSES,
    FORMAT_VERSION,
    GENERAL_SET,
    KIND,
    PRONUNCIATIONS,
    RESCORER,
    SinglishModel,
)
from nivaradi.models.singlish.script import fold as fold_variants
from nivaradi.models.singlish.symbols import NUMBER
from nivaradi.models.singlish.training.alignment import align_pair
from nivaradi.models.singlish.training.building import build, with_fitted_weights
from nivaradi.models.singlish.training.calibration_fit import (
    fit_word_weights,
    translation_precision,
)
from nivaradi.models.singlish.training.channel import Channels
from nivaradi.models.singlish.training.cleaning import PairCleaner
from nivaradi.models.singlish.training.corpus import Text, tokens
from nivaradi.models.singlish.training.counting import count_words, latin_only, word_pairs
from nivaradi.models.singlish.training.data import Corpora
from nivaradi.models.singlish.training.english_tables import clause_memory, pronunciations
from nivaradi.models.singlish.training.estimation import estimate_counts
from nivaradi.models.singlish.training.labels import AlignedPair, label
from nivaradi.models.singlish.training.model_counts import ModelCounts
from nivaradi.models.singlish.training.network import (
    Batch,
    in_domain,
    make_batches,
    train_rescorer,
    with_stack,
)
from nivaradi.models.singlish.training.orthography import respell
from nivaradi.models.singlish.training.self_training import decode, with_decoded
from nivaradi.models.singlish.training.synthesis import CodeSwitcher, Typist, as_spoken
from ops.recipes.inputs import check_inputs

OWN = Path(__file__).with_name("singlish_data")
HELD_OUT = 20_000
"""The last romanized comments stay unseen, for the benchmark."""
YOUTUBE_LINES = 100_081
"""The file of comments goes on with those of a newspaper's readers."""
FOLDS = 4
EVERYDAY_WEIGHT = 0.4
"""The share of the language model that is everyday chat."""
TYPINGS = 4
"""How many times each line of chat is typed, each time in another style."""
INPUTS = [
    *(f"sinhala/text/{name}.txt.xz" for name in ("comments", "news", "speech", "speech-more")),
    *(f"sinhala/pairs/dakshina-{name}.tsv.xz" for name in ("lexicon", "dev")),
    *(f"sinhala/code-mixed/{name}.tsv" for name in ("train", "dev")),
    *(f"english/text/{name}.txt.xz" for name in ("everyday", "news")),
    "sinhala/romanized/*",
    "sinhala/everyday/students-*",
    "sinhala/dictionary/names.tsv",
    "sinhala/dictionary/english-sinhala.tsv.xz",
    "english/cmudict.dict",
]
SOURCES = [
    Source("YouTube comments", "De Saa and Ranathunga 2020", "MIT"),
    Source("Telecom comments", "Rathnayake et al. 2022", "MIT"),
    Source("Lankadeepa articles and comments", "theisuru/sentiment-tagger", "none stated"),
    Source("lk_news", "Nuwan Senaratna; the publishers", "MIT; none stated for the articles"),
    Source("Sinhala speech prompts", "Google; Kjartansson et al. 2018", "CC BY-SA 4.0; CC BY 4.0"),
    Source("Dakshina lexicon, train split", "Google; Roark et al. 2020", "CC BY-SA 4.0"),
    Source("Students' test messages", "Students of the course IT3040, on GitHub", "none stated"),
    Source("CMU Pronouncing Dictionary", "Carnegie Mellon University", "BSD 2-Clause"),
    Source("Sri Lankan names", "University of Moratuwa; Maduka Jayalath", "none stated; MIT"),
    Source(
        "English-Sinhala dictionary",
        "LTRL, University of Colombo; University of Moratuwa",
        "GNU, no version; none stated",
    ),
    Source("Everyday English", "Tatoeba and four dialogue corpora: see docs/routing.md", "mixed"),
    Source("English news", "Baly et al. 2020; the publishers", "Apache-2.0; none stated"),
    Source("Code-mixed references", "model-labelled", "as the comments"),
    Source("Glossary, clauses, spellings and chat", "Nivaradi, model-written", "Apache-2.0"),
]
_AS_TYPED = re.compile(r"\{(.*?)\|(.*?)\}")


class EverydaySentence(NamedTuple):
    """Everyday text with its English kept, and how it was typed if somebody did type it."""

    text: Sequence[str]
    pair: AlignedPair | None = None


@dataclass
class Base:
    """All that is learnt without the everyday sentences."""

    counts: ModelCounts
    everyday: list[EverydaySentence]
    formal: Text
    """Sentences that the counts leave out."""
    standard: dict[str, list[str]]
    """The standard spelling of each word that has another."""
    english: set[str]
    """The words of English text. Comments add brands to those of the counts."""


def rows(path: Path) -> list[list[str]]:
    return [line.split("\t") for line in islice(read_lines(path), 1, None)]


def written_chat() -> tuple[list[list[str]], list[list[str]]]:
    """The model-written lines to learn from, and those that are kept for the general set."""
    chat = rows(OWN / "chat.tsv.xz")
    return [row for index, row in enumerate(chat) if index % 50], chat[::50]


def estimate(data: Path) -> Base:
    sinhala, english = data / "sinhala", data / "english/text"
    comments = [*read_lines(sinhala / "text/comments.txt.xz")]
    news = [*read_lines(sinhala / "text/news.txt.xz")]
    speech = [*read_lines(sinhala / "text/speech.txt.xz")]
    speech += read_lines(sinhala / "text/speech-more.txt.xz")
    formal = news[::70] + speech[::12]
    held_out = set(formal)
    lexicon = [row for row in rows(sinhala / "pairs/dakshina-lexicon.tsv.xz") if row[3] == "train"]
    code_mixed = rows(sinhala / "code-mixed/train.tsv")
    chat = [row[0] for row in written_chat()[0] + rows(OWN / "confusable.tsv")]
    corpora = Corpora(
        chat=[*comments[:YOUTUBE_LINES], *read_lines(sinhala / "romanized/mixed-script.txt.xz")],
        informal=[*comments[YOUTUBE_LINES:], *(line for line in speech if line not in held_out)],
        edited=[line for line in news if line not in held_out],
        standard=[*(_AS_TYPED.sub(r"\2", line) for line in chat), *(row[1] for row in code_mixed)],
        english=[
            *islice(read_lines(english / "everyday.txt.xz"), 0, None, 2),
            *islice(read_lines(english / "news.txt.xz"), 0, None, 8),
        ],
        spellings=[(row[0], row[1]) for row in lexicon + rows(sinhala / "dictionary/names.tsv")],
        words=[row[1] for row in rows(sinhala / "dictionary/english-sinhala.tsv.xz")],
    )
    counts, standard = estimate_counts(corpora, report_progress)

    def spelt(lines: Sequence[str]) -> list[list[str]]:
        return respell([*map(tokens, lines)], standard)

    everyday = [*map(EverydaySentence, spelt([_AS_TYPED.sub(r"\1", line) for line in chat]))]
    for row, text in zip(code_mixed, spelt([row[2] for row in code_mixed]), strict=True):
        everyday.append(EverydaySentence(text, align_pair(row[0], row[2])))
    return Base(
        counts,
        everyday,
        [line for line in spelt(formal) if 0 < len(line) < 25],
        standard,
        {*counts.english},
    )


def with_everyday(counts: ModelCounts, sentences: Sequence[EverydaySentence]) -> ModelCounts:
    switcher = CodeSwitcher(counts.glossary, counts.sinhala, Random(0))
    text = [
        sentence.text if sentence.pair else switcher.vary(sentence.text, 0.25)
        for sentence in sentences
    ]
    taught = word_pairs(sentence.pair for sentence in sentences if sentence.pair)
    return replace(counts.with_text(text, EVERYDAY_WEIGHT), taught=counts.taught + taught)


def typed_at_random(counts: ModelCounts, text: Text, times: int, seed: int) -> list[AlignedPair]:
    random = Random(seed)
    switcher = CodeSwitcher(counts.glossary, counts.sinhala, random)
    typist, pairs = Typist(counts.decoded, random), []
    for line in [*filter(None, text)] * times:
        # Messages often run two sentences together.
        line = (
            [*line, *(["."] * (random.random() < 0.5)), *random.choice(text)]
            if random.random() < 0.2
            else line
        )
        pairs.append(typist.chat(switcher.vary(line, 0.5)))
    return pairs


def typed_formally(text: Text, seed: int) -> list[AlignedPair]:
    return [*map(Typist(Counter(), Random(seed)).formal, text)]


def add_students_and_comments(base: Base, data: Path, slang: Slang, scratch: Path) -> Base:
    sinhala = data / "sinhala"
    lines = [*read_lines(sinhala / "romanized/comments.txt.xz")][:-HELD_OUT]
    comments = [*map(tokens, [*lines, *read_lines(sinhala / "romanized/mixed-script.txt.xz")])]
    typed = latin_only(count_words(comments))
    names = {key_of(row[0]) for row in rows(sinhala / "dictionary/names.tsv")}
    names -= {name for name in names if name in base.counts.english} - {
        "kandy",
        "colombo",
        "galle",
        "jaffna",
        "negombo",
    }

    report_progress("Cleaning the students' pairs")
    counts = with_everyday(base.counts, base.everyday)
    channels = counts.channels()
    builder = build(counts, channels, scratch / "first", slang, typed)
    students = []
    for row in rows(sinhala / "everyday/students-train.tsv.xz"):
        pair = align_pair(*row)
        targets = [t and " ".join(respell([t.split()], base.standard)[0]) for t in pair.targets]
        students.append(pair._replace(targets=targets))
    cleaned = PairCleaner(FirstPass(builder), counts, channels.chat, names).clean(students)
    real = [EverydaySentence(clean.text, clean.pair) for clean in cleaned if clean]
    held_out = [sentence.pair for sentence in real if sentence.pair]
    general = with_fitted_weights(
        base.counts, builder, held_out + typed_formally(base.formal[::8], 0)
    )

    report_progress(f"Decoding {len(comments):,} comments")
    counts = with_everyday(general, base.everyday + real)
    builder = build(counts, counts.channels(), scratch / "second", slang, typed)
    general = with_decoded(general, *decode(builder, comments))
    return replace(base, counts=general, everyday=base.everyday + real)


def split(base: Base, fold: int) -> tuple[list[EverydaySentence], list[EverydaySentence]]:
    """The sentences outside a fold, and those in it. Neighbouring lines of chat go together."""
    parts: tuple[list[EverydaySentence], list[EverydaySentence]] = [], []
    for index, sentence in enumerate(base.everyday):
        parts[index // 20 % FOLDS == fold].append(sentence)
    return parts


def fit_first_pass(base: Base, channels: Channels, data: Path, slang: Slang, scratch: Path) -> Base:
    report_progress("Fitting the first pass's weights")
    rest, held_out = split(base, 0)
    builder = build(with_everyday(base.counts, rest), channels, scratch / "fit", slang)
    pairs = [sentence.pair for sentence in held_out if sentence.pair]
    pairs += typed_at_random(base.counts, [s.text for s in held_out if not s.pair][::4], 1, 0)
    pairs += typed_formally(base.formal[::8], 0)
    pairs += [align_pair(*row) for row in rows(data / "sinhala/pairs/dakshina-dev.tsv.xz")[:700]]
    return replace(base, counts=with_fitted_weights(base.counts, builder, pairs))


def fold_batches(base: Base, fold: int, folder: Path, slang: Slang) -> dict[str, list[Batch]]:
    """The rescorer's training data from one fold: real, synthetic chat, and synthetic formal."""
    model = SinglishModel.open(folder)
    first_pass, held_out = FirstPass(CandidateGenerator(model, slang)), split(base, fold)[1]
    chat = [sentence.text for sentence in held_out if not sentence.pair]
    spoken = [*as_spoken(chat, base.counts.glossary, Random(fold))]
    kinds = {
        "real": [sentence.pair for sentence in held_out if sentence.pair],
        "chat": typed_at_random(base.counts, chat, TYPINGS, fold),
        "spoken": typed_at_random(base.counts, spoken, 2, fold),
        "formal": typed_formally(base.formal[fold::FOLDS], fold),
    }
    return {
        kind: [*make_batches([*label(first_pass, pairs)], model.language)]
        for kind, pairs in kinds.items()
    }


def cross_fit(
    base: Base, channels: Channels, slang: Slang, scratch: Path
) -> dict[str, list[Batch]]:
    batches: dict[str, list[Batch]] = {}
    for fold in range(FOLDS):
        report_progress(f"Decoding fold {fold + 1} of {FOLDS}")
        counts = with_everyday(base.counts, split(base, fold)[0])
        build(counts, channels, folder := scratch / f"fold{fold}", slang)
        for kind, more in fold_batches(base, fold, folder, slang).items():
            batches.setdefault(kind, []).extend(more)
    return batches


def epochs_of(batches: dict[str, list[Batch]]) -> list[list[Batch]]:
    """Real pairs are in every epoch. Synthetic chat is seen once, and not at the end."""
    real, spoken, formal = (in_domain(batches[kind], 0) for kind in ("real", "spoken", "formal"))
    chat = in_domain(Random(0).sample(batches["chat"], len(batches["chat"])), 1)
    return [
        real + formal + chat[::2],
        real + formal[::2] + chat[1::4] + spoken[::2],
        real + formal[1::2] + chat[3::4],
        real + formal[::4] + spoken[1::2],
    ]


def write_english(base: Base, data: Path, folder: Path) -> float:
    """Returns how often the dictionary's sounds give the glossary's spelling of a loanword."""
    chat = [(row[1], _AS_TYPED.sub(r"\2", row[0])) for row in written_chat()[0]]
    clause_memory(chat).save(str(folder / CLAUSES))
    spelt = pronunciations(read_lines(data / "english/cmudict.dict"), base.english)
    Trie([f"{word}\t{text}" for word, text in spelt.items()]).save(str(folder / PRONUNCIATIONS))
    loans = {word: entry.loan for word, entry in base.counts.glossary.items() if entry.loan}
    return round(
        mean(fold_variants(spelt[w]) in map(fold_variants, loans[w]) for w in loans.keys() & spelt),
        3,
    )


def write_general_set(counts: ModelCounts, folder: Path) -> None:
    typist, lines = Typist(counts.decoded, Random(0)), ["romanized\ttranslated"]
    for line, *_ in written_chat()[1]:
        words = tokens(_AS_TYPED.sub(r"\1", line))
        if NUMBER not in words:
            lines.append(" ".join(typist.chat(words).tokens) + "\t" + _AS_TYPED.sub(r"\2", line))
    (folder / GENERAL_SET).write_text("\n".join(lines) + "\n", "utf-8")


def tune(
    network: dict[str, Array], data: Path, folder: Path, slang: Slang, spelling: float
) -> None:
    """Fit the rescorer's last layer and then the calibration to the tuning sets."""
    chat = rows(data / "sinhala/everyday/students-dev.tsv")[::2]
    chat += rows(data / "sinhala/code-mixed/dev.tsv")
    formal = rows(data / "sinhala/pairs/dakshina-dev.tsv.xz")[700:900]
    pairs = [align_pair(row[0], row[2]) for row in chat] + [align_pair(*row) for row in formal]
    model = SinglishModel.open(folder)
    generator = CandidateGenerator(model, slang)
    batches = [*make_batches([*label(FirstPass(generator), pairs)], model.language)]
    model.rescorer = with_stack(network, batches)
    np.savez_compressed(folder / RESCORER, **model.rescorer)

    converter = Converter(generator)
    precision = translation_precision(converter, [(row[0], row[1]) for row in chat])
    calibration = Calibration(
        fit_word_weights(converter, pairs), precision | {"spelling": spelling}
    )
    calibration.write(folder / CALIBRATION)


def main(data: Path, out: Path) -> None:
    check_inputs(data, *INPUTS)
    slang = Resources(read_settings(None)).model("normalization").english_readings
    recipe = {"script": "ops/recipes/singlish.py"}
    manifest = Manifest(kind=KIND, format_version=FORMAT_VERSION, recipe=recipe, sources=SOURCES)
    with TemporaryDirectory() as name, writing(out, manifest) as folder:
        base = add_students_and_comments(estimate(data), data, slang, scratch := Path(name))
        channels = with_everyday(base.counts, base.everyday).channels()
        base = fit_first_pass(base, channels, data, slang, scratch)
        batches = cross_fit(base, channels, slang, scratch)
        report_progress("Training the rescorer")
        start_tensorflow()
        network = train_rescorer(epochs_of(batches))
        report_progress("Building the first pass")
        counts = with_everyday(base.counts, base.everyday)
        build(counts, channels, folder, slang)
        write_general_set(counts, folder)
        tune(network, data, folder, slang, write_english(base, data, folder))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
