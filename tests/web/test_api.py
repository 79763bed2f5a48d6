import gzip
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import validate
from openapi_spec_validator import validate as validate_openapi

from nivaradi.plugins.web.api import MAX_TEXTS
from nivaradi.plugins.web.body import MAX_BODY_BYTES
from nivaradi.plugins.web.errors import ErrorKind
from nivaradi.processors import MAX_MESSAGE_LENGTH
from tests.support import ROOT

GZIP = {"Content-Encoding": "gzip"}


def test_one_text_gives_one_result(server):
    assert server.process(text="😀 hi", id=7).json == {
        "id": "7",
        "original": "😀 hi",
        "text": "😀 HI",
        "language": "other",
        "edits": [{"start": 2, "end": 4, "replacement": "HI", "kind": "shout"}],
        "flags": [],
        "errors": [],
        "suggestions": [],
        "confidence": 1.0,
    }


@pytest.mark.parametrize("size", [0, 1, MAX_TEXTS])
def test_a_batch_keeps_its_order(server, size):
    results = server.process(texts=[f"no {n}" for n in range(size)]).json["results"]
    assert [(r["id"], r["text"]) for r in results] == [(str(n + 1), f"NO {n}") for n in range(size)]


def test_a_bad_text_in_a_batch_leaves_its_neighbours_unharmed(server):
    texts = ["a", "\ud800", "b" * (MAX_MESSAGE_LENGTH + 1), "!raise x", "", "c\0\u200f"]
    results = server.process(texts=texts).json["results"]
    assert [result["original"] for result in results] == texts
    causes = [[error["kind"] for error in result["errors"]] for result in results]
    assert causes == [[], ["not_unicode"], ["too_long"], ["stage_failed"], [], []]
    assert results[-1]["text"] == "C\0\u200f"


@pytest.mark.parametrize("command", ["fix", "translate", "correct", "normalize", "moderate"])
def test_each_command_gives_what_the_library_gives(shipped, pipeline, command):
    texts = ["mama gedara yanawa", "She go to the libary.", "vry gd", "you stupid idiot"]
    expected = [json.loads(result.to_json()) for result in pipeline.process_many(texts, command)]
    assert shipped.process(texts=texts, command=command).json["results"] == expected


def test_a_glossary_adds_to_the_configured_one(shipped):
    reply = shipped.process(text="mama nivaradi gedara yanawa", glossary={"gedara": "නිවසට"})
    assert reply.json["text"] == "මම නිවැරදි නිවසට යනවා"


def test_options_hold_for_their_own_request_alone(shipped):
    text = "mage phone eka kadila"
    assert "phone" in shipped.process(text=text, keep_english=True).json["text"]
    assert "phone" not in shipped.process(text=text).json["text"]
    typo = "We met at the libary."
    assert shipped.process(text=typo, words=["libary"]).json["text"] == typo
    assert shipped.process(text=typo).json["text"] == "We met at the library."
    flags = shipped.process(text="buy a durian", blocklist=["durian"]).json["flags"]
    assert [flag["kind"] for flag in flags] == ["blocklist"]


def test_english_can_be_spelt_in_sinhala_letters(shipped):
    ways = [{}, {"keep_english": True}, {"spell_english": True}]
    texts = [shipped.process(text="mama office ekata yanawa", **way).json["text"] for way in ways]
    assert len(set(texts)) == 3
    assert "ඔෆිස්" in texts[-1]


def test_protected_ranges_stay_as_they_are(server):
    reply = server.process(text="😀 one two three", protected=[[10, 15], [2, 5], [3, 4]])
    assert reply.json["text"] == "😀 one TWO three"


def test_with_masking_no_answer_holds_a_personal_detail(server, masking):
    text = "call 0771234567 or amal@example.com"
    replies = [
        server.process(text=text, mask=True),
        masking.process(text=text, id=771234567, mask=False, protected=[[0, len(text)]]),
        masking.process(texts=[text, text + "\ud800", text * 2_000, f"!raise {text}"]),
    ]
    assert replies[0].json["original"] == "call [PHONE] or [EMAIL]"
    for reply in replies:
        assert reply.status == 200
        assert "771234567" not in reply.text
        assert "amal" not in reply.text.lower()


def test_a_kind_of_edit_can_be_ignored(server):
    assert server.process(text="hi", ignore=["shout"]).json["text"] == "hi"


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"", "not JSON"),
        (b'{"text": "a"', "not JSON"),
        (b'{"text": "\xff"}', "not JSON"),
        (b'{"text": "a", "id": ' + b"9" * 5_000 + b"}", "not JSON"),
        (b'["a"]', "Expected `object`"),
        (b"{}", "Give `text`"),
        (b'{"text": "a", "texts": []}', "Give `text`"),
        (b'{"texts": ["a"], "id": "1"}', "Give `text`"),
        (b'{"text": 1}', "$.text"),
        (b'{"texts": ["a", null]}', "$.texts[1]"),
        (b'{"txet": "a"}', "txet"),
        (b'{"text": "a", "command": "shout"}', "$.command"),
        (b'{"text": "a", "keep_english": true, "spell_english": true}', "not both"),
        (b'{"text": "a", "protected": [[0, 2]]}', "within `text`"),
        (b'{"texts": ["a"], "protected": [[0, 1]]}', "within `text`"),
        (b'{"text": "a", "words": [""]}', "$.words[0]"),
        (b'{"text": "a", "ignore": ["articles"]}', "Write article"),
        (b'{"text": "a", "glossary": {"a": {"b": "c"}}}', "$.glossary"),
        (b'{"text":' + b"[" * 500_000 + b"]" * 500_000 + b"}", "nested too deeply"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_body_is_told_its_fault(server, body, cause):
    reply = server.post(body)
    assert reply.error == (400, "bad_request")
    assert cause in reply.json["error"]["reason"]


def test_a_lone_text_that_is_refused_fails_its_request(server):
    assert server.process(text="a" * MAX_MESSAGE_LENGTH).status == 200
    assert server.process(text="a" * (MAX_MESSAGE_LENGTH + 1)).error == (413, "too_long")
    assert server.process(text="a\udc00").error == (422, "not_unicode")


def test_size_is_limited_however_the_body_is_sent(server):
    largest = b'{"text": "a"}'.ljust(MAX_BODY_BYTES)
    for body, status in [(largest, 200), (largest + b" ", 413)]:
        assert server.post(body).status == status
        assert server.post(iter([body])).status == status
        assert server.post(gzip.compress(body), GZIP).status == status
    assert server.process(texts=[""] * (MAX_TEXTS + 1)).error == (413, "too_long")


def test_only_whole_gzip_is_unpacked(server):
    packed = gzip.compress(b'{"text": "hi"}')
    assert server.post(packed, GZIP).json["text"] == "HI"
    for broken in (packed[:-4], packed + packed, b"plain"):
        assert server.post(broken, GZIP).error == (400, "bad_request")
    assert server.post(packed, {"Content-Encoding": "br"}).error == (415, "wrong_type")


def test_a_wrong_path_or_method_gets_json_too(server):
    assert server.get("/v1/nothing").error == (404, "not_found")
    reply = server.get("/v1/process")
    assert reply.error == (405, "wrong_method")
    assert "POST" in reply.headers["Allow"]


@pytest.fixture(scope="module")
def openapi(server):
    return server.get("/openapi.json").json


def test_the_openapi_document_is_valid_and_names_real_paths(server, openapi):
    validate_openapi(openapi)
    for path, operations in openapi["paths"].items():
        for method in operations:
            assert server.request(method.upper(), path.format(editor_key="k")).status not in (
                404,
                405,
            )


_texts = st.text(st.characters() | st.just("\ud800"), max_size=20)
_values = st.recursive(
    st.none() | st.integers() | _texts, lambda inner: st.lists(inner, max_size=3)
)
_names = st.sampled_from(["text", "texts", "id", "command", "words", "glossary", "blocklist"])


@settings(max_examples=150)
@given(
    st.fixed_dictionaries({"text": _texts}, optional={"id": _texts, "words": st.lists(_texts)})
    | st.fixed_dictionaries({"texts": st.lists(_texts, max_size=3)})
    | st.dictionaries(_names | _texts, _values, max_size=3)
)
def test_every_answer_is_one_that_the_openapi_document_describes(server, openapi, fields):
    reply = server.post(json.dumps(fields))
    assert reply.status < 500
    described = openapi["paths"]["/v1/process"]["post"]["responses"][str(reply.status)]
    schema = described["content"]["application/json"]["schema"]
    validate(reply.json, schema | {"components": openapi["components"]})


def test_the_manual_lists_every_error():
    manual = (ROOT / "docs/http.md").read_text(encoding="utf-8")
    assert not [f for f in ErrorKind if f"| {f.status} | `{f.name.lower()}` |" not in manual]
