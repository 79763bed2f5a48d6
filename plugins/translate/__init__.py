"""Registers the Singlish converter, its model and its commands."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from nivaradi.bot.hooks import Commands, ModelKind, Stage, hookimpl
from nivaradi.models.folder import BUNDLED
from nivaradi.plugins.translate.evaluation import evaluate_translation
from nivaradi.plugins.translate.training import train_singlish
from nivaradi.processors import Language, Output

if TYPE_CHECKING:
    from nivaradi.bot.resources import Resources
    from nivaradi.models.singlish.model import SinglishModel
    from nivaradi.processors import Processor


@hookimpl
def register_processors() -> Iterator[Stage]:
    yield Stage(
        "translate",
        "Turns Singlish into Sinhala script",
        lambda resources: resources.processor("translation"),
        languages=set(Language) - {Language.OTHER},
        produces={Output.EDITS, Output.SINHALA_SCRIPT},
    )


@hookimpl
def register_models() -> Iterator[ModelKind]:
    yield ModelKind("singlish", "translation", _load, train_singlish, BUNDLED / "singlish", _build)


@hookimpl
def register_commands(commands: Commands) -> None:
    commands.evaluate.command("translation")(evaluate_translation)


def _build(model: SinglishModel, resources: Resources) -> Processor:
    from nivaradi.models.singlish.candidates import CandidateGenerator
    from nivaradi.models.singlish.converter import Converter
    from nivaradi.processors.translate import Translate

    slang = resources.model("normalization").english_readings
    return Translate(Converter(CandidateGenerator(model, slang)))


def _load(folder: Path) -> object:
    from nivaradi.models.singlish.model import load

    return load(folder)
