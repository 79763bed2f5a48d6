"""Options and output that many commands share, those of plugins included."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from nivaradi.bot.pipeline import Pipeline
    from nivaradi.bot.settings import Settings

ConfigOption = Annotated[
    Path | None,
    typer.Option("--config", metavar="FILE", help="Read settings here, not in nivaradi.toml."),
]
ModelsOption = Annotated[
    list[Path] | None,
    typer.Option("--model", metavar="DIR", help="Use a trained model in place of the shipped one."),
]
EncodingOption = Annotated[
    str, typer.Option("--encoding", metavar="NAME", help="The encoding of the input.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Write JSON.")]
OutOption = Annotated[Path, typer.Option("--out", metavar="DIR", help="Write the model here.")]
SeedOption = Annotated[
    int, typer.Option("--seed", min=0, max=2**32 - 1, help="The same seed gives the same model.")
]


def read_settings(config: Path | None, models: Iterable[Path] | None = None) -> Settings:
    """The settings that `--config` and `--model` ask for, with logging set up to match."""
    from nivaradi.bot.config import load_settings
    from nivaradi.bot.logs import configure_logging

    settings = load_settings(config, models or ())
    configure_logging(settings)
    return settings


def open_pipeline(config: Path | None, models: Iterable[Path] | None = None) -> Pipeline:
    from nivaradi.bot.pipeline import Pipeline

    return Pipeline(read_settings(config, models))


def print_scores(scores: Mapping[str, float | str], as_json: bool = False) -> None:
    if as_json:
        print(json.dumps(scores, ensure_ascii=False))
        return
    width = max(map(len, scores))
    for name, value in scores.items():
        print(f"{name:<{width}}  {round(value, 4) if isinstance(value, float) else value}")


def printable(text: str) -> str:
    """A message must not be able to send commands to the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\N{REPLACEMENT CHARACTER}", text)


def report_progress(step: str) -> None:
    """Say what training is doing, on standard error. Models take this as a callback."""
    typer.echo(step, err=True)


@contextmanager
def training_progress() -> Iterator[Callable[[int, int], None]]:
    """Yields a callback for the steps done and their total, which draws a bar with the time left.

    Where standard error is not a terminal, it prints a line for each tenth instead.
    """
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    # By default the speed is taken from the last 30 s, which may hold no whole step.
    with Progress(
        console=console, transient=True, disable=not console.is_terminal, speed_estimate_period=600
    ) as progress:
        bar = progress.add_task("Training")

        def advance(done: int, total: int) -> None:
            tenths_before = int(progress.tasks[0].completed * 10 / total)
            progress.update(bar, completed=done, total=total)
            left = progress.tasks[0].time_remaining
            if not console.is_terminal and done * 10 // total > tenths_before and left:
                report_progress(f"Training: {done / total:.0%}, about {left:.0f} s left")

        yield advance


def start_tensorflow() -> None:
    """Import it without its start-up notices, some of which no setting switches off."""
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    standard_error = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
            import keras  # noqa: F401
            import tensorflow

            tensorflow.config.list_physical_devices()
            tensorflow.function(tensorflow.zeros)(1)
    finally:
        os.dup2(standard_error, 2)
        os.close(standard_error)
