"""Registers the LSTM translator, and the check of a corpus to train it on."""

from collections.abc import Iterator
from pathlib import Path

from nivaradi.bot.hooks import Commands, ModelKind, hookimpl
from nivaradi.plugins.lstm.check import check_corpus
from nivaradi.plugins.lstm.train import train_lstm


@hookimpl
def register_models() -> Iterator[ModelKind]:
    yield ModelKind("lstm", "translation", _load, train_lstm)


@hookimpl
def register_commands(commands: Commands) -> None:
    commands.root.command("check-corpus")(check_corpus)


def _load(folder: Path) -> object:
    from nivaradi.models.lstm.model import LstmTranslator
    from nivaradi.plugins.lstm.processor import LstmTranslate

    return LstmTranslate(LstmTranslator.load(folder))
