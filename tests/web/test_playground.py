import threading
from datetime import datetime, timedelta
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect, sync_playwright

from nivaradi.processors import MAX_MESSAGE_LENGTH
from tests.support.tools import require_tool
from tests.web.server import TOKEN

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
MARKUP = "<img src=x onerror=\"document.title='run'\"><script>document.title='run'</script>&amp;"

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    path = require_tool("chromium", "chromium-browser")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def page(browser):
    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        page = context.new_page()
        errors = []
        page.on("pageerror", lambda error: errors.append(error))
        yield page
        assert not errors


def enter(page, server, text):
    page.goto(server.url)
    page.get_by_label("Your text").fill(text)


def answer_with(page, *edits, flags=()):
    """For edits of shapes that the models cannot be relied on to make."""

    def fulfil(route):
        result = {"original": route.request.post_data_json["text"], "language": "english"}
        route.fulfill(json=result | {"edits": edits, "flags": flags, "errors": []})

    page.route("**/v1/process", fulfil)


def edit(start, end, replacement, **more):
    return {"start": start, "end": end, "replacement": replacement, "kind": "word_choice"} | more


def copied(page):
    # The button says "Copied" only for a moment, which a busy machine could sleep through.
    page.clock.pause_at(datetime.now() + timedelta(hours=1))
    page.locator("#copy").click()
    expect(page.locator("#copy")).to_have_text("Copied")
    return page.evaluate("navigator.clipboard.readText()")


def test_singlish_becomes_sinhala_as_it_is_typed_with_other_readings(page, shipped):
    page.goto(shipped.url)
    expect(page.get_by_label("Your text")).to_be_focused()
    page.keyboard.type("mama gedara yanawa")
    # An answer to "yanaw" reads the same, and the last answer would close the list of readings.
    expect(page.locator("#copy")).to_be_enabled()
    expect(page.locator("#result")).to_have_text("මම ගෙදර යනවා")
    expect(page.get_by_role("status")).to_have_text("Singlish · 3 changes")
    page.get_by_role("button", name="මම").click()
    other = page.locator("#choices button").nth(1)
    reading = other.inner_text()
    assert not reading.isascii()
    other.click()
    assert copied(page) == f"{reading} ගෙදර යනවා"


def test_the_command_and_keeping_english_take_effect_at_once(page, shipped):
    enter(page, shipped, "mage phone eka kadila")
    expect(page.locator("#result")).to_contain_text("මගේ")
    page.get_by_label("Keep English words").check()
    expect(page.locator("#result")).to_contain_text("මගේ phone")
    page.get_by_label("Moderate").check()
    expect(page.get_by_role("status")).to_have_text("Singlish · no flags")


def test_edits_are_marked_in_place_after_emoji(page, server):
    enter(page, server, "👨‍👩‍👧 one 𝐀\n\n  two")
    expect(page.locator("#result button")).to_have_text(["ONE", "TWO"])
    assert copied(page) == "👨‍👩‍👧 ONE 𝐀\n\n  TWO"


def test_insertions_and_deletions_are_explained_and_can_be_undone(page, server):
    answer_with(page, edit(3, 3, "to ", reason="A place needs it."), edit(9, 13, ""))
    enter(page, server, "go school too")
    explained = ["∅ → toA place needs it.", "too → ∅Word choice"]
    expect(page.locator("#changes li")).to_have_text(explained)
    page.locator("#result button").last.click()
    page.get_by_role("button", name="as typed").click()
    expect(page.locator("#changes li")).to_have_text(explained[:1])
    assert copied(page) == "go to school too"


def test_the_keyboard_alone_picks_a_reading_that_outlasts_more_typing(page, server):
    answer_with(page, edit(0, 1, "X"), edit(2, 3, "B", alternatives=["C", "D"]))
    enter(page, server, "a b")
    expect(page.locator("#copy")).to_be_enabled()
    for key in ["Tab", "Tab", "ArrowRight", "Enter", "Escape"]:
        page.keyboard.press(key)
    expect(page.get_by_role("dialog")).to_be_hidden()
    expect(page.get_by_role("button", name="B", exact=True)).to_be_focused()
    for key in ["Enter", "ArrowDown", "ArrowDown", "Enter"]:
        page.keyboard.press(key)
    expect(page.get_by_role("button", name="D", exact=True)).to_be_focused()
    page.get_by_label("Your text").fill("a b!")
    expect(page.locator("#result")).to_have_text("X D!")


def test_markup_stays_text_everywhere(page, server):
    size = len(MARKUP)
    flag = {"kind": "spam", "score": 1, "start": 0, "end": size, "reason": MARKUP}
    answer_with(
        page, edit(0, size, MARKUP * 2, reason=MARKUP, alternatives=[MARKUP * 3]), flags=[flag]
    )
    enter(page, server, MARKUP * 2)
    page.locator("#result button").click()
    for part in ("#result", "#changes", "#warnings", "#reason", "#choices"):
        expect(page.locator(part)).to_contain_text(MARKUP)
    assert page.locator("body img, body script").count() == 0
    assert page.title() == "Nivaradi"


def test_the_page_loads_nothing_from_elsewhere_and_obeys_its_own_policy(page, server):
    urls, complaints = [], []
    page.on("request", lambda request: urls.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    enter(page, server, "<b>hi</b>")
    expect(page.locator("#result")).to_have_text("<B>HI</B>")
    assert all(url.startswith(server.url) for url in urls)
    assert not complaints


def test_an_error_takes_the_place_of_the_last_result(page, server):
    enter(page, server, "hi")
    expect(page.locator("#result")).to_have_text("HI")
    page.get_by_label("Your text").fill("a" * (MAX_MESSAGE_LENGTH + 1))
    expect(page.locator("#warnings")).to_contain_text("the limit is 50,000")
    expect(page.locator("#result")).to_be_empty()
    expect(page.locator("#copy")).to_be_disabled()


def test_the_token_is_asked_for_once(page, locked):
    enter(page, locked, "hi")
    page.get_by_label("needs its token").fill(TOKEN)
    page.keyboard.press("Enter")
    expect(page.locator("#result")).to_have_text("HI")
    enter(page, locked, "again")
    expect(page.locator("#result")).to_have_text("AGAIN")
    assert TOKEN not in page.url


def test_copying_works_without_the_clipboard_api(page, server):
    page.add_init_script("navigator.clipboard.writeText = undefined")
    enter(page, server, "old phone")
    expect(page.locator("#result")).to_have_text("OLD PHONE")
    assert copied(page) == "OLD PHONE"


def test_it_fits_a_small_phone_in_light_and_dark(page, server):
    page.set_viewport_size({"width": 320, "height": 600})
    enter(page, server, "a" * 300)
    page.locator("#result button").click()
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    reds = []
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        reds.append(page.evaluate("+getComputedStyle(document.body).backgroundColor.match(/\\d+/)"))
    assert reds[0] > 200 > 50 > reds[1]


@pytest.fixture
def other_site(tmp_path):
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as site:
        threading.Thread(target=site.serve_forever).start()
        yield f"http://127.0.0.1:{site.server_port}"
        site.shutdown()


def test_a_page_of_another_origin_gets_no_text_processed(page, server, other_site):
    before = server.metric("messages_total"), server.metric("http_requests_total", status="403")
    page.goto(other_site)
    page.evaluate(
        """async (api) => {
          const post = { method: "POST", body: '{"text": "hi"}' };
          const headers = { "Content-Type": "application/json" };
          const form = new URLSearchParams({ language: "auto", text: "hi" });
          await Promise.allSettled([
            fetch(`${api}/v1/process`, { ...post, mode: "no-cors" }),
            fetch(`${api}/v1/process`, { ...post, headers }),
            fetch(`${api}/v2/check`, { method: "POST", body: form }),
            Object.assign(new Image(), { src: `${api}/v2/check?${form}` }).decode(),
          ]);
        }""",
        server.url,
    )
    after = server.metric("messages_total"), server.metric("http_requests_total", status="403")
    assert after == (before[0], before[1] + 4)
