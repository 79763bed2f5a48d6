"""Runs the command line, for `python -m nivaradi.bot`."""

from nivaradi.bot.cli import main

main()
