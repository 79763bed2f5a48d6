"""Logging that holds no secret and no message text."""

from __future__ import annotations

import json
import logging
import sys
import traceback
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from nivaradi.bot.errors import NivaradiError

if TYPE_CHECKING:
    from nivaradi.bot.settings import Settings

_STANDARD_FIELDS = {*vars(logging.makeLogRecord({})), "message", "asctime"}


def configure_logging(settings: Settings) -> None:
    style = settings.log.format
    as_json = style == "json" or (style == "auto" and not sys.stderr.isatty())
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(settings.secrets(), as_json))
    # Below WARNING the chat and HTTP libraries log whole requests, so the level is ours alone.
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("nivaradi").setLevel(settings.log.level.upper())
    logging.captureWarnings(True)


class _Formatter(logging.Formatter):
    def __init__(self, secrets: list[str], as_json: bool) -> None:
        super().__init__()
        self._secrets = [secret for secret in secrets if secret]
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        level, message = record.levelname.lower(), self._redact(record.getMessage())
        fields = {
            name: value if isinstance(value, int | float) else self._redact(str(value))
            for name, value in vars(record).items()
            if name not in _STANDARD_FIELDS
        }
        error = record.exc_info[1] if record.exc_info else None
        trace = self._redact(_describe(error)) if error else ""
        if self._as_json:
            head = {"time": time, "level": level, "logger": record.name, "message": message}
            return json.dumps(head | fields | ({"traceback": trace} if trace else {}))
        details = "".join(f" {name}={value}" for name, value in fields.items())
        return f"{time} {level:<7} {message}{details}\n{trace}".rstrip()

    def _redact(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "[redacted]")
        return text


def _describe(error: BaseException) -> str:
    """Where and what, but not the error's words unless they are known to quote no message."""
    words = f": {error}" if isinstance(error, NivaradiError | OSError) else ""
    text = f"{''.join(traceback.format_tb(error.__traceback__))}{type(error).__name__}{words}"
    inner = error.exceptions if isinstance(error, BaseExceptionGroup) else [error.__cause__]
    return "\n".join([*(_describe(cause) for cause in inner if cause), text])
