"""From text or corrected pairs to a tagger's folder."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from math import ceil
from pathlib import Path
from random import Random

import keras
import numpy as np
from safetensors.numpy import load_file, save_file

from nivaradi.models.errors import NivaradiError
from nivaradi.models.folder import Manifest, Source, writing
from nivaradi.models.spelling.words import split
from nivaradi.models.stages import Stages, resumable
from nivaradi.models.tagger.model import FORMAT_VERSION, KIND
from nivaradi.models.tagger.pieces import Inputs, Pieces
from nivaradi.models.tagger.training.batches import ROW_LENGTH, pack
from nivaradi.models.tagger.training.errors.generator import generate
from nivaradi.models.tagger.training.errors.lexicon import Lexicon
from nivaradi.models.tagger.training.example import Example
from nivaradi.models.tagger.training.fitting import Fitting, Progress
from nivaradi.models.tagger.training.graph import measure_features, write_graph
from nivaradi.models.tagger.training.network import Network
from nivaradi.models.tagger.training.pairs import Pair, labelled_pairs
from nivaradi.models.tagger.training.slimming import slimmed
from nivaradi.models.tagger.training.start import PRETRAINED, SHIPPED, Start, open_base
from nivaradi.models.tagger.training.weights import Weights
from nivaradi.models.tagger.training.whitening import whitenings

_ROWS = 32
_GUESSED_WORDS = 8000
_SAMPLES = 250
_SLIMMING_ROUNDS = 10
_FIRST_RATE, _FINE_TUNING_RATE = 1.1e-3, 3e-4
_PIECES_PER_WORD = 1.35
_PASSES_OVER_PAIRS = 3


@dataclass(frozen=True)
class Recipe:
    """None leaves the choice to the kind and the amount of data."""

    base: str | None = None
    steps: int | None = None
    rate: float | None = None
    seed: int = 0
    bfloat16: bool = False


def train(
    lines: Sequence[str],
    pairs: Sequence[Pair],
    recipe: Recipe,
    out: Path,
    sources: list[Source],
    report: Callable[[str], None],
) -> None:
    report("Reading the text")
    lexicon = Lexicon(chain(map(split, lines), (target for _, target in pairs)))
    base = recipe.base or (SHIPPED if pairs else PRETRAINED)
    start = open_base(base, lexicon.counts)
    lexicon.forms = start.forms or lexicon.forms
    sentences = chain(map(split, lines), (source for source, _ in pairs))
    if not (samples := _samples(sentences, start.pieces)):
        raise NivaradiError("There is no sentence to learn from. Put one on each line.")
    guessed = _guessed_words(lexicon.counts, start.replacements)
    # A handful of sentences would not show how large the features get, and int8 would clip them.
    samples = [*samples, *_samples(_jumbled(guessed), start.pieces)][:_SAMPLES]
    examples = partial(_examples, lines, pairs, lexicon, recipe.seed)
    steps = recipe.steps or _enough_steps(lexicon.counts.total(), pairs)
    rate = recipe.rate or (_FINE_TUNING_RATE if start.forms else _FIRST_RATE)
    made = {
        "base": base,
        "steps": steps,
        "rate": rate,
        "sentences": len(lines),
        "pairs": len(pairs),
    }
    manifest = Manifest(
        kind=KIND,
        format_version=FORMAT_VERSION,
        recipe=made,
        seed=recipe.seed,
        sources=start.sources + sources,
    )
    with resumable(out, (lines, pairs, base, recipe.seed), report) as stages:
        if not start.forms:
            start.weights = _slimmed_once(start, examples(Progress()), stages)
        run = Fitting(_network(start, samples, guessed, recipe), stages.folder / "checkpoint.npz")
        if run.progress.step:
            report(f"Resuming after step {run.progress.step}")
        word_ids = {word: index for index, word in enumerate(guessed)}
        batches = pack(run.progress.watch(examples(run.progress)), start.pieces, word_ids, _ROWS)
        run.run(batches, steps, rate, report)

        report("Exporting to int8")
        replacements = run.progress.replacements
        for word, choices in start.replacements.items():
            replacements[word].update(choices)
        with writing(out, manifest) as folder:
            write_graph(run.network.learnt(), samples, folder / "encoder.onnx")
            start.pieces.write(folder)
            lexicon.forms.write(folder / "forms.tsv")
            (folder / "replacements.json").write_text(json.dumps(replacements, default=sorted))


def _samples(sentences: Iterator[list[str]], pieces: Pieces) -> list[Inputs]:
    """The next few sentences, to measure the encoder's features on."""
    fitting = (e for e in map(pieces.encode, filter(None, sentences)) if len(e.ids) <= ROW_LENGTH)
    return [pieces.inputs([encoded]) for encoded in islice(fitting, _SAMPLES)]


def _jumbled(words: list[str]) -> Iterator[list[str]]:
    random = Random(0)
    return ([*random.choices(words, k=15), "."] for _ in range(_SAMPLES))


def _slimmed_once(start: Start, examples: Iterator[Example], stages: Stages) -> Weights:
    """On faulty sentences, so that the neurons which answer to an error are kept."""

    def fill(folder: Path) -> None:
        faulty = ([item.word for item in example[:-1]] for example in examples)
        rounds = (_samples(faulty, start.pieces) for _ in range(_SLIMMING_ROUNDS))
        features = (measure_features(start.weights, samples) for samples in rounds)
        save_file(slimmed(start.weights, features), folder / "weights.safetensors")

    return load_file(stages.run("Slimming the encoder", fill) / "weights.safetensors")


def _network(start: Start, samples: list[Inputs], guessed: list[str], recipe: Recipe) -> Network:
    keras.utils.set_random_seed(recipe.seed)
    keras.config.set_dtype_policy("mixed_bfloat16" if recipe.bfloat16 else "float32")
    word_vectors = np.stack([*map(start.pieces.word_vector, guessed)])
    return Network(
        start.weights, whitenings(measure_features(start.weights, samples)), word_vectors
    )


def _examples(
    lines: Sequence[str], pairs: Sequence[Pair], lexicon: Lexicon, seed: int, done: Progress
) -> Iterator[Example]:
    """Generated and real errors by turns, going on after those already seen."""
    random = Random(f"{seed} {done.step}")
    streams = [labelled_pairs(pairs, lexicon.forms, random)] if pairs else []
    if lines:
        at = done.examples // (len(streams) + 1) % len(lines)
        streams.append(generate([*lines[at:], *lines[:at]], lexicon, random))
    return chain.from_iterable(zip(*streams, strict=True))


def _guessed_words(counts: Counter[str], replacements: dict[str, list[str]]) -> list[str]:
    common = (word.lower() for word, _ in counts.most_common(2 * _GUESSED_WORDS))
    words = dict.fromkeys(chain(common, *replacements.values()))
    return list(words)[:_GUESSED_WORDS]


def _enough_steps(words: int, pairs: Sequence[Pair]) -> int:
    again = (_PASSES_OVER_PAIRS - 1) * sum(len(source) for source, _ in pairs)
    return max(ceil((words + again) * _PIECES_PER_WORD / (_ROWS * ROW_LENGTH)), 20)
