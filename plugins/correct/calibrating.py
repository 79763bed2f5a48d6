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


def calibrate(folder: Path, texts: Sequence[CorrectedText], from_base: bool = True) -> None:
    """`texts` must be ones that the tagger was not trained on."""
    tagger = Tagger(folder)
    origins = Router.load(BUNDLED / "routing").origins
    collector = EditCollector(Speller(BUNDLED / "spelling"), origins, tagger)
    if from_base:
        weights = fit_calibration(collector.collect(texts), tagger.calibration, _L2_FROM_BASE)
    else:
        # What later passes see depends on the scores, so the second round is nearer the truth.
        for _ in range(2):
            weights = fit_calibration(collector.collect(texts), {}, _L2_FROM_ZERO)
            tagger.calibration = weights
    with TemporaryDirectory() as scratch:
        path = Path(scratch, CALIBRATION)
        path.write_text(json.dumps(weights, indent=0) + "\n")
        copy_model(folder, folder, read_manifest(folder), path)
