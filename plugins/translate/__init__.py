"""Registers the Singlish converter, its model and its commands."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nivaradi.bot.hooks import Commands, ModelKind, Stage, hookimpl
from nivaradi.models.folder import BUNDLED
from nivaradi.plugins.translate.evaluation import evaluate_translation
from nivaradi.plugins.translate.training import train_singlish
from nivaradi.processors import Language

if TYPE_CHECKING:
    from nivaradi.bot.resources import Resources
    from nivaradi.processors import Processor


@hookimpl
def register_processors() -> Iterator[Stage]:
    summary = "Turns Singlish into Sinhala script"
    yield Stage("translate", summary, _build, set(Language) - {Language.OTHER})


@hookimpl
def register_models() -> Iterator[ModelKind]:
    yield ModelKind("singlish", "translation", _load, train_singlish, BUNDLED / "singlish")


@hookimpl
def register_commands(commands: Commands) -> None:
    commands.evaluate.command("translation")(evaluate_translation)


def _build(resources: Resources) -> Processor:
    from nivaradi.models.singlish.converter import Converter
    from nivaradi.models.singlish.model import Model
    from nivaradi.models.singlish.reader import Reader
    from nivaradi.processors.translate import Translate

    model: Any = resources.model("translation")
    if not isinstance(model, Model):
        processor: Processor = model  # Other kinds in this role are processors themselves.
        return processor
    return Translate(Converter(Reader(model, resources.model("normalization").english_readings)))


def _load(folder: Path) -> object:
    from nivaradi.models.singlish.model import load

    return load(folder)
