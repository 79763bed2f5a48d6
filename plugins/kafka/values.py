"""What the value of a record holds on the way in, and on the way out."""

import re

import msgspec
from msgspec import Raw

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


class DeserializationError(Exception):
    """Its words never quote the record."""

    def __init__(self, cause: str, reason: str) -> None:
        super().__init__(reason)
        self.cause = cause


def read_value(value: bytes, settings: KafkaSettings) -> tuple[str, str | None, Fields]:
    """The text, the id if there is one, and the other fields."""
    try:
        content = value.decode().removeprefix("\N{BYTE ORDER MARK}")
    except UnicodeDecodeError as error:
        raise DeserializationError("bad_utf8", f"byte {error.start + 1} is not UTF-8") from None
    if settings.format == "text":
        return content, None, {}
    fields = _parse(content)
    text = _take_string(fields, settings.text_field)
    if text is None:
        reason = f"there is no string in the field {settings.text_field} (kafka.text_field)"
        raise DeserializationError("missing_field", reason)
    given_id = _take_string(fields, settings.id_field) or _number(fields, settings.id_field)
    return text, given_id, fields


def write_value(result: Result, fields: Fields) -> bytes:
    """The result on one line, with the input's other fields under `input`."""
    if not fields:
        return result.to_json()
    others = _encode(fields)
    if b"\n" in others:
        others = msgspec.json.format(others, indent=-1)
    return b'%b,"input":%b}' % (result.to_json()[:-1], others)


def _parse(content: str) -> Fields:
    try:
        return _decode_fields(content)
    except RecursionError:
        raise DeserializationError("bad_json", "the JSON is nested too deeply") from None
    except msgspec.DecodeError as error:
        # The parser takes half an emoji for the end of its input, which would mislead.
        if _LONE_SURROGATE.search(content):
            raise DeserializationError(Cause.NOT_UNICODE, "the JSON has a lone surrogate") from None
        reason = f'the value is not a JSON object: {error}. For plain text, kafka.format is "text"'
        raise DeserializationError("bad_json", reason) from None


def _take_string(fields: Fields, path: str) -> str | None:
    """Remove and return the string at a path such as `comment.body`, if there is one."""
    if path in fields:
        try:
            string = _decode_string(fields[path])
        except msgspec.ValidationError:
            return None
        del fields[path]
        return string
    name, _, rest = path.partition(".")
    inner = _object(fields, name)
    if inner and (found := _take_string(inner, rest)) is not None:
        fields[name] = Raw(_encode(inner))
        return found
    return None


def _number(fields: Fields, path: str) -> str | None:
    """The digits of the number at a path. It stays in place, since a result's id is a string."""
    if path in fields:
        literal = bytes(fields[path])
        return literal.decode() if _NUMBER.fullmatch(literal) else None
    name, _, rest = path.partition(".")
    inner = _object(fields, name)
    return _number(inner, rest) if inner else None


def _object(fields: Fields, name: str) -> Fields | None:
    is_object = name in fields and bytes(fields[name]).startswith(b"{")
    return _decode_fields(fields[name]) if is_object else None
