"""Runs the pipeline in worker processes, serving interactive requests before bulk jobs."""

from nivaradi.bot.engine.engine import Engine, OverloadedError
from nivaradi.bot.engine.queue import Lane

__all__ = ["Engine", "Lane", "OverloadedError"]
