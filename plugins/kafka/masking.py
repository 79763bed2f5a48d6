"""Masks what an output record carries beside its text: the id, the other fields and the headers."""

import json
import re

from msgspec import Raw

from nivaradi.plugins.kafka.values import Fields, InputValue
from nivaradi.processors.mask import mask_text

_JSON_STRING_OR_NUMBER = re.compile(r'"(?:[^"\\]++|\\.)*+"|-?\d[\d.eE+-]*')
_NOT_DIGITS = re.compile(r"\D+")
# A phone number is the same with or without its 0 or 94.
_SIGNIFICANT_DIGITS = 9


def mask_fields(value: InputValue) -> Fields:
    """Every string is masked, however deep, as Debezium's `before` must be."""
    text_digits = _NOT_DIGITS.sub("", value.text)

    def mask_token(match: re.Match[str]) -> str:
        is_string = (token := match[0]).startswith('"')
        content = json.loads(token) if is_string else token
        masked = mask_text(content) if is_string else _mask_number(content, text_digits)
        return token if masked == content else json.dumps(masked, ensure_ascii=False)

    return {
        mask_text(name): Raw(_JSON_STRING_OR_NUMBER.sub(mask_token, bytes(raw).decode()))
        for name, raw in value.fields.items()
    }


def mask_id(identifier: str, text: str) -> str:
    if identifier.isdigit():
        return _mask_number(identifier, _NOT_DIGITS.sub("", text))
    return mask_text(identifier)


def mask_header(content: bytes, text: str) -> bytes:
    """Bytes that are not UTF-8 pass unchanged."""
    return mask_id(content.decode(errors="surrogateescape"), text).encode(errors="surrogateescape")


def _mask_number(number: str, text_digits: str) -> str:
    """Many ids and times look like a card or a phone, so only one that the text repeats counts."""
    if (masked := mask_text(number)) == number:
        return number
    digits = number.partition(".")[0][-_SIGNIFICANT_DIGITS:]
    return masked if digits in text_digits else number
