"""Registers the router, its model and its commands."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from nivaradi.bot.hooks import Commands, ModelKind, Stage, hookimpl
from nivaradi.models.folder import BUNDLED
from nivaradi.plugins.route.commands import evaluate_routing, train_routing
from nivaradi.processors import Output

if TYPE_CHECKING:
    from nivaradi.bot.resources import Resources
    from nivaradi.processors import Processor


@hookimpl
def register_processors() -> Iterator[Stage]:
    summary = "Tells English, Singlish, Sinhala and other languages apart"
    yield Stage("route", summary, _build, produces={Output.SENTENCES})


@hookimpl
def register_models() -> Iterator[ModelKind]:
    yield ModelKind("routing", "routing", _load, train_routing, BUNDLED / "routing")


@hookimpl
def register_commands(commands: Commands) -> None:
    commands.evaluate.command("routing")(evaluate_routing)


def _build(resources: Resources) -> Processor:
    from nivaradi.processors.identifiers import IdentifierFinder
    from nivaradi.processors.route import Route

    router = resources.model("routing")
    return Route(router, IdentifierFinder(router, resources.model("normalization")))


def _load(folder: Path) -> object:
    from nivaradi.models.routing import Router

    return Router.load(folder)
