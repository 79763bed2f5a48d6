"""What a processor is built from: the settings, and the model that fills each role."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from nivaradi.bot.hooks import ModelKind
from nivaradi.bot.registry import registry
from nivaradi.models.errors import ModelError, NivaradiError
from nivaradi.models.folder import read_manifest

if TYPE_CHECKING:
    from nivaradi.bot.settings import Settings


class Resources:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._models: dict[str, Any] = {}
        # The user's own models are opened now, so that a bad one stops the program at its start.
        for folder in settings.pipeline.models:
            kind = kind_of(folder)
            self._models[kind.role] = _load(kind, folder)

    def model(self, role: str) -> Any:
        """The user's model for the role, or else the bundled one, which loads on first use."""
        if role not in self._models:
            for kind in registry().model_kinds.values():
                if kind.role == role and kind.bundled:
                    self._models[role] = _load(kind, kind.bundled)
                    break
            else:
                raise ModelError(f"There is no {role} model.{registry().explain_broken()}")
        return self._models[role]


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
