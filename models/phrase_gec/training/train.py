"""A whole training run, from lines of text to a model folder."""

from collections.abc import Callable, Sequence
from pathlib import Path

from nivaradi.models.checkpoints import resumable
from nivaradi.models.folder import Source
from nivaradi.models.phrase_gec.model import FORMAT_VERSION
from nivaradi.models.phrase_gec.settings import PhraseGecSettings
from nivaradi.models.phrase_gec.training.monolingual import MonolingualCorpus, learn_segmenter
from nivaradi.models.phrase_gec.training.refinement import IterativeRefinement
from nivaradi.models.phrase_gec.training.tuning import DevSet


def train(
    faulty: Sequence[str],
    clean: Sequence[str],
    dev: DevSet | None,
    settings: PhraseGecSettings,
    out: Path,
    sources: list[Source],
    report: Callable[[str], None],
) -> None:
    """Write the iteration that does best on `dev` or, without one, the last."""
    with resumable(out, (FORMAT_VERSION, faulty, clean, dev, settings), report) as stages:
        segmenter = learn_segmenter(stages, settings, lambda: clean, lambda: faulty)
        refiner = IterativeRefinement(
            MonolingualCorpus("faulty", lambda: faulty, segmenter, stages, settings),
            MonolingualCorpus("clean", lambda: clean, segmenter, stages, settings),
            dev,
            settings,
            stages,
        )
        iterations = list(refiner.correctors())
        best = max(iterations, key=lambda it: (*it.scores.values(), it.number))
        scores = {
            f"dev {metric}, iteration {iteration.number}": round(score, 2)
            for iteration in iterations
            for metric, score in iteration.scores.items()
        }
        refiner.write(best, out, sources, scores)
    report(f"Kept iteration {best.number}")
