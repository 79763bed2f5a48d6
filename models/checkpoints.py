"""Checkpoints: keeps each finished stage of a training run on disk, so a killed run can resume."""

import hashlib
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import msgspec

from nivaradi.models.errors import NivaradiError
from nivaradi.models.folder import check_replaceable


@dataclass(frozen=True)
class Checkpoints:
    folder: Path
    report: Callable[[str], None]

    def run(self, name: str, fill: Callable[[Path], object]) -> Path:
        """The folder of a stage's files. Unless the stage is finished, `fill` writes them first.

        For a resumed run to equal an unbroken one, a stage seeds its own random numbers and takes
        the results of earlier stages from their files.
        """
        finished = self.folder / name
        if finished.exists():
            self.report(f"{name}: resumed")
            return finished
        self.report(name)
        unfinished = self.folder / f"{name}.unfinished"
        shutil.rmtree(unfinished, ignore_errors=True)
        unfinished.mkdir()
        fill(unfinished)
        return unfinished.rename(finished)


@contextmanager
def resumable(out: Path, inputs: object, report: Callable[[str], None]) -> Iterator[Checkpoints]:
    """The stages of the run that writes `out`. They lie beside it until the block ends well.

    `inputs` is all that decides the result, the data itself included, as values that JSON could
    hold or dataclasses of them. Stages made from other inputs are thrown away.
    """
    check_replaceable(out)
    out = out.resolve()
    folder = out.with_name(f".{out.name.removeprefix('.')}.stages")
    fingerprint = hashlib.sha256(msgspec.msgpack.encode(inputs, order="deterministic")).hexdigest()
    marker = folder / f"inputs-{fingerprint}"
    try:
        if folder.exists() and not marker.exists():
            report("The data or settings differ from the unfinished run's. Starting again.")
            shutil.rmtree(folder)
        marker.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise NivaradiError(f"Cannot write to {out.parent}: {error.strerror}") from error
    yield Checkpoints(folder, report)
    shutil.rmtree(folder)
