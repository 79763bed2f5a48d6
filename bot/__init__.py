"""The core application: settings, plugin loading, the library's API, the workers and the CLI."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from nivaradi.bot.pipeline import Pipeline

__all__ = ["Pipeline"]


def __getattr__(name: str) -> Any:
    # Every command imports this package, and the pipeline's libraries would double `--help`'s time.
    if name != "Pipeline":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from nivaradi.bot.pipeline import Pipeline

    return Pipeline
