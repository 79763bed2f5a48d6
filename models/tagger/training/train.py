"""From text or corrected pairs to a tagger's folder."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice
from math import ceil
from pathlib import Path
from random import Random

import keras
import numpy as np
from safetensors.numpy import load_file, save_file

from nivaradi.models.checkpoints import Checkpoints, resumable
from nivaradi.models.errors import NivaradiError
from nivaradi.models.folder import Manifest, Source, writing
from nivaradi.models.spelling.words import split
from nivaradi.models.tagger.model import CALIBRATION, FORMAT_VERSION, KIND
from nivaradi.models.tagger.subwords import Inputs, Subwords
from nivaradi.models.tagger.training.base_model import PRETRAINED, SHIPPED, InitialModel, open_base
from nivaradi.models.tagger.training.batches import ROW_LENGTH, pack
from nivaradi.models.tagger.training.data import ExampleSource, TaggerData
from nivaradi.models.tagger.training.errors.lexicon import CorpusLexicon
from nivaradi.models.tagger.training.example import Example
from nivaradi.models.tagger.training.export import measure_features, write_graph
from nivaradi.models.tagger.training.network import TaggerNetwork
from nivaradi.models.tagger.training.pruning import pruned
from nivaradi.models.tagger.training.trainer import TaggerTrainer
from nivaradi.models.tagger.training.weights import Weights
from nivaradi.models.tagger.training.whitening import whitenings

_SAMPLES = 250
_PRUNING_ROUNDS = 10
_FIRST_RATE, _FINE_TUNING_RATE = 1.1e-3, 3e-4
# With pairs alone there is little text to rehearse, and a higher rate forgets.
_ADAPTING_RATE = 1.5e-4
_SUBWORDS_PER_WORD = 1.35
# Adapting to pairs alone takes small steps, so that a few hundred pairs make enough of them.
_ROWS, _ADAPTING_ROWS = 32, 8
_PASSES_OVER_PAIRS = 70
_FEWEST_STEPS, _MOST_ADAPTING_STEPS = 20, 600
_VALIDATION_BATCHES = 5


@dataclass(frozen=True)
class TaggerRecipe:
    """None leaves the choice to the kind and the amount of data."""

    base: str | None = None
    steps: int | None = None
    rate: float | None = None
    seed: int = 0
    bfloat16: bool = False


def train(
    data: TaggerData,
    recipe: TaggerRecipe,
    out: Path,
    sources: list[Source],
    report: Callable[[str], None],
    advance: Callable[[int, int], None],
) -> None:
    """The folder has its base's calibration, which the caller should fit again."""
    report("Reading the text")
    lexicon = CorpusLexicon(data.correct_sentences())
    base = recipe.base or (SHIPPED if data.pairs else PRETRAINED)
    start = open_base(base, lexicon.counts)
    lexicon.forms = start.forms or lexicon.forms
    sentences = chain(map(split, data.lines), (pair[0] for pair in (*data.rehearsal, *data.pairs)))
    if not (samples := _samples(sentences, start.subwords)):
        raise NivaradiError("There is no sentence to learn from. Put one on each line.")
    source = ExampleSource(data, lexicon)
    vocabulary = source.output_vocabulary(start.replacements)
    word_ids = {word: index for index, word in enumerate(vocabulary)}
    # A handful of sentences would not show how large the activations get, and int8 would clip them.
    samples = [*samples, *_samples(_jumbled(vocabulary), start.subwords)][:_SAMPLES]
    rows = _ROWS if data.lines else _ADAPTING_ROWS
    steps = recipe.steps or _enough_steps(data, rows)
    tuning_rate = _FINE_TUNING_RATE if data.lines else _ADAPTING_RATE
    rate = recipe.rate or (tuning_rate if start.forms else _FIRST_RATE)
    with resumable(out, (data, base, recipe.seed), report) as stages:
        if not start.forms:
            start.weights = _pruned_once(start, source.stream(Random(f"{recipe.seed} 0")), stages)
        network = _network(start, samples, vocabulary, recipe)
        trainer = TaggerTrainer(network, stages.folder / "checkpoint.npz")
        state = trainer.state
        if state.step:
            report(f"Resuming after step {state.step}")
        examples = source.stream(Random(f"{recipe.seed} {state.step}"), state.examples)
        validation = [
            [*islice(pack(iter(own), start.subwords, word_ids, rows), _VALIDATION_BATCHES)]
            for own in map(source.labelled, data.validation)
        ]
        batches = pack(state.watch(examples), start.subwords, word_ids, rows)
        trainer.run(batches, [*filter(None, validation)], steps, rate, report, advance)

        report("Exporting to int8")
        # A folder is shared with its manifest, so that names no path.
        made = {"base": Path(base).name, "steps": state.step, "rate": rate}
        manifest = Manifest(
            kind=KIND,
            format_version=FORMAT_VERSION,
            recipe=made | {"sentences": len(data.lines), "pairs": len(data.pairs)},
            seed=recipe.seed,
            sources=[*dict.fromkeys(start.sources + sources)],
        )
        with writing(out, manifest) as folder:
            write_graph(network.learnt(), samples, folder / "encoder.onnx")
            start.subwords.write(folder)
            lexicon.forms.write(folder / "forms.tsv.xz")
            choices = _replacements(start.replacements, state.replacements, word_ids)
            (folder / "replacements.json").write_text(json.dumps(choices, separators=(",", ":")))
            (folder / CALIBRATION).write_text(json.dumps(start.calibration))


def _replacements(
    old: Mapping[str, list[str]], seen: Mapping[str, set[str]], trained: Mapping[str, int]
) -> dict[str, list[str]]:
    """A phrase that the head was not trained on would take probability from its first word."""
    new = {word: {t for t in own if t in trained or " " not in t} for word, own in seen.items()}
    merged = ((word, sorted({*old.get(word, ()), *new.get(word, ())})) for word in {*old, *new})
    return {word: choices for word, choices in sorted(merged) if choices}


def _samples(sentences: Iterator[list[str]], subwords: Subwords) -> list[Inputs]:
    """The next few sentences, to measure the encoder's activations on."""
    encoded = map(subwords.encode, filter(None, sentences))
    fitting = (sentence for sentence in encoded if len(sentence.ids) <= ROW_LENGTH)
    return [subwords.inputs([sentence]) for sentence in islice(fitting, _SAMPLES)]


def _jumbled(words: list[str]) -> Iterator[list[str]]:
    random = Random(0)
    return ([*random.choices(words, k=15), "."] for _ in range(_SAMPLES))


def _pruned_once(start: InitialModel, examples: Iterator[Example], stages: Checkpoints) -> Weights:
    """On faulty sentences, so that the neurons which respond to an error are kept."""

    def fill(folder: Path) -> None:
        faulty = ([item.word for item in example[:-1]] for example in examples)
        rounds = (_samples(faulty, start.subwords) for _ in range(_PRUNING_ROUNDS))
        features = (measure_features(start.weights, samples) for samples in rounds)
        save_file(pruned(start.weights, features), folder / "weights.safetensors")

    return load_file(stages.run("Pruning the encoder", fill) / "weights.safetensors")


def _network(
    start: InitialModel, samples: list[Inputs], vocabulary: list[str], recipe: TaggerRecipe
) -> TaggerNetwork:
    keras.utils.set_random_seed(recipe.seed)
    keras.config.set_dtype_policy("mixed_bfloat16" if recipe.bfloat16 else "float32")
    word_vectors = np.stack([*map(start.subwords.word_vector, vocabulary)])
    features = measure_features(start.weights, samples)
    return TaggerNetwork(start.weights, whitenings(features), word_vectors)


def _enough_steps(data: TaggerData, rows: int) -> int:
    """To read the text once, or the pairs and what is mixed with them several times."""
    words = sum(len(line.split()) for line in data.lines)
    words = words or _PASSES_OVER_PAIRS * sum(len(source) for source, _ in data.pairs)
    steps = max(ceil(words * _SUBWORDS_PER_WORD / (rows * ROW_LENGTH)), _FEWEST_STEPS)
    return steps if data.lines else min(steps, _MOST_ADAPTING_STEPS)
