"""The paper's Algorithm 1: a table from embeddings, then tables from text that it translates."""

import json
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from itertools import islice
from pathlib import Path

from nivaradi.models.folder import Manifest, Source, writing
from nivaradi.models.ngram import kneser_ney, trie
from nivaradi.models.phrase_gec import model
from nivaradi.models.phrase_gec.classes import ClassModel
from nivaradi.models.phrase_gec.context import operations
from nivaradi.models.phrase_gec.settings import USABLE_LENGTHS, Refinement, Settings, SpellingOrder
from nivaradi.models.phrase_gec.spelling import SpellingPass
from nivaradi.models.phrase_gec.system import FEATURES, System
from nivaradi.models.phrase_gec.table import PhraseTable
from nivaradi.models.phrase_gec.text import Segmenter
from nivaradi.models.phrase_gec.training.extraction import extract
from nivaradi.models.phrase_gec.training.induction import induce
from nivaradi.models.phrase_gec.training.mapping import map_embeddings
from nivaradi.models.phrase_gec.training.sides import Side
from nivaradi.models.phrase_gec.training.subwords import with_spelling
from nivaradi.models.phrase_gec.training.tuning import DevSet, tune
from nivaradi.models.stages import Stages

_DEFAULT_WEIGHTS = json.loads(Path(__file__).with_name("weights.json").read_bytes())
_OPERATION_ORDER = 5


@dataclass(frozen=True)
class Iteration:
    """A system that translates into `target`, as folders of finished stages."""

    number: int
    target: Side
    table: Path
    weights: Path

    @property
    def scores(self) -> dict[str, float]:
        """On the dev set, if there is one."""
        scores: dict[str, float] = json.loads((self.weights / "scores.json").read_bytes())
        return scores


@dataclass(frozen=True)
class Algorithm:
    faulty: Side
    clean: Side
    dev: DevSet | None
    settings: Settings
    stages: Stages
    """For all that depends on `dev`. The rest is kept with the faulty side's stages."""

    def correctors(self) -> Iterator[Iteration]:
        """The system from faulty to clean text after each iteration."""
        faulty, clean = self.faulty, self.clean
        if self.settings.refinement is Refinement.FORWARD or not self.settings.iterations:
            yield (corrector := self._initial(faulty, clean))
            for number in range(1, self.settings.iterations + 1):
                yield (corrector := self._refined(number, corrector, faulty, clean))
        else:
            spoiler = self._initial(clean, faulty)
            for number in range(1, self.settings.iterations + 1):
                yield (corrector := self._refined(number, spoiler, clean, clean))
                if number < self.settings.iterations:
                    spoiler = self._refined(number, corrector, faulty, faulty)

    def write(
        self, iteration: Iteration, out: Path, sources: list[Source], scores: dict[str, float]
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

    def _initial(self, source: Side, target: Side) -> Iteration:
        stages, share = self.faulty.stages, self.settings.subwords

        def fill(folder: Path) -> None:
            dimension = min(source.dimension, target.dimension)
            embeddings = source.embeddings(dimension), target.embeddings(dimension)
            stages.report("  self-learning")
            mapping = map_embeddings(*embeddings, self.settings.seed)
            stages.report(f"  self-learning paired {mapping.agreement:.0%} of the shared words")
            sides = [mapping.source, mapping.target]
            if share:
                sides = [with_spelling(side, share, self.settings.seed) for side in sides]
            induce(*sides).save(folder)

        name = f"mapping and table 0, {source.name} to {target.name}"
        table = stages.run(f"{name}, subwords {share}" if share else name, fill)
        return self._tuned(f"0 to {target.name}", 0, target, table, _DEFAULT_WEIGHTS["initial"])

    def _refined(self, number: int, teacher: Iteration, read: Side, target: Side) -> Iteration:
        """Learn to translate into `target` from what `teacher` makes of the text of `read`."""
        name = f"{number} to {target.name}, {self.settings.refinement}"

        def fill(folder: Path) -> None:
            system = self._system(teacher.target, teacher.table)(
                model.load_weights(teacher.weights)
            )
            fitting = (pieces for pieces in read.sentences() if len(pieces) in USABLE_LENGTHS)
            pairs = [(p, system.translate(p)) for p in islice(fitting, self.settings.synthetic)]
            pairs = [pair for pair in pairs if len(pair[1]) in USABLE_LENGTHS]
            changed = sum(old != new for old, new in pairs)
            self.stages.report(f"  {changed:,} of {len(pairs):,} sentences were changed")
            sources, targets = list(zip(*pairs, strict=True))[:: -1 if read is target else 1]
            extract(sources, targets).save(folder)
            units = map(operations, sources, targets)
            trie.write(kneser_ney.estimate(units, _OPERATION_ORDER), folder / model.OPERATION_MODEL)

        table = self.stages.run(f"table {name}", fill)
        return self._tuned(name, number, target, table, _DEFAULT_WEIGHTS["refined"])

    def _tuned(
        self, name: str, number: int, target: Side, table: Path, defaults: dict[str, float]
    ) -> Iteration:
        system_with = self._system(target, table)

        def fill(folder: Path) -> None:
            weights: Sequence[float] = [defaults[feature] for feature in FEATURES]
            scores = {}
            if self.dev:
                corrects = target is self.clean
                spells = corrects and self.settings.spelling is SpellingOrder.BEFORE
                weights, scores[self.dev.metric] = tune(
                    system_with,
                    weights,
                    self.dev if corrects else self.dev.reversed(),
                    Segmenter.load(target.segmenter),
                    SpellingPass.load(target.word_list).correct if spells else list,
                )
                self.stages.report(f"  dev {self.dev.metric} {scores[self.dev.metric]:.2f}")
            by_name = dict(zip(FEATURES, weights, strict=True))
            (folder / model.WEIGHTS).write_text(json.dumps(by_name, indent=2))
            (folder / "scores.json").write_text(json.dumps(scores))

        return Iteration(number, target, table, self.stages.run(f"weights {name}", fill))

    def _system(self, target: Side, table: Path) -> "partial[System]":
        # As in the paper, the system that makes errors has no class model.
        classes = ClassModel(target.class_model) if target is self.clean else None
        models = model.load_context(target.word_model, classes, table)
        return partial(System, PhraseTable.load(table), models)
