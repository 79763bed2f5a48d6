"""Foreign names appear here only in headers. Every request goes to the test's own server."""

import pytest
from language_tool_python import LanguageTool

from nivaradi.plugins.web.access import is_loopback
from nivaradi.plugins.web.settings import WebSettings
from tests.support import run_cli
from tests.web.server import EDITOR_KEY, TOKEN, shouting

BEARER = {"Authorization": f"Bearer {TOKEN}"}
# Spelt so that the server takes it for a public address, while the port stays on this machine.
PUBLIC = "127.1"


@pytest.mark.parametrize("host", ["127.0.0.1", "127.8.8.8", "::1", "localhost", "LocalHost"])
def test_loopback_is_recognized(host):
    assert is_loopback(host)


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "192.0.2.1", "", "127.0.0.1.example", PUBLIC])
def test_nothing_else_passes_for_loopback(host):
    assert not is_loopback(host)


def test_the_default_address_is_loopback(server):
    assert f"Listening on http://127.0.0.1:{server.port}" in server.log


def test_a_public_address_without_a_token_serves_health_and_metrics_alone():
    with shouting(web__host=PUBLIC) as server:
        assert [server.get(path).status for path in ("/healthz", "/metrics")] == [200, 200]
        reply = server.process(text="hi")
        assert reply.error == (403, "forbidden")
        assert "NIVARADI_WEB__TOKEN" in reply.text
        assert "NIVARADI_WEB__TOKEN" in server.log
        assert server.check(text="hi").status == 403


def test_a_public_address_with_a_token_serves_its_holder_under_any_name():
    with shouting(web__host=PUBLIC, web__token=TOKEN) as server:
        proxied = {"Host": "fix.example", "X-Forwarded-For": "192.0.2.1"}
        assert server.process(proxied | BEARER, text="hi").json["text"] == "HI"
        assert server.process(proxied, text="hi").error == (401, "bad_token")


@pytest.mark.parametrize(
    "given",
    ["", "Bearer", f"Bearer {TOKEN}x", f"Bearer {TOKEN[:-1]}", f"Basic {TOKEN}", "Bearer é"],
)
def test_a_wrong_token_is_refused(locked, given):
    reply = locked.process({"Authorization": given}, text="hi")
    assert reply.error == (401, "bad_token")
    assert reply.headers["WWW-Authenticate"] == "Bearer"


def test_languagetool_clients_give_the_token_as_their_key(locked):
    assert locked.check(text="hi", username="amal", apiKey=TOKEN).status == 200
    assert locked.check(text="hi", password=TOKEN).status == 200
    assert locked.check(BEARER, text="hi").status == 200
    assert locked.check(text="hi", apiKey="guess").status == 401
    assert locked.check(text="hi").status == 401


def test_the_editor_key_in_a_url_opens_languagetools_api_and_nothing_else(locked, server):
    form = "language=auto&text=hi"
    add_on = {"Origin": "moz-extension://1-2", "Sec-Fetch-Site": "cross-site"}
    path = f"/key/{EDITOR_KEY}/v2/check"
    assert locked.request("OPTIONS", path, headers=add_on).status == 204
    assert len(locked.request("POST", path, form, add_on).json["matches"]) == 1
    with LanguageTool("auto", remote_server=f"{locked.url}/key/{EDITOR_KEY}/") as tool:
        assert tool.correct("hi") == "HI"

    for wrong in (TOKEN, EDITOR_KEY[:-1], "%C3%A9"):
        assert locked.request("POST", f"/key/{wrong}/v2/check", form).status == 401
    assert server.request("POST", path, form).status == 401
    assert locked.request("POST", path, form, {"Origin": "https://other.example"}).status == 403
    assert locked.process({"Authorization": f"Bearer {EDITOR_KEY}"}, text="hi").status == 401
    assert locked.request("POST", f"/key/{EDITOR_KEY}/v1/process", "{}").status == 404
    assert EDITOR_KEY not in locked.log + locked.get("/metrics").text


@pytest.mark.parametrize("key", ["short", "a/b" * 10, "t" * 20])
def test_an_editor_key_is_long_fits_a_url_and_is_not_the_token(key):
    with pytest.raises(ValueError, match="editor_key"):
        WebSettings(token="t" * 20, editor_key=key)


@pytest.mark.parametrize(
    "path", ["/", "/healthz", "/readyz", "/metrics", "/openapi.json", "/v2/languages"]
)
def test_what_processes_no_text_needs_no_token_and_holds_none(locked, path):
    reply = locked.get(path)
    assert reply.status == 200
    assert TOKEN not in reply.text


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "https://partner.example.other.example"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Host": "rebound.example", "Origin": "http://rebound.example"},
        {"Host": "localhost.rebound.example:8000", "Sec-Fetch-Site": "same-origin"},
        {"Host": "0.0.0.0:8000"},
        {"X-Forwarded-For": "192.0.2.1"},
    ],
    ids=str,
)
def test_another_site_cannot_drive_the_api(server, headers):
    replies = [
        server.process(headers, text="hi"),
        server.check(headers, text="hi"),
        server.get("/v2/check?language=auto&text=hi", headers),
        server.request("OPTIONS", "/v1/process", headers=headers),
    ]
    assert [reply.status for reply in replies] == [403] * 4
    assert not any("Access-Control-Allow-Origin" in reply.headers for reply in replies)


@pytest.mark.parametrize("content_type", ["text/plain", "application/x-www-form-urlencoded", ""])
def test_json_is_not_taken_in_a_type_that_a_form_can_send(server, content_type):
    assert server.process({"Content-Type": content_type}, text="hi").error == (415, "wrong_type")


@pytest.mark.parametrize("host", ["localhost", "localhost:8000", "[::1]:8000", "127.0.0.1:9000"])
def test_the_servers_own_page_can_under_each_local_name(server, host):
    assert server.process({"Host": host, "Origin": f"http://{host}"}, text="hi").status == 200


@pytest.mark.parametrize(
    "origin",
    ["chrome-extension://abc", "moz-extension://1-2", "app://notes", "https://partner.example"],
)
def test_add_ons_and_named_origins_can(server, origin):
    headers = {"Origin": origin, "Sec-Fetch-Site": "cross-site"}
    asking = headers | {"Access-Control-Request-Headers": "content-type"}
    preflight = server.request("OPTIONS", "/v1/process", headers=asking)
    assert preflight.headers["Access-Control-Allow-Headers"] == "content-type"
    replies = [preflight, server.check(headers, text="hi"), server.process(headers)]
    assert [reply.status for reply in replies] == [204, 200, 400]
    assert {reply.headers["Access-Control-Allow-Origin"] for reply in replies} == {origin}


@pytest.mark.parametrize(
    ("key", "value"), [("token", "two words"), ("origins", "*"), ("port", "70000")]
)
def test_a_bad_setting_is_named(key, value):
    done = run_cli("serve", check=False, **{f"web__{key}": value})
    assert done.returncode
    assert f"web.{key}" in done.stderr
    assert "two words" not in done.stderr
