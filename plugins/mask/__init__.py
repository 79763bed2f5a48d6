"""Registers the stage that masks personal details."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from nivaradi.bot.hooks import Stage, hookimpl
from nivaradi.processors import ANY_SPAN, Output

if TYPE_CHECKING:
    from nivaradi.bot.resources import Resources
    from nivaradi.processors import Processor


@hookimpl
def register_processors() -> Iterator[Stage]:
    summary = "Replaces phone, NIC and card numbers and e-mail addresses with placeholders"
    # A number can stand inside any span: a link, a file's name, code.
    yield Stage("mask", summary, _build, produces={Output.MASKS}, may_edit={ANY_SPAN})


def _build(resources: Resources) -> Processor:
    from nivaradi.processors.mask import Mask

    return Mask()
