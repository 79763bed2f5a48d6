"""Registers English correction, its two models and its commands."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from nivaradi.bot.hooks import Commands, ModelKind, Stage, hookimpl
from nivaradi.models.folder import BUNDLED
from nivaradi.plugins.correct.evaluation import evaluate_correction
from nivaradi.plugins.correct.training import train_spelling, train_tagger
from nivaradi.processors import Language, Output

if TYPE_CHECKING:
    from nivaradi.bot.resources import Resources
    from nivaradi.models.tagger.model import Tagger
    from nivaradi.processors import Processor


@hookimpl
def register_processors() -> Iterator[Stage]:
    yield Stage(
        "correct",
        "Corrects English grammar and spelling",
        lambda resources: resources.processor("grammar"),
        languages={Language.ENGLISH},
        produces={Output.EDITS},
    )


@hookimpl
def register_models() -> Iterator[ModelKind]:
    yield ModelKind("spelling", "spelling", _load_speller, train_spelling, BUNDLED / "spelling")
    yield ModelKind("tagger", "grammar", _load_tagger, train_tagger, BUNDLED / "tagger", _build)


@hookimpl
def register_commands(commands: Commands) -> None:
    commands.evaluate.command("correction")(evaluate_correction)


def _build(tagger: Tagger, resources: Resources) -> Processor:
    from nivaradi.processors.correct.processor import Correct

    return Correct(resources.model("spelling"), resources.model("routing").origins, tagger)


def _load_speller(folder: Path) -> object:
    from nivaradi.models.spelling.speller import Speller

    return Speller(folder)


def _load_tagger(folder: Path) -> object:
    from nivaradi.models.tagger.model import Tagger

    return Tagger(folder)
