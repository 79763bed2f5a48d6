"""The `nivaradi` command. Each command imports what it needs only when it runs."""

import io
import signal
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from nivaradi.bot.cli import plugins, serve, text
from nivaradi.bot.errors import NivaradiError
from nivaradi.bot.hooks import Commands
from nivaradi.bot.registry import registry
from nivaradi.bot.signals import termination_signals

# The newest Python for which each of these has a wheel. pyproject.toml has the same limits.
_NEWEST_PYTHON = {"gensim": (3, 13), "keras": (3, 14), "tensorflow": (3, 14)}


def build_app() -> typer.Typer:
    app = _group("Turns Singlish into Sinhala, corrects English and flags abuse, offline.")
    train = _group("Build a model from your own data. Serve it with --model.")
    evaluate = _group("Score the shipped models, or your own, on a labelled file.")
    app.callback()(_options)
    for name, summary in text.SUMMARIES.items():
        app.command(name, help=summary)(text.process_text)
    app.command()(serve.serve)
    app.command("plugins")(plugins.list_plugins)
    app.add_typer(train, name="train")
    app.add_typer(evaluate, name="evaluate")
    for kind in registry().model_kinds.values():
        train.command(kind.name)(kind.train)
    registry().add_commands(Commands(app, evaluate))
    return app


def main() -> None:
    # As an exception, so that workers are stopped and half-written output is removed.
    for number in termination_signals():
        signal.signal(number, lambda number, _: sys.exit(128 + number))
    # Sinhala cannot be printed in the encodings that some locales give a pipe.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors=sys.stdout.errors)
    try:
        build_app()()
    except (NivaradiError, OSError) as error:
        sys.exit(f"nivaradi: {error}")
    except ModuleNotFoundError as error:
        sys.exit(f"nivaradi: {_explain_missing(str(error.name))}")


def _explain_missing(library: str) -> str:
    install = "run pip install '.[train]' in Nivaradi's checkout."
    if (newest := _NEWEST_PYTHON.get(library)) and sys.version_info[:2] > newest:
        return (
            f"This training needs {library}, and so Python 3.11 to {newest[0]}.{newest[1]}. "
            f"With one of those, {install} The model that it writes works on any Python."
        )
    return f"{library} is not installed. Training needs the train extra: {install}"


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"nivaradi {version('nivaradi')}")
        raise typer.Exit


def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def _group(summary: str) -> typer.Typer:
    return typer.Typer(
        help=summary,
        no_args_is_help=True,
        add_completion=False,
        # Typer's own tracebacks show local variables, which may hold tokens and messages.
        pretty_exceptions_enable=False,
        # Boxed help takes twice as long to appear.
        rich_markup_mode=None,
    )
