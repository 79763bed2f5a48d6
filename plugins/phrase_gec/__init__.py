"""Registers the unsupervised phrase-based corrector, which can stand in for the tagger."""

from collections.abc import Iterator
from pathlib import Path

from nivaradi.bot.hooks import ModelKind, hookimpl
from nivaradi.plugins.phrase_gec.commands import train_phrase_gec


@hookimpl
def register_models() -> Iterator[ModelKind]:
    yield ModelKind("phrase-gec", "grammar", _load, train_phrase_gec)


def _load(folder: Path) -> object:
    from nivaradi.models.phrase_gec.model import PhraseCorrector
    from nivaradi.plugins.phrase_gec.processor import PhraseCorrect

    return PhraseCorrect(PhraseCorrector(folder))
