"""Trains a translator on pairs of sentences. Each epoch is a stage that a killed run keeps."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

from nivaradi.models.folder import Manifest, Source, writing
from nivaradi.models.lstm.model import CURVES, FORMAT_VERSION, KIND, Translator
from nivaradi.models.lstm.normalization import learn_spellings, respell
from nivaradi.models.lstm.settings import Settings
from nivaradi.models.lstm.training.batches import Example
from nivaradi.models.lstm.training.fitting import Fitting
from nivaradi.models.lstm.vocabulary import Vocabulary, Words
from nivaradi.models.stages import Stages, resumable

Pair = tuple[Words, Words]
_CHECKPOINT = "checkpoint.npz"


@dataclass(frozen=True)
class Corpus:
    pairs: Sequence[Pair]
    dev: Sequence[Pair] = ()
    """Measured after each epoch, for the curves alone."""
    dictionary: Mapping[str, str] | None = None
    """Misspellings and slang, with what they stand for. None turns all normalization off."""
    sources: Sequence[Source] = ()


def train(corpus: Corpus, settings: Settings, out: Path, report: Callable[[str], None]) -> None:
    with resumable(out, (corpus, settings), report) as stages:
        translator = _untrained(corpus, settings.vocabulary)
        examples, dev = (_numbered(translator, pairs) for pairs in (corpus.pairs, corpus.dev))
        sizes = len(translator.source), len(translator.target)
        report(f"{len(examples):,} pairs, {sizes[0]:,} source words, {sizes[1]:,} target words")
        fitting = Fitting(*sizes, settings)
        epochs = settings.epochs_for(len(examples))
        curves = _fit(fitting, examples, dev, epochs, stages)
        translator.weights = fitting.network.to_numpy()

        recipe = asdict(settings) | {
            "epochs": epochs,
            "pairs": len(examples),
            "normalization": corpus.dictionary is not None,
        }
        manifest = Manifest(
            kind=KIND,
            format_version=FORMAT_VERSION,
            recipe=recipe,
            seed=recipe.pop("seed"),
            sources=list(corpus.sources),
        )
        for name, measured in {"training": examples, "dev": dev}.items():
            if measured:
                loss, accuracy = fitting.measure(measured)
                manifest.scores |= {f"{name}_loss": loss, f"{name}_accuracy": accuracy}
                report(f"{name} pairs: loss {loss:.3f}, {accuracy:.1f}% of words right")
        with writing(out, manifest) as folder:
            translator.save(folder)
            (folder / CURVES).write_text(curves)


def _untrained(corpus: Corpus, limit: int) -> Translator:
    sources: Sequence[Words] = [source for source, _ in corpus.pairs]
    targets = [target for _, target in corpus.pairs]
    longest = max(map(len, sources)), max(map(len, targets))
    spellings = None
    if corpus.dictionary is not None:
        spellings = learn_spellings(sources, corpus.dictionary)
        sources = [respell(words, spellings, None) for words in sources]
    sides = Vocabulary.of(sources, limit), Vocabulary.of(targets, limit)
    return Translator(*sides, spellings, *longest, weights={})


def _numbered(translator: Translator, pairs: Sequence[Pair]) -> list[Example]:
    return [(translator.encode(one), translator.target.encode(other)) for one, other in pairs]


def _fit(
    fitting: Fitting, examples: list[Example], dev: list[Example], epochs: int, stages: Stages
) -> str:
    """Run the epochs that remain, and return the curves of them all as a table."""
    columns = ["loss", "dev_loss", "dev_accuracy"] if dev else ["loss"]
    folders: list[Path] = []
    last_run = 0

    def run_epoch(epoch: int, folder: Path) -> None:
        nonlocal last_run
        if last_run != epoch - 1:
            fitting.restore(folders[-1] / _CHECKPOINT)
        last_run = epoch
        figures = [
            fitting.run_epoch(examples, epoch, epochs),
            *(fitting.measure(dev) if dev else ()),
        ]
        cells = [f"{figure:.4f}" for figure in figures]
        stages.report("  " + ", ".join(map(" ".join, zip(columns, cells, strict=True))))
        (folder / CURVES).write_text("\t".join([str(epoch), *cells]) + "\n")
        fitting.save(folder / _CHECKPOINT)

    for epoch in range(1, epochs + 1):
        folders.append(stages.run(f"epoch {epoch} of {epochs}", partial(run_epoch, epoch)))
        if epoch > 1:
            (folders[-2] / _CHECKPOINT).unlink(missing_ok=True)
    fitting.restore(folders[-1] / _CHECKPOINT)
    header = "\t".join(["epoch", *columns]) + "\n"
    return header + "".join((folder / CURVES).read_text() for folder in folders)
