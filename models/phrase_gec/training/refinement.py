"""Iterative refinement, the paper's Algorithm 1.

The first phrase table comes from embeddings, and each later one from synthetic sentence pairs
that the last system translated.
"""

import json
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from itertools import islice
from pathlib import Path

from nivaradi.models.checkpoints import Checkpoints
from nivaradi.models.folder import Manifest, Source, writing
from nivaradi.models.ngram import kneser_ney, trie
from nivaradi.models.phrase_gec import model
from nivaradi.models.phrase_gec.class_lm import ClassLanguageModel
from nivaradi.models.phrase_gec.phrase_table import PhraseTable
from nivaradi.models.phrase_gec.segmentation import BpeSegmenter
from nivaradi.models.phrase_gec.settings import (
    USABLE_LENGTHS,
    Method,
    PhraseGecSettings,
    Refinement,
    SpellingOrder,
)
from nivaradi.models.phrase_gec.smt import FEATURES, PhraseBasedSystem
from nivaradi.models.phrase_gec.stateful_features import StatefulFeatures, operations
from nivaradi.models.phrase_gec.training.embeddings import Embeddings
from nivaradi.models.phrase_gec.training.extraction import extract
from nivaradi.models.phrase_gec.training.induction import induce
from nivaradi.models.phrase_gec.training.low_resource import with_spelling, with_words_of
from nivaradi.models.phrase_gec.training.mapping import map_embeddings
from nivaradi.models.phrase_gec.training.monolingual import MonolingualCorpus
from nivaradi.models.phrase_gec.training.tuning import DevSet, tune

_OPERATION_ORDER = 5


@dataclass(frozen=True)
class TunedIteration:
    """A system that translates into `target`, as folders of finished stages."""

    number: int
    target: MonolingualCorpus
    table: Path
    weights: Path

    @property
    def scores(self) -> dict[str, float]:
        """On the dev set, if there is one."""
        scores: dict[str, float] = json.loads((self.weights / "scores.json").read_bytes())
        return scores


@dataclass(frozen=True)
class IterativeRefinement:
    faulty: MonolingualCorpus
    clean: MonolingualCorpus
    dev: DevSet | None
    settings: PhraseGecSettings
    stages: Checkpoints
    """For all that depends on `dev`. The rest is kept with the faulty side's stages."""

    def correctors(self) -> Iterator[TunedIteration]:
        """The system from faulty to clean text after each iteration."""
        faulty, clean = self.faulty, self.clean
        if self.settings.refinement is Refinement.FORWARD or not self.settings.iterations:
            yield (corrector := self._initial(clean))
            for number in range(1, self.settings.iterations + 1):
                yield (corrector := self._refined(number, corrector, faulty, clean))
        else:
            error_generator = self._initial(faulty)
            for number in range(1, self.settings.iterations + 1):
                yield (corrector := self._refined(number, error_generator, clean, clean))
                if number < self.settings.iterations:
                    error_generator = self._refined(number, corrector, faulty, faulty)

    def write(
        self, iteration: TunedIteration, out: Path, sources: list[Source], scores: dict[str, float]
    ) -> None:
        manifest = Manifest(
            kind=model.KIND,
            format_version=model.FORMAT_VERSION,
            recipe=asdict(self.settings) | {"iteration": iteration.number},
            seed=self.settings.seed,
            sources=sources,
            scores=scores,
        )
        clean = self.clean
        parts = (clean.segmenter, clean.word_list, clean.word_model, clean.class_model)
        with writing(out, manifest) as folder:
            for part in (*parts, iteration.table):
                shutil.copytree(part, folder, dirs_exist_ok=True)
            shutil.copy(iteration.weights / model.WEIGHTS, folder)

    def _initial(self, target: MonolingualCorpus) -> TunedIteration:
        return self._tuned(f"0 to {target.name}", 0, target, self._first_table(target))

    def _first_table(self, target: MonolingualCorpus) -> Path:
        def fill(folder: Path) -> None:
            mapped = self._mapped()
            source = self.faulty if target is self.clean else self.clean
            given, produced = (Embeddings.load(mapped / side.name) for side in (source, target))
            if self._adapted:
                given = with_spelling(with_words_of(given, produced), self.settings.seed)
                produced = with_spelling(produced, self.settings.seed)
            induce(given, produced, by_length=self._adapted).save(folder)

        return self.faulty.stages.run(f"table 0 to {target.name}, {self.settings.method}", fill)

    def _mapped(self) -> Path:
        """A folder for each side, with its embeddings in the space that they share."""
        sides, stages = (self.faulty, self.clean), self.faulty.stages

        def fill(folder: Path) -> None:
            dimension = min(side.dimension for side in sides)
            faulty, clean = (side.embeddings(dimension) for side in sides)
            *mapped, agreement = map_embeddings(faulty, clean, self.settings.seed)
            stages.report(f"  self-learning paired {agreement:.0%} of the shared words")
            for side, embeddings in zip(sides, mapped, strict=True):
                (folder / side.name).mkdir()
                embeddings.save(folder / side.name)

        return stages.run("mapping", fill)

    def _refined(
        self,
        number: int,
        teacher: TunedIteration,
        read: MonolingualCorpus,
        target: MonolingualCorpus,
    ) -> TunedIteration:
        """Learn to translate into `target` from what `teacher` makes of the text of `read`."""
        name = f"{number} to {target.name}, {self.settings.refinement}"

        def fill(folder: Path) -> None:
            system = PhraseBasedSystem(
                PhraseTable.load(teacher.table),
                self._stateful_features(teacher.target, teacher.table),
                model.load_weights(teacher.weights),
            )
            fitting = (pieces for pieces in read.sentences() if len(pieces) in USABLE_LENGTHS)
            pairs = [(p, system.translate(p)) for p in islice(fitting, self.settings.synthetic)]
            pairs = [pair for pair in pairs if len(pair[1]) in USABLE_LENGTHS]
            changed = sum(old != new for old, new in pairs)
            self.stages.report(f"  {changed:,} of {len(pairs):,} sentences were changed")
            sources, targets = list(zip(*pairs, strict=True))[:: -1 if read is target else 1]
            table = extract(sources, targets)
            if self._adapted:
                # So few sentences hold only some of the changes that the first table can make.
                table = table.filled_from(PhraseTable.load(self._first_table(target)))
            table.save(folder)
            units = map(operations, sources, targets)
            trie.write(kneser_ney.estimate(units, _OPERATION_ORDER), folder / model.OPERATION_MODEL)

        return self._tuned(name, number, target, self.stages.run(f"table {name}", fill))

    def _tuned(
        self, name: str, number: int, target: MonolingualCorpus, table: Path
    ) -> TunedIteration:
        def fill(folder: Path) -> None:
            weights: Sequence[float] = model.load_weights(Path(__file__).parent)
            scores = {}
            if self.dev:
                corrects = target is self.clean
                spells = corrects and self.settings.spelling is SpellingOrder.BEFORE
                weights, scores[self.dev.metric] = tune(
                    partial(
                        PhraseBasedSystem,
                        PhraseTable.load(table),
                        self._stateful_features(target, table),
                    ),
                    weights,
                    self.dev if corrects else self.dev.reversed(),
                    BpeSegmenter.load(target.segmenter),
                    self.clean.spelling(self.settings.method).correct if spells else list,
                )
                self.stages.report(f"  dev {self.dev.metric} {scores[self.dev.metric]:.2f}")
            by_name = dict(zip(FEATURES, weights, strict=True))
            (folder / model.WEIGHTS).write_text(json.dumps(by_name, indent=2), "utf-8")
            (folder / "scores.json").write_text(json.dumps(scores), "utf-8")

        return TunedIteration(number, target, table, self.stages.run(f"weights {name}", fill))

    def _stateful_features(self, target: MonolingualCorpus, table: Path) -> StatefulFeatures:
        # As in the paper, the system that makes errors has no class model.
        classes = ClassLanguageModel(target.class_model) if target is self.clean else None
        return model.load_stateful_features(target.word_model, classes, table)

    @property
    def _adapted(self) -> bool:
        return self.settings.method is Method.ADAPTED
