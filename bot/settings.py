"""The schema of the settings, and the options that fix, translate and the others stand for."""

import json
import math
import os
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from msgspec.structs import replace
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    model_validator,
)
from pydantic_settings import NoDecode

from nivaradi.processors import Language, Options
from nivaradi.processors.correct.kinds import check_kind


def _split(value: object) -> object:
    if not isinstance(value, str):
        return value
    if value.lstrip().startswith("["):
        return json.loads(value)
    return [item.strip() for item in value.split(",") if item.strip()]


Strings = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_split)]
"""A list, which a variable may give as JSON or with commas."""

# Path's own method raises for an unknown user.
_Folder = Annotated[Path, BeforeValidator(lambda path: os.path.expanduser(str(path)))]  # noqa: PTH111
_ANY_CASE = BeforeValidator(lambda value: str(value).lower())


def _cores() -> int:
    """The cores that this process may use. A container sees all, but gets only its quota."""
    cores = (
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    )
    with suppress(OSError, ValueError):
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        return min(cores, math.ceil(quota / period))
    return cores


class Section(BaseModel):
    """One table of `nivaradi.toml`. Each key needs a default, and each secret is a `SecretStr`."""

    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)


class PipelineSettings(Section):
    stages: Strings = Options().stages
    mask: bool = False
    models: Annotated[tuple[_Folder, ...], NoDecode, BeforeValidator(_split)] = ()


class EngineSettings(Section):
    workers: PositiveInt = Field(default_factory=_cores)
    queue_size: PositiveInt = 10_000
    deadline: PositiveFloat = 30


class TranslationSettings(Section):
    keep_english: bool = False
    spell_english: bool = False
    glossary: dict[str, str] = {}

    @model_validator(mode="after")
    def _check_one_way_with_english(self) -> Self:
        Options(keep_english=self.keep_english, spell_english=self.spell_english)
        return self


class CorrectionSettings(Section):
    words: Strings = ()
    ignore: Annotated[Strings, AfterValidator(lambda kinds: tuple(map(check_kind, kinds)))] = ()


def _check_entries(entries: tuple[str, ...]) -> tuple[str, ...]:
    from nivaradi.processors.moderate.wordlist import check_entry

    for entry in entries:
        check_entry(entry)
    return entries


class ModerationSettings(Section):
    blocklist: Annotated[Strings, AfterValidator(_check_entries)] = ()
    allowlist: Annotated[Strings, AfterValidator(_check_entries)] = ()
    allowed_links: Strings = ()
    denied_links: Strings = ()


class LogSettings(Section):
    level: Annotated[Literal["debug", "info", "warning", "error"], _ANY_CASE] = "info"
    format: Annotated[Literal["auto", "json", "text"], _ANY_CASE] = "auto"


class Command(StrEnum):
    FIX = "fix"
    TRANSLATE = "translate"
    CORRECT = "correct"
    NORMALIZE = "normalize"
    MODERATE = "moderate"


_PRESETS: dict[Command, dict[str, Any]] = {
    Command.FIX: {},
    Command.TRANSLATE: {
        "stages": ("route", "normalize", "translate"),
        "expected": Language.SINGLISH,
    },
    Command.CORRECT: {"stages": ("route", "normalize", "correct"), "expected": Language.ENGLISH},
    Command.NORMALIZE: {"stages": ("route", "normalize")},
    # Moderation reads the Sinhala beside the original, but its caller asked for no new text.
    Command.MODERATE: {"stages": ("route", "normalize", "translate", "moderate"), "rewrite": False},
}

_MASK = "mask"

SectionT = TypeVar("SectionT", bound=Section)


class Settings(Section):
    pipeline: PipelineSettings = PipelineSettings()
    engine: EngineSettings = EngineSettings()
    translation: TranslationSettings = TranslationSettings()
    correction: CorrectionSettings = CorrectionSettings()
    moderation: ModerationSettings = ModerationSettings()
    log: LogSettings = LogSettings()
    plugin_sections: tuple[Section, ...] = ()

    def section(self, kind: type[SectionT]) -> SectionT:
        """The section that a plugin registered with this class."""
        return next((s for s in self.plugin_sections if isinstance(s, kind)), None) or kind()

    def options(self, command: Command | str = Command.FIX, **changes: Any) -> Options:
        """The options for a message.

        Args:
            command: Which of the five text commands it is for.
            **changes: Fields of `Options`, which override the settings.
        """
        configured = Options(
            mask=self.pipeline.mask,
            keep_english=self.translation.keep_english,
            spell_english=self.translation.spell_english,
            glossary=self.translation.glossary,
            words=self.correction.words,
            ignored_kinds=self.correction.ignore,
            blocklist=self.moderation.blocklist,
            allowlist=self.moderation.allowlist,
            allowed_links=self.moderation.allowed_links,
            denied_links=self.moderation.denied_links,
        )
        for name, value in changes.items():
            # It would pass for a list of its letters.
            if isinstance(value, str) and isinstance(getattr(configured, name, None), tuple):
                raise TypeError(f"{name} takes a list of strings, not one string.")
        # Asking for one way with English overrides the other in the settings.
        if changes.get("keep_english") or changes.get("spell_english"):
            changes = {"keep_english": False, "spell_english": False} | changes
        chosen = {"stages": self.pipeline.stages} | _PRESETS[Command(command)] | changes
        # Naming the stage is another way to switch masking on, and `mask=False` overrides both.
        if _MASK in (*self.pipeline.stages, *chosen["stages"]):
            chosen = {"mask": True} | chosen
            chosen["stages"] = tuple(name for name in chosen["stages"] if name != _MASK)
        return replace(configured, **chosen)

    def with_overrides(self, section: str, **values: Any) -> Self:
        """A copy in which one of the host's sections has these values."""
        return self.model_copy(update={section: getattr(self, section).model_copy(update=values)})

    def secrets(self) -> list[str]:
        values = (value for section in self.plugin_sections for _, value in section)
        return [value.get_secret_value() for value in values if isinstance(value, SecretStr)]
