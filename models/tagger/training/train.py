"""From text or corrected pairs to a tagger's folder."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from math import ceil
from pathlib import Path
from random import Random

import keras
import numpy as np

from nivaradi.models.errors import NivaradiError
from nivaradi.models.folder import Manifest, Source, writing
from nivaradi.models.spelling.words import split
from nivaradi.models.tagger.model import FORMAT_VERSION, KIND
from nivaradi.models.tagger.training.batches import ROW_LENGTH, pack
from nivaradi.models.tagger.training.errors.generator import generate
from nivaradi.models.tagger.training.errors.lexicon import Lexicon
from nivaradi.models.tagger.training.example import Example
from nivaradi.models.tagger.training.fitting import Fitting
from nivaradi.models.tagger.training.graph import write_graph
from nivaradi.models.tagger.training.network import Network
from nivaradi.models.tagger.training.pairs import Pair, labelled_pairs
from nivaradi.models.tagger.training.start import PRETRAINED, SHIPPED, open_base

_ROWS = 20
_GUESSED_WORDS = 8000
_CALIBRATION_SENTENCES = 120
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
    forms = lexicon.forms = start.forms or lexicon.forms
    sentences = chain(map(split, lines), (source for source, _ in pairs))
    fitting = (s for s in sentences if s and len(start.pieces.encode(s)[0]) < ROW_LENGTH - 8)
    samples = [start.pieces.inputs(s) for s, _ in zip(fitting, range(_CALIBRATION_SENTENCES))]  # noqa: B905
    if not samples:
        raise NivaradiError("There is no sentence to learn from. Put one on each line.")
    guessed = _guessed_words(lexicon.counts, start.replacements)
    steps = recipe.steps or _enough_steps(lexicon.counts.total(), pairs)
    rate = recipe.rate or (_FINE_TUNING_RATE if start.forms else _FIRST_RATE)

    keras.utils.set_random_seed(recipe.seed)
    keras.config.set_dtype_policy("mixed_bfloat16" if recipe.bfloat16 else "float32")
    network = Network(start.weights, np.stack([*map(start.pieces.word_vector, guessed)]))
    checkpoint = _checkpoint(out, (lines, pairs, base, recipe.seed))
    run = Fitting(network, checkpoint)
    if run.progress.step:
        report(f"Resuming after step {run.progress.step}, from {checkpoint}")
    random = Random(f"{recipe.seed} {run.progress.step}")
    examples = _examples(lines, pairs, lexicon, random, run.progress.examples)
    word_ids = {word: index for index, word in enumerate(guessed)}
    run.run(pack(run.progress.watch(examples), start.pieces, word_ids, _ROWS), steps, rate, report)

    report("Exporting to int8")
    replacements = run.progress.replacements
    for word, choices in start.replacements.items():
        replacements[word].update(choices)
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
    with writing(out, manifest) as folder:
        write_graph(network.learnt(), samples, folder / "encoder.onnx")
        start.pieces.write(folder)
        forms.write(folder / "forms.tsv")
        (folder / "replacements.json").write_text(json.dumps(replacements, default=sorted))
    checkpoint.unlink()


def _examples(
    lines: Sequence[str], pairs: Sequence[Pair], lexicon: Lexicon, random: Random, done: int
) -> Iterator[Example]:
    """Generated and real errors by turns, going on after the `done` already seen."""
    streams = [labelled_pairs(pairs, lexicon.forms, random)] if pairs else []
    if lines:
        at = done // (len(streams) + 1) % len(lines)
        streams.append(generate([*lines[at:], *lines[:at]], lexicon, random))
    return chain.from_iterable(zip(*streams, strict=True))


def _guessed_words(counts: Counter[str], replacements: dict[str, list[str]]) -> list[str]:
    common = (word.lower() for word, _ in counts.most_common(2 * _GUESSED_WORDS))
    words = dict.fromkeys(chain(common, *replacements.values()))
    return list(words)[:_GUESSED_WORDS]


def _enough_steps(words: int, pairs: Sequence[Pair]) -> int:
    again = (_PASSES_OVER_PAIRS - 1) * sum(len(source) for source, _ in pairs)
    return max(ceil((words + again) * _PIECES_PER_WORD / (_ROWS * ROW_LENGTH)), 20)


def _checkpoint(out: Path, run: object) -> Path:
    """Beside the model, and named for its data, so that only the same run resumes from it."""
    out = out.resolve()
    out.parent.mkdir(parents=True, exist_ok=True)
    digest = hashlib.sha256(json.dumps(run).encode()).hexdigest()[:8]
    return out.with_name(f"{out.name}.checkpoint-{digest}.npz")
