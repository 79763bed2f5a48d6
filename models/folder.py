"""A model is a folder of files, with a manifest that says what it is and how it was made."""

import hashlib
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from nivaradi.models.errors import ModelError, NivaradiError

BUNDLED = Path(__file__).parent / "bundled"
MANIFEST = "manifest.json"


class Source(msgspec.Struct, frozen=True):
    """Data that a model was trained on."""

    name: str
    credit: str = ""
    licence: str = ""


class Manifest(msgspec.Struct, kw_only=True):
    kind: str
    format_version: int
    recipe: dict[str, Any] = {}
    seed: int = 0
    sources: list[Source] = []
    scores: dict[str, float] = {}
    checksums: dict[str, str] = {}


def read_manifest(folder: Path) -> Manifest:
    try:
        return msgspec.json.decode((folder / MANIFEST).read_bytes(), type=Manifest)
    except OSError as error:
        raise ModelError(f"{folder} is not a model: {MANIFEST}: {error.strerror}") from error
    except msgspec.DecodeError as error:
        raise ModelError(f"The model in {folder} is damaged: {MANIFEST}: {error}") from error


def write_manifest(folder: Path, manifest: Manifest) -> None:
    (folder / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")


def verify(folder: Path, kind: str, format_version: int) -> Manifest:
    """Return the manifest of a folder that is whole, and of a kind and format that we can read."""
    manifest = read_manifest(folder)
    if manifest.kind != kind:
        raise ModelError(f"{folder} holds a {manifest.kind} model, not a {kind} model.")
    if manifest.format_version > format_version:
        raise ModelError(
            f"The model in {folder} has format {manifest.format_version}, and this release reads "
            f"up to {format_version}. Upgrade Nivaradi."
        )
    for name, checksum in manifest.checksums.items():
        if not (folder / name).is_file():
            raise ModelError(f"The model in {folder} is damaged: {name} is missing.")
        if _checksum(folder / name) != checksum:
            raise ModelError(f"The model in {folder} is damaged: {name} has been changed.")
    return manifest


def check_replaceable(folder: Path) -> None:
    """Refuse a destination that holds anything but a model. Call it before long training."""
    if not folder.exists():
        return
    if not folder.is_dir():
        raise NivaradiError(f"{folder} is a file. A model needs a folder.")
    known = {MANIFEST, *read_manifest(folder).checksums} if (folder / MANIFEST).exists() else set()
    if other_files := sorted(set(_file_names(folder)) - known):
        raise NivaradiError(
            f"{folder} holds {other_files[0]}, which is no part of a model and would be lost. "
            "Choose a new or empty folder."
        )


@contextmanager
def writing(folder: Path, manifest: Manifest) -> Iterator[Path]:
    """Yield an empty folder to fill, then swap it in whole. A failure keeps the old model.

    The manifest is written last, so scores can be added to it inside the block.
    """
    folder = folder.resolve()
    check_replaceable(folder)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f".{folder.name}.", dir=folder.parent) as scratch:
        staging = Path(scratch, "new")
        staging.mkdir()
        yield staging
        manifest.checksums = {name: _checksum(staging / name) for name in _file_names(staging)}
        write_manifest(staging, manifest)
        if folder.exists():
            shutil.move(folder, Path(scratch, "old"))
        staging.rename(folder)


def copy_model(folder: Path, out: Path, manifest: Manifest, *added: Path) -> None:
    """Write a model again with another manifest, and any `added` files. `out` may be `folder`."""
    with writing(out, manifest) as staging:
        shutil.copytree(folder, staging, dirs_exist_ok=True, ignore=lambda *_: [MANIFEST])
        for path in added:
            shutil.copyfile(path, staging / path.name)


def _file_names(folder: Path) -> list[str]:
    files = (path for path in folder.rglob("*") if path.is_file())
    return sorted(path.relative_to(folder).as_posix() for path in files)


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
