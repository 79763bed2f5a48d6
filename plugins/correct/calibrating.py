"""Gives a newly trained tagger a calibration of its own."""

import json
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from nivaradi.models.folder import BUNDLED, copy_model, read_manifest
from nivaradi.models.routing.router import Router
from nivaradi.models.spelling.speller import Speller
from nivaradi.models.tagger.model import CALIBRATION, Tagger
from nivaradi.processors.correct.calibration import CorrectedText, EditCollector, fit_calibration

# A few hundred sentences should adjust the base's weights, and thousands should replace them.
_L2_FROM_BASE, _L2_FROM_ZERO = 20.0, 8.0


def calibrate(folder: Path, texts: Sequence[CorrectedText]) -> None:
    """From nothing. `texts` are thousands of sentences that the tagger was not trained on."""
    tagger = Tagger(folder)
    collector = _collector(tagger)
    # What later passes see depends on the scores, so the second round is nearer the truth.
    for _ in range(2):
        tagger.calibration = fit_calibration(collector.collect(texts), {}, _L2_FROM_ZERO)
    _write(folder, tagger.calibration)


def recalibrate(
    folder: Path, base: Path, own: Sequence[CorrectedText], general: Sequence[CorrectedText]
) -> None:
    """Adjust the weights of `base` to the new tagger, and to the user's `own` held-out texts.

    The base was calibrated on more kinds of text than `general` has, so a fit to that would shift
    its weights even with no training. That shift is measured, and taken off.
    """
    old, new = Tagger(base), Tagger(folder)
    prior = old.calibration
    shifted = fit_calibration(_collector(old).collect(general), prior, _L2_FROM_BASE)
    fitted = fit_calibration(_collector(new).collect([*own, *general]), prior, _L2_FROM_BASE)
    shifts = {name: shifted[name] - weight for name, weight in prior.items()}
    _write(folder, {name: round(w - shifts.get(name, 0), 3) for name, w in fitted.items()})


def _collector(tagger: Tagger) -> EditCollector:
    return EditCollector(Speller(BUNDLED / "spelling"), Router.load().origins, tagger)


def _write(folder: Path, weights: dict[str, float]) -> None:
    with TemporaryDirectory() as scratch:
        path = Path(scratch, CALIBRATION)
        path.write_text(json.dumps(weights, indent=0) + "\n")
        copy_model(folder, folder, read_manifest(folder), path)
