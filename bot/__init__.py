"""The host: settings, plugins, the pipeline, the engine and the command line."""

from nivaradi.bot.pipeline import Pipeline

__all__ = ["Pipeline"]
