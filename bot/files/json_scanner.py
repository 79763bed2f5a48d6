"""Walks a large JSON file one value at a time, and keeps each value as it was written.

The standard library's decoder does the parsing. Exports hold NaN and halves of emoji: ijson 3.6
refuses the first, and silently turns the second into other characters.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from nivaradi.bot.errors import NivaradiError
from nivaradi.bot.files.lines import MAX_LINE_LENGTH, check_length

_decode_at = json.JSONDecoder().raw_decode
_SPACE = re.compile(r"\s*")
_READ_SIZE = 2**16
# The decoder stops this near the end of a text that is cut short, as within -Infinity.
_LONGEST_TOKEN = 16


class JsonValue(NamedTuple):
    line: int
    parsed: Any
    written: str
    before: str
    """The spaces and punctuation since the value before it."""


class JsonScanner:
    def __init__(self, file: TextIO, path: Path) -> None:
        self._file, self._path = file, path
        self._buffer, self._at, self._line = "", 0, 1
        self._skipped = ""

    def peek(self) -> str:
        """The next character that is not a space, or nothing at the end."""
        while True:
            if space := _SPACE.match(self._buffer, self._at):
                self._skipped += self._advance(space.end())
                check_length(len(self._skipped), self._path, self._line, "a gap")
            if self._at < len(self._buffer) or not self._read_more():
                return self._buffer[self._at : self._at + 1]

    def expect(self, mark: str) -> None:
        if self.peek() != mark:
            raise self._invalid(f"Expecting {mark!r}", self._at)
        self._skipped += self._advance(self._at + 1)

    def value(self) -> JsonValue:
        self.peek()
        parsed, end = self._decode()
        check_length(end - self._at, self._path, self._line, "a record")
        before, self._skipped = self._skipped, ""
        return JsonValue(self._line, parsed, self._advance(end), before)

    def items(self, opening: str, closing: str) -> Iterator[None]:
        """Stop before each item of an array or object, which the caller must then consume."""
        self.expect(opening)
        if self.peek() != closing:
            yield
            while self.peek() != closing:
                self.expect(",")
                yield
        self.expect(closing)

    def finish(self) -> str:
        """The spaces and punctuation after the last value."""
        if self.peek():
            raise self._invalid("Extra data", self._at)
        return self._skipped

    def _decode(self) -> tuple[Any, int]:
        while True:
            try:
                parsed, end = _decode_at(self._buffer, self._at)
            except json.JSONDecodeError as error:
                is_cut = error.msg.startswith("Unterminated") or self._is_near_end(error.pos)
                failure = self._invalid(error.msg, error.pos)
                if not (is_cut and self._read_more()):
                    raise failure from None
            except (RecursionError, ValueError):
                raise self._invalid("Too deeply nested, or too long a number", self._at) from None
            else:
                if not (self._is_near_end(end) and self._read_more()):
                    return parsed, end

    def _is_near_end(self, position: int) -> bool:
        return len(self._buffer) - position < _LONGEST_TOKEN

    def _read_more(self) -> bool:
        unread = len(self._buffer) - self._at
        check_length(unread, self._path, self._line, "a record")
        # Doubling keeps the time for one long value linear.
        if chunk := self._file.read(min(max(_READ_SIZE, unread), MAX_LINE_LENGTH - unread)):
            self._buffer, self._at = self._buffer[self._at :] + chunk, 0
        return bool(chunk)

    def _advance(self, end: int) -> str:
        passed, self._at = self._buffer[self._at : end], end
        self._line += passed.count("\n")
        return passed

    def _invalid(self, cause: str, position: int) -> NivaradiError:
        line = self._line + self._buffer.count("\n", self._at, position)
        cause = cause.removesuffix(" at").removesuffix(" starting")
        return NivaradiError(f"{self._path}, line {line}: not valid JSON. {cause}.")
