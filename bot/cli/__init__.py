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

# Windows has no SIGHUP.
_TERMINATING_SIGNALS = {signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)}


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
    for number in _TERMINATING_SIGNALS:
        # `nohup` asks for a signal to be ignored.
        if signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, lambda number, _: sys.exit(128 + number))
    # Sinhala cannot be printed in the encodings that some locales give a pipe.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors=sys.stdout.errors)
    try:
        build_app()()
    except (NivaradiError, OSError) as error:
        sys.exit(f"nivaradi: {error}")
    except ModuleNotFoundError as error:
        sys.exit(
            f"nivaradi: {error.name} is not installed. Training needs the train extra: "
            "run pip install '.[train]' in Nivaradi's checkout."
        )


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
