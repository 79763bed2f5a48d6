"""Trains a translator on sentence pairs, with a checkpoint after each epoch."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

from nivaradi.models.checkpoints import Checkpoints, resumable
from nivaradi.models.folder import Manifest, Source, writing
from nivaradi.models.lstm.model import CURVES, FORMAT_VERSION, KIND, LstmTranslator
from nivaradi.models.lstm.normalization import learn_spellings, normalize_words
from nivaradi.models.lstm.settings import LstmSettings
from nivaradi.models.lstm.training.batches import Example
from nivaradi.models.lstm.training.trainer import LstmTrainer
from nivaradi.models.lstm.vocabulary import Words, WordVocabulary

Pair = tuple[Words, Words]
_CHECKPOINT = "checkpoint.npz"


@dataclass(frozen=True)
class ParallelCorpus:
    pairs: Sequence[Pair]
    dev: Sequence[Pair] = ()
    """Measured after each epoch, for the curves alone."""
    dictionary: Mapping[str, str] | None = None
    """Misspellings and slang, with what they stand for. None turns all normalization off."""
    sources: Sequence[Source] = ()


def train(
    corpus: ParallelCorpus,
    settings: LstmSettings,
    out: Path,
    report: Callable[[str], None],
    advance: Callable[[int, int], None],
) -> None:
    """`advance` is called after each batch, with the batches done and their total."""
    with resumable(out, (corpus, settings), report) as stages:
        translator = _untrained(corpus, settings.vocabulary)
        examples, dev = (_encode_pairs(translator, pairs) for pairs in (corpus.pairs, corpus.dev))
        sizes = len(translator.source), len(translator.target)
        report(f"{len(examples):,} pairs, {sizes[0]:,} source words, {sizes[1]:,} target words")
        trainer = LstmTrainer(*sizes, settings, advance)
        epochs = settings.epochs_for(len(examples))
        curves = _fit(trainer, examples, dev, epochs, stages)
        translator.weights = trainer.network.to_numpy()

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
                loss, accuracy = trainer.measure(measured)
                manifest.scores |= {f"{name}_loss": loss, f"{name}_accuracy": accuracy}
                report(f"{name} pairs: loss {loss:.3f}, {accuracy:.1f}% of words right")
        with writing(out, manifest) as folder:
            translator.save(folder)
            (folder / CURVES).write_text(curves, "utf-8")


def _untrained(corpus: ParallelCorpus, limit: int) -> LstmTranslator:
    sources: Sequence[Words] = [source for source, _ in corpus.pairs]
    targets = [target for _, target in corpus.pairs]
    longest = max(map(len, sources)), max(map(len, targets))
    spellings = None
    if corpus.dictionary is not None:
        spellings = learn_spellings(sources, corpus.dictionary)
        sources = [normalize_words(words, spellings, None) for words in sources]
    sides = WordVocabulary.of(sources, limit), WordVocabulary.of(targets, limit)
    return LstmTranslator(*sides, spellings, *longest, weights={})


def _encode_pairs(translator: LstmTranslator, pairs: Sequence[Pair]) -> list[Example]:
    return [(translator.encode(one), translator.target.encode(other)) for one, other in pairs]


def _fit(
    trainer: LstmTrainer,
    examples: list[Example],
    dev: list[Example],
    epochs: int,
    stages: Checkpoints,
) -> str:
    """Run the epochs that remain, and return the curves of them all as a table."""
    columns = ["loss", "dev_loss", "dev_accuracy"] if dev else ["loss"]
    folders: list[Path] = []
    last_run = 0

    def run_epoch(epoch: int, folder: Path) -> None:
        nonlocal last_run
        if last_run != epoch - 1:
            trainer.restore(folders[-1] / _CHECKPOINT)
        last_run = epoch
        figures = [
            trainer.run_epoch(examples, epoch, epochs),
            *(trainer.measure(dev) if dev else ()),
        ]
        cells = [f"{figure:.4f}" for figure in figures]
        stages.report("  " + ", ".join(map(" ".join, zip(columns, cells, strict=True))))
        (folder / CURVES).write_text("\t".join([str(epoch), *cells]) + "\n", "utf-8")
        trainer.save(folder / _CHECKPOINT)

    for epoch in range(1, epochs + 1):
        folders.append(stages.run(f"epoch {epoch} of {epochs}", partial(run_epoch, epoch)))
        if epoch > 1:
            (folders[-2] / _CHECKPOINT).unlink(missing_ok=True)
    trainer.restore(folders[-1] / _CHECKPOINT)
    header = "\t".join(["epoch", *columns]) + "\n"
    return header + "".join((folder / CURVES).read_text("utf-8") for folder in folders)
