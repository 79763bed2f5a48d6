"""JSON values: finds an input's text, id and other fields, and writes a result with them."""

import re
from collections.abc import Mapping

import msgspec
from msgspec import Raw, Struct

from nivaradi.bot.files.nesting import Nesting
from nivaradi.plugins.kafka.errors import DeserializationError
from nivaradi.plugins.kafka.settings import KafkaSettings
from nivaradi.processors import Cause, Result

Fields = dict[str, Raw]
"""A JSON object whose values stay unparsed, so that a decimal or a long number keeps its digits."""

_decode_fields = msgspec.json.Decoder(Fields).decode
_decode_string = msgspec.json.Decoder(str).decode
_encode = msgspec.json.Encoder().encode

_HIGH, _LOW = r"\\ud[89ab]\w\w", r"\\ud[c-f]\w\w"
_LONE_SURROGATE = re.compile(f"{_HIGH}(?!{_LOW})|(?<!{_HIGH}){_LOW}", re.IGNORECASE)
_NUMBER = re.compile(rb"-?\d[\d.eE+-]*")
_NESTING = Nesting[Raw](
    lambda value: _decode_fields(value) if bytes(value).startswith(b"{") else None,
    lambda _, fields: Raw(_encode(fields)),
)
_NULL = Raw(b"null")


class InputValue(Struct, gc=False):
    text: str
    id: str | None
    fields: Fields
    """All but the text and an id that is a string."""


def decode_utf8(value: bytes) -> str:
    try:
        return value.decode().removeprefix("\N{BYTE ORDER MARK}")
    except UnicodeDecodeError as error:
        raise DeserializationError("bad_utf8", f"byte {error.start + 1} is not UTF-8") from None


def read_json(value: bytes, settings: KafkaSettings) -> InputValue | None:
    """None for a Debezium delete, which has no text."""
    fields = _parse(decode_utf8(value))
    text = _string(_NESTING.get(fields, settings.text_field))
    if text is None:
        if _is_debezium_delete(fields) or is_marked_deleted(fields):
            return None
        reason = f"there is no string in the field {settings.text_field} (kafka.text_field)"
        raise DeserializationError("missing_field", reason)
    fields = _without(fields, settings.text_field)
    written_id = _NESTING.get(fields, settings.id_field)
    if (given_id := _string(written_id)) is not None:
        return InputValue(text, given_id or None, _without(fields, settings.id_field))
    # A number stays among the fields too, since a result's id is a string.
    literal = bytes(written_id or _NULL)
    return InputValue(text, literal.decode() if _NUMBER.fullmatch(literal) else None, fields)


def is_marked_deleted(fields: Fields) -> bool:
    """Debezium's flattened events may keep a deleted row's text, and add `__deleted`."""
    return bytes(_change_event(fields).get("__deleted", _NULL)) in (b"true", b'"true"')


def write_json(result: Result, fields: Fields) -> bytes:
    """The result on one line, with the input's other fields under `input`."""
    if not fields:
        return result.to_json()
    return b'%b,"input":%b}' % (result.to_json()[:-1], encode_fields(fields))


def encode_fields(fields: Fields) -> bytes:
    encoded = _encode(fields)
    return msgspec.json.format(encoded, indent=-1) if b"\n" in encoded else encoded


def _parse(content: str) -> Fields:
    try:
        return _decode_fields(content)
    except RecursionError:
        raise DeserializationError("bad_json", "the JSON is nested too deeply") from None
    except msgspec.DecodeError as error:
        # The parser takes half an emoji for the end of its input, which would mislead.
        if _LONE_SURROGATE.search(content):
            raise DeserializationError(Cause.NOT_UNICODE, "the JSON has a lone surrogate") from None
        hint = 'a registry\'s frame, kafka.format is "avro" or "json_schema"'
        hint = hint if content.startswith("\0") else 'plain text, kafka.format is "text"'
        reason = f"the value is not a JSON object: {error}. For {hint}"
        raise DeserializationError("bad_json", reason) from None


def _string(value: Raw | None) -> str | None:
    try:
        return None if value is None else _decode_string(value)
    except msgspec.ValidationError:
        return None


def _without(fields: Fields, path: str) -> Fields:
    """Most paths have one step, and need no copy."""
    return fields if fields.pop(path, None) is not None else _NESTING.without(fields, path)


def _is_debezium_delete(fields: Fields) -> bool:
    event = _change_event(fields)
    return _string(event.get("op")) == "d" and event.get("after", _NULL) == _NULL


def _change_event(fields: Fields) -> Mapping[str, Raw]:
    """Kafka Connect's JSON converter wraps an event in `payload`, beside its schema."""
    return ("schema" in fields and _NESTING.unpack(fields.get("payload", _NULL))) or fields
