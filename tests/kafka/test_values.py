import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nivaradi.plugins.kafka.errors import DeserializationError
from nivaradi.plugins.kafka.settings import KafkaSettings
from nivaradi.plugins.kafka.values import read_json, write_json
from nivaradi.processors import Result


def echo(value, **settings):
    found = read_json(value, KafkaSettings(**settings))
    return write_json(Result(found.id, found.text, found.text), found.fields)


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (b'"c-7"', "c-7"),
        (b"7", "7"),
        (b"0", "0"),
        (b"123456789012345678901234567890", "123456789012345678901234567890"),
        (b"null", None),
        (b"true", None),
        (b'""', None),
        (b'{"a": 1}', None),
    ],
)
def test_an_id_is_a_string_or_a_number(written, expected):
    assert json.loads(echo(b'{"id": %b, "text": "hi"}' % written))["id"] == expected


def test_other_fields_keep_their_digits_on_one_line():
    value = b'{"text": "hi", "id": 7, "price": 1.10, "tags": [\n  1e400,\n  "a\\nb"\n]}'
    assert echo(value).endswith(b',"input":{"id":7,"price":1.10,"tags":[1e400,"a\\nb"]}}')


def test_nested_fields_are_taken_out_of_their_objects():
    value = b'{"after": {"key": 5, "comment": {"body": "hi", "likes": 2}}, "text": "other"}'
    result = json.loads(echo(value, text_field="after.comment.body", id_field="after.key"))
    assert (result["id"], result["text"]) == ("5", "hi")
    assert result["input"] == {"after": {"key": 5, "comment": {"likes": 2}}, "text": "other"}


def test_a_name_may_hold_a_dot():
    assert json.loads(echo(b'{"a.b": "hi"}', text_field="a.b"))["text"] == "hi"


def test_a_byte_order_mark_is_not_part_of_the_value():
    assert json.loads(echo(b'\xef\xbb\xbf{"text": "hi"}'))["text"] == "hi"


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (b"", "bad_json"),
        (b'["secret"]', "bad_json"),
        (b'{"a": {"b": "secret"', "bad_json"),
        (b'{"a": ' + b"[" * 100_000, "bad_json"),
        (b'{"a": {"b": "\\ud83d\\ude00 secret"}', "bad_json"),
        (b'{"a": {"b": "secret \\ud83d"}}', "not_unicode"),
        (b'{"a": {"b": "secret"}, "c": "\xff"}', "bad_utf8"),
        (b'{"a": "secret"}', "missing_field"),
        (b'{"a": ["secret"]}', "missing_field"),
        (b'{"a": {"b": null}}', "missing_field"),
        (b'{"a": {"b": 5}}', "missing_field"),
    ],
    ids=lambda value: repr(value[:30]),
)
def test_names_the_cause_and_does_not_quote_the_record(value, cause):
    with pytest.raises(DeserializationError) as raised:
        echo(value, text_field="a.b")
    assert raised.value.cause == cause
    assert "secret" not in str(raised.value)


ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e300, 1e300) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=8,
)
NAMES = st.sampled_from(["original", "language", "edits", "errors", "input"]) | st.text("xyz.")


@given(st.text(), st.dictionaries(NAMES, ANY_JSON, max_size=4), st.sampled_from([None, 2]))
def test_no_field_is_lost_or_collides_with_the_results(text, others, indent):
    written = echo(json.dumps({"text": text, **others}, indent=indent).encode())
    result = json.loads(written)
    assert result.pop("input", {}) == others
    assert result == json.loads(Result(None, text, text).to_json())
    assert b"\n" not in written
