"""Telegram Desktop's `result.json`, for one chat or a whole account.

A message's `text` is a string, or a list of strings and entities such as
`{"type": "bold", "text": "hari"}`. `text_entities` repeats it, with every piece an entity.
"""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

from nivaradi.bot.errors import NivaradiError
from nivaradi.bot.files.cells import (
    json_fields,
    json_members,
    map_json_strings,
    rich_cell,
    typed_cell,
)
from nivaradi.bot.files.document import Masker, splice
from nivaradi.bot.files.json_records import next_record, table_of_records
from nivaradi.bot.files.json_scanner import JsonScanner, JsonValue
from nivaradi.bot.files.lines import open_text
from nivaradi.bot.files.table import Table
from nivaradi.processors import Edit, Link, Result, Span

_TEXT_FIELDS = ("text", "text_entities")
# Telegram allows 4,096 characters in a message, so none has more pieces.
_MAX_PIECES = 4096
_CHAT_LISTS = ("chats", "left_chats", "list")
# Any other entity, such as a mention, a link or code, must stay as it is.
_PROSE = "plain bold italic underline strikethrough spoiler blockquote text_link".split()
_ACCOUNT = re.compile(r'"(?:chats|left_chats|personal_information)"\s*:\s*\{')
_MESSAGES = re.compile(r'"messages"\s*:\s*\[')
_KIND = re.compile(r'"type"\s*:\s*"(?:message|service|\w+_(?:chat|channel|(?:super)?group))"')


def is_telegram(head: str) -> bool:
    """Whether a JSON document that starts like this is an export."""
    return bool(_ACCOUNT.search(head) or (_MESSAGES.search(head) and _KIND.search(head)))


def read_telegram(path: Path, wanted: Sequence[str], encoding: str) -> Table:
    """A row for each message, with the chat's name and with its text as one string."""

    def records() -> Iterator[JsonValue]:
        messages = (part for part in _split(path, encoding, str) if not isinstance(part, str))
        for number, message in enumerate(messages, 1):
            fields = {k: v for k, v in message.parsed.items() if k != "text_entities"}
            fields["text"] = _joined(fields.get("text", ""))
            yield message._replace(line=number, parsed=fields)

    def cells_of(record: JsonValue) -> dict[str, str]:
        chat, text = typed_cell(record.parsed["chat"]), record.parsed["text"]
        return json_fields(record.written) | {"chat": chat, "text": text}

    return table_of_records(path, wanted, records, cells_of)


def rewrite_telegram(
    path: Path, encoding: str, results: Iterable[Result], mask: Masker
) -> Iterator[str]:
    def render(message: JsonValue, result: Result) -> str:
        written = message.written
        if result.text != _joined(message.parsed.get("text", "")):
            for name, value, at in reversed(list(json_members(written))):
                if name in _TEXT_FIELDS:
                    new = _dumped(_edited(value, result, mask), like=written[at])
                    written = written[: at.start] + new + written[at.stop :]
        return _masked(written, mask)

    return splice(_split(path, encoding, mask), results, render)


def _split(path: Path, encoding: str, mask: Masker) -> Iterator[str | JsonValue]:
    """The messages, and the JSON between them."""

    def copied(value: JsonValue) -> str:
        return value.before + _masked(value.written, mask)

    def walk() -> Iterator[str | JsonValue]:
        if scanner.peek() == "[":
            for _ in scanner.items("[", "]"):
                yield from walk()
            return
        chat = None
        for _ in scanner.items("{", "}"):
            yield copied(key := scanner.value())
            scanner.expect(":")
            if key.parsed in _CHAT_LISTS:
                yield from walk()
            elif key.parsed == "messages":
                for _ in scanner.items("[", "]"):
                    message = _checked(next_record(scanner, path), path)
                    yield message.before
                    yield message._replace(parsed={"chat": chat} | message.parsed)
            else:
                yield copied(value := scanner.value())
                chat = value.parsed if key.parsed == "name" else chat

    with open_text(path, encoding, newline=None) as file:
        scanner = JsonScanner(file, path)
        try:
            yield from walk()
        except RecursionError:
            raise NivaradiError(f"{path}: the JSON is nested too deeply.") from None
        yield scanner.finish()


def _checked(message: JsonValue, path: Path) -> JsonValue:
    for name in _TEXT_FIELDS:
        pieces = _pieces(message.parsed.get(name))
        if len(pieces) > _MAX_PIECES or not all(isinstance(_text(p), str) for p in pieces):
            raise NivaradiError(
                f"{path}, line {message.line}: a message's {name} must be a string, or a list of "
                f"at most {_MAX_PIECES:,} strings and entities."
            )
    return message


def _pieces(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _text(piece: Any) -> Any:
    return piece.get("text") if isinstance(piece, dict) else piece


def _joined(value: Any) -> str:
    """The whole text is one message, so that a bold word keeps its context."""
    pieces, protected, links = _pieces(value), [], []
    for piece, (start, end) in zip(pieces, pairwise([0, *_ends(pieces)]), strict=True):
        if isinstance(piece, dict) and start < end:
            if piece.get("type") not in _PROSE:
                protected.append(Span(start, end, "markup"))
            if "href" in piece:
                links.append(Link(start, end, str(piece["href"])))
    return rich_cell("".join(map(_text, pieces)), protected, links)


def _ends(pieces: Iterable[Any]) -> list[int]:
    return list(accumulate(len(_text(piece)) for piece in pieces))


def _edited(value: Any, result: Result, mask: Masker) -> Any:
    """The same pieces, each with its share of the new text."""
    if not (pieces := _pieces(value)):
        return value
    old, ends = _joined(value), _ends(pieces)[:-1]
    if result.original and old != result.original:
        # The edits count from the masked text.
        ends = [len(mask(old[:end])) for end in ends]
    ends = list(accumulate((_shifted(end, result.edits) for end in ends), max))
    texts = (result.text[start:end] for start, end in pairwise([0, *ends, len(result.text)]))
    new = [
        piece | {"text": text} if isinstance(piece, dict) else text
        for piece, text in zip(pieces, texts, strict=True)
    ]
    return new if isinstance(value, list) else new[0]


def _shifted(offset: int, edits: Sequence[Edit]) -> int:
    """Where an offset lies after the edits. One inside an edit moves to that edit's end."""
    earlier = [edit for edit in edits if edit.start < offset]
    growth = sum(len(edit.replacement) - (edit.end - edit.start) for edit in earlier)
    return max(offset, earlier[-1].end if earlier else 0) + growth


def _dumped(value: object, like: str) -> str:
    """Telegram indents by one space a level."""
    _, line_break, last_line = like.rpartition("\n")
    written = json.dumps(value, ensure_ascii=False, indent=1 if line_break else None)
    return written.replace("\n", "\n" + last_line[: -len(last_line.lstrip())])


def _masked(written: str, mask: Masker) -> str:
    return written if mask is str else map_json_strings(written, mask)
