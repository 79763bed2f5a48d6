"""Registers the detectors, their models and their commands."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from nivaradi.bot.hooks import Commands, ModelKind, Stage, hookimpl
from nivaradi.models.folder import BUNDLED
from nivaradi.plugins.moderate.evaluation import evaluate_moderation
from nivaradi.plugins.moderate.training import train_classifier
from nivaradi.processors import Output
from nivaradi.processors.flags import ABUSE, SPAM

if TYPE_CHECKING:
    from nivaradi.bot.resources import Resources
    from nivaradi.processors import Processor


@hookimpl
def register_processors() -> Iterator[Stage]:
    yield Stage("moderate", "Flags abuse, blocked words and spam", _build, produces={Output.FLAGS})


@hookimpl
def register_models() -> Iterator[ModelKind]:
    for kind in (ABUSE, SPAM):
        yield ModelKind(kind, kind, partial(_load, kind), train_classifier, BUNDLED / kind)


@hookimpl
def register_commands(commands: Commands) -> None:
    commands.evaluate.command("moderation")(evaluate_moderation)


def _build(resources: Resources) -> Processor:
    from nivaradi.processors.moderate.processor import Moderate

    model = resources.model
    return Moderate(model("routing").origins, model(ABUSE), model(SPAM))


def _load(kind: str, folder: Path) -> object:
    from nivaradi.models.moderation.classifier import TextClassifier

    return TextClassifier.load(folder, kind)
