"""Loads the model for each task, the user's or the shipped one, for pipeline stages to use."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from nivaradi.bot.hooks import ModelKind
from nivaradi.bot.registry import registry
from nivaradi.models.errors import ModelError, NivaradiError
from nivaradi.models.folder import read_manifest

if TYPE_CHECKING:
    from nivaradi.bot.settings import Settings
    from nivaradi.processors import Processor


class Resources:
    """Given to `Stage.build`.

    Attributes:
        settings: All the settings. A plugin reads its own with `settings.section`.
    """

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._loaded: dict[str, tuple[ModelKind, Any]] = {}
        # The user's own models are opened now, so that a bad one stops the program at its start.
        for folder in settings.pipeline.models:
            kind = kind_of(folder)
            self._loaded[kind.role] = kind, _load(kind, folder)

    def model(self, role: str) -> Any:
        """The user's model for the role, or else the bundled one, which loads on first use."""
        return self._model_for(role)[1]

    def processor(self, role: str) -> Processor:
        """A processor around the role's model, as that model's kind builds it."""
        kind, model = self._model_for(role)
        return kind.build_processor(model, self)

    def _model_for(self, role: str) -> tuple[ModelKind, Any]:
        if role not in self._loaded:
            for kind in registry().model_kinds.values():
                if kind.role == role and kind.bundled:
                    self._loaded[role] = kind, _load(kind, kind.bundled)
                    break
            else:
                raise ModelError(f"There is no {role} model.{registry().explain_broken()}")
        return self._loaded[role]


def kind_of(folder: Path) -> ModelKind:
    name = read_manifest(folder).kind
    if not (kind := registry().model_kinds.get(name)):
        raise ModelError(
            f"{folder} holds a {name} model, which no installed plugin can serve."
            + registry().explain_broken()
        )
    return kind


def _load(kind: ModelKind, folder: Path) -> Any:
    try:
        return kind.load(folder)
    except NivaradiError:
        raise
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        raise ModelError(f"The model in {folder} cannot be opened: {cause}") from error
