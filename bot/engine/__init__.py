"""Runs the pipeline on every core, off the event loop, with people ahead of bulk."""

from nivaradi.bot.engine.engine import Engine, OverloadedError
from nivaradi.bot.engine.queue import Lane

__all__ = ["Engine", "Lane", "OverloadedError"]
