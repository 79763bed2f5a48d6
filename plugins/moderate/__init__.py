"""Registers the detectors, their models and their commands."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from nivaradi.bot.hooks import Stage, hookimpl

if TYPE_CHECKING:
    from nivaradi.bot.resources import Resources
    from nivaradi.processors import Processor


@hookimpl
def register_processors() -> Iterator[Stage]:
    yield Stage("moderate", "Flags abuse, blocked words and spam", _build)


def _build(resources: Resources) -> Processor:
    from nivaradi.processors.moderate.processor import Moderate

    return Moderate(resources.model("routing").origins)
