"""Localization: the bot's messages in each language, from the TOML files beside this one."""

import tomllib
from functools import cache
from importlib.resources import files
from string import Formatter
from typing import Any

from nivaradi.bot.chat.preferences import DAY, HOUR, MINUTE
from nivaradi.bot.chat.text import Text, join

LANGUAGES = ("en", "si")
_UNITS = {"day": DAY, "hour": HOUR, "minute": MINUTE, "second": 1}


class Wording:
    def __init__(self, language: str) -> None:
        self._phrases = phrases(language)

    def __call__(self, key: str, /, **values: Text | str | int) -> Text:
        """The phrase, with each value keeping its own entities."""
        parts: list[Text | str] = []
        for words, name, _, _ in Formatter().parse(self._phrases[key]):
            value = values[name] if name else ""
            parts += words, value if isinstance(value, Text) else str(value)
        return join(parts)

    def __contains__(self, key: str) -> bool:
        return key in self._phrases

    def name(self, table: str, key: str) -> str:
        """What to call a rule or a stage. One that a plugin added goes by its own name."""
        return self._phrases.get(f"{table}.{key}", key)

    def duration(self, seconds: float) -> Text:
        """In the largest unit that is at most a tenth out."""
        seconds = max(round(seconds), 1)
        for unit, length in _UNITS.items():  # noqa: B007 (the last unit always fits)
            count = round(seconds / length)
            if abs(count * length - seconds) <= seconds / 10:
                break
        return self(f"time.{unit}{'' if count == 1 else 's'}", count=count)


@cache
def phrases(language: str) -> dict[str, str]:
    source = files(__package__).joinpath(f"{language}.toml").read_text("utf-8")
    tables: dict[str, Any] = tomllib.loads(source)
    return {f"{name}.{key}": text for name, table in tables.items() for key, text in table.items()}
