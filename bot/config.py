"""Reads settings from `nivaradi.toml` and the environment, and explains what is wrong in them."""

import os
import tomllib
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import ValidationError, create_model
from pydantic_settings import BaseSettings, SettingsConfigDict, SettingsError

from nivaradi.bot.errors import NivaradiError
from nivaradi.bot.registry import registry
from nivaradi.bot.settings import Section, Settings

DEFAULT_FILE = Path("nivaradi.toml")
_PREFIX = "NIVARADI_"


class _Layers(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix=_PREFIX,
        env_nested_delimiter="__",
        env_ignore_empty=True,
        hide_input_in_errors=True,
    )

    @classmethod
    def settings_customise_sources(cls, _: Any, *others: Any, **sources: Any) -> tuple[Any, ...]:  # type: ignore[override]
        # The file's tables are given as arguments, and variables win over them.
        return sources["env_settings"], sources["init_settings"]


def sections() -> dict[str, type[Section]]:
    """Every section by name: the host's own, then those of plugins."""
    own = {name: type(value) for name, value in Settings() if isinstance(value, Section)}
    return own | registry().sections


def load_settings(path: Path | None = None, models: Iterable[Path] = ()) -> Settings:
    """Read `path`, or else `nivaradi.toml` if there is one. `models` go after any that it names."""
    known = sections()
    tables = _read_file(path or DEFAULT_FILE) if path or DEFAULT_FILE.exists() else {}
    _check_names(tables, known)
    fields: dict[str, Any] = {name: (kind, kind()) for name, kind in known.items()}
    try:
        values = dict(create_model("Layers", __base__=_Layers, **fields)(**tables))
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
        raise NivaradiError(f"Bad setting {'; '.join(faults)}") from None
    except SettingsError as error:
        raise NivaradiError(f"Bad setting: {error}. A table is given as JSON.") from None
    plugin_sections = tuple(values.pop(name) for name in registry().sections)
    settings = Settings(**values, plugin_sections=plugin_sections)
    return settings.with_overrides("pipeline", models=(*settings.pipeline.models, *models))


def _read_file(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise NivaradiError(f"Cannot read the settings in {path}: {error.strerror}") from error
    except ValueError as error:
        raise NivaradiError(f"{path} is not valid TOML in UTF-8: {error}") from error


def _check_names(tables: Mapping[str, Any], known: Mapping[str, type[Section]]) -> None:
    keys = [f"{name}.{key}" for name, kind in known.items() for key in kind.model_fields]
    for name, table in tables.items():
        given = [f"{name}.{key}" for key in table] if isinstance(table, dict) else []
        for key in given or [name]:
            if key not in keys and key not in known:
                raise _unknown(key, keys)

    variables = [_PREFIX + key.upper().replace(".", "__") for key in keys]
    one_underscore_short = {variable.replace("__", "_") for variable in variables}
    for name in map(str.upper, os.environ):
        # Kubernetes sets names such as NIVARADI_PORT, so the prefix alone does not make it ours.
        ours = name.startswith(_PREFIX) and ("__" in name or name in one_underscore_short)
        if ours and "__".join(name.split("__")[:2]) not in variables:
            raise _unknown(name, variables)


def _unknown(name: str, known: list[str]) -> NivaradiError:
    nearest = get_close_matches(name, known, n=1, cutoff=0)[0]
    return NivaradiError(
        f"Unknown setting {name}. Did you mean {nearest}?{registry().explain_broken()}"
    )
