"""Registers the normalizer, its model and its commands."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from nivaradi.bot.hooks import Commands, ModelKind, Stage, hookimpl
from nivaradi.models.folder import BUNDLED
from nivaradi.plugins.normalize.commands import evaluate_normalization, train_normalization
from nivaradi.processors import Language, Output

if TYPE_CHECKING:
    from nivaradi.bot.resources import Resources
    from nivaradi.processors import Processor

_KIND = "normalization"


@hookimpl
def register_processors() -> Iterator[Stage]:
    summary = "Gives shorthand, stretched letters and odd encodings their usual form"
    yield Stage("normalize", summary, _build, set(Language) - {Language.OTHER}, {Output.EDITS})


@hookimpl
def register_models() -> Iterator[ModelKind]:
    yield ModelKind(_KIND, _KIND, _load, train_normalization, BUNDLED / _KIND)


@hookimpl
def register_commands(commands: Commands) -> None:
    commands.evaluate.command(_KIND)(evaluate_normalization)


def _build(resources: Resources) -> Processor:
    from nivaradi.processors.normalize import Normalize

    return Normalize(resources.model(_KIND))


def _load(folder: Path) -> object:
    from nivaradi.models.normalization import Normalizer

    return Normalizer.load(folder)
