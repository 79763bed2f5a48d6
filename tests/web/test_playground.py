import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect, sync_playwright

from nivaradi.processors import MAX_MESSAGE_LENGTH
from tests.support import wait_until
from tests.web.browser import IS_FIREFOX, launch
from tests.web.server import TOKEN, shouting

MARKUP = "<img src=x onerror=\"document.title='run'\"><script>document.title='run'</script>&amp;"

PHONE = {"width": 360, "height": 640}


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        page = context.new_page()
        errors = []
        page.on("pageerror", lambda error: errors.append(error))
        yield page
        # Firefox also reports a request that it blocked as an error of the page.
        assert not [e for e in errors if not re.search("favicon|Same Origin Policy", e.message)]


def settled(page):
    expect(page.locator("#result")).to_have_attribute("aria-busy", "false")


def enter(page, server, text):
    page.goto(server.url)
    page.locator("#text").fill(text)
    settled(page)


def type_at(page, key, text):
    """Put the caret somewhere with a key, and type there."""
    page.locator("#text").focus()
    page.keyboard.press(key)
    page.keyboard.type(text)
    settled(page)


def pick(page, word, reading):
    page.locator("#result button").nth(word).click()
    page.locator("#choices").get_by_role("button", name=reading).click()


def shows(page, text):
    expect(page.locator("#result")).to_have_text(text)


def answer_with(page, *edits, flags=(), suggestions=()):
    """For edits of shapes that the models cannot be relied on to make."""

    def fulfil(route):
        # Firefox does not show Playwright a request's body.
        text = page.evaluate("document.getElementById('text').value")
        fitting = [edit for edit in edits if edit["end"] <= len(text)]
        found = {"edits": fitting, "flags": flags, "suggestions": suggestions, "errors": []}
        route.fulfill(json={"original": text, "language": "english"} | found)

    page.route("**/v1/process", fulfil)


def edit(start, end, replacement, **more):
    return {"start": start, "end": end, "replacement": replacement, "kind": "word_choice"} | more


def press_copy(page):
    """Returns a function that waits for the button's last word, however briefly it shows."""
    page.evaluate(
        """() => { window.outcome = new Promise((resolve) => {
          const button = document.getElementById("copy");
          const look = () => /opied/.test(button.textContent) && resolve(button.textContent);
          new MutationObserver(look).observe(button, { childList: true });
        }); }"""
    )
    page.locator("#copy").click()
    return lambda: page.evaluate("window.outcome")


def pasted(page):
    page.locator("#text").fill("")
    page.keyboard.press("ControlOrMeta+v")
    return page.locator("#text").input_value()


def copied(page):
    assert press_copy(page)() == "Copied"
    return pasted(page)


def test_singlish_becomes_sinhala_as_it_is_typed_with_other_readings(page, shipped):
    page.goto(shipped.url)
    expect(page.get_by_label("Your text")).to_be_focused()
    page.keyboard.type("mama kala")
    settled(page)
    expect(page.get_by_role("status")).to_contain_text("Singlish · 2 changes")
    page.locator("#result button").last.click()
    other = page.locator("#choices button").nth(1)
    reading = other.inner_text()
    assert not reading.isascii()
    other.click()
    type_at(page, "End", " heta")
    assert copied(page) == f"මම {reading} හෙට"


def test_the_command_and_the_way_with_english_take_effect_at_once(page, shipped):
    enter(page, shipped, "mama office ekata yanawa")
    page.get_by_label("Keep English words").check()
    expect(page.locator("#result")).to_contain_text("මම office")
    page.get_by_label("Spell them in Sinhala").check()
    expect(page.get_by_label("Keep English words")).not_to_be_checked()
    expect(page.locator("#result")).to_contain_text("ඔෆිස්")
    page.get_by_label("Moderate").check()
    expect(page.get_by_role("status")).to_have_text("Singlish · no flags")


def test_each_mode_says_what_it_does_and_why_it_left_a_text_alone(page, shipped):
    page.goto(shipped.url)
    for mode, does, text, why in [
        ("Correct", "Corrects English", "mama heta gedara yanawa", "Choose Translate"),
        ("Moderate", "changes nothing", "mama heta gedara yanawa", "only flags"),
        ("Fix", "Singlish into Sinhala", "මම ගෙදර යනවා", "in Sinhala script already"),
        ("Fix", "corrects English", "நான் வீட்டுக்கு போகிறேன்", "not read as Singlish or English"),
        ("Normalize", "short forms", "We are going home.", "nothing was found"),
    ]:
        page.get_by_label(mode, exact=True).check()
        page.locator("#text").fill(text)
        expect(page.locator("#mode")).to_contain_text(does)
        expect(page.locator("#note")).to_contain_text(why)


def test_the_page_starts_with_the_servers_way_with_english(page, masking):
    enter(page, masking, "call 0771234567 now")
    expect(page.get_by_label("Keep English words")).to_be_checked()
    pick(page, 1, "as typed")
    type_at(page, "End", " please")
    shows(page, "CALL [PHONE] now PLEASE")


def test_a_pick_stays_when_the_model_no_longer_offers_it(page, server):
    answer_with(page, edit(0, 4, "A", alternatives=["picked"]))
    enter(page, server, "wada")
    pick(page, 0, "picked")
    page.unroute("**/v1/process")
    type_at(page, "End", " denna epa")
    shows(page, "picked DENNA EPA")


def test_a_word_kept_as_typed_is_not_joined_to_the_next(page, shipped):
    enter(page, shipped, "😀 mama heta office")
    pick(page, 2, "as typed")
    type_at(page, "End", " ekata yanawa")
    shows(page, "😀 මම හෙට office එකට යනවා")


@pytest.mark.parametrize("method", ["type", "insert_text"])
def test_text_typed_or_pasted_over_a_pick_starts_clean(page, server, method):
    enter(page, server, "mama heta enawa")
    pick(page, 0, "as typed")
    pick(page, 2, "as typed")
    type_at(page, "ControlOrMeta+a", "")
    getattr(page.keyboard, method)("mama oyata enawa")
    shows(page, "MAMA OYATA ENAWA")


def test_a_pick_keeps_to_its_own_word_as_text_comes_and_goes(page, server):
    enter(page, server, "mama heta enawa")
    pick(page, 0, "as typed")
    type_at(page, "Home", "mama 😀 dannawa ")
    shows(page, "MAMA 😀 DANNAWA mama HETA ENAWA")
    page.keyboard.press("Backspace")
    shows(page, "MAMA 😀 DANNAWAMAMA HETA ENAWA")
    page.keyboard.press("Space")
    shows(page, "MAMA 😀 DANNAWA mama HETA ENAWA")
    type_at(page, "ArrowRight", "a")
    shows(page, "MAMA 😀 DANNAWA MAAMA HETA ENAWA")


def test_a_pick_made_while_a_request_is_in_flight_lands_on_its_word(page, server):
    enter(page, server, "one two")
    held = []
    page.route("**/v1/process", lambda route: held.append(route), times=1)
    page.locator("#text").press("Home")
    page.keyboard.type("two ")
    pick(page, 1, "as typed")
    held[0].continue_()
    shows(page, "TWO ONE two")


def test_undo_brings_back_the_text_that_an_example_replaced(page, server):
    page.goto(server.url)
    page.keyboard.type("my own")
    page.get_by_role("button", name="Try an example").click()
    expect(page.locator("#result")).to_contain_text("GEDARA")
    page.keyboard.press("ControlOrMeta+z")
    shows(page, "MY OWN")


def test_back_brings_the_result_and_its_picks_again(page, server):
    enter(page, server, "one two")
    pick(page, 0, "as typed")
    page.get_by_role("link", name="API").click()
    expect(page.locator("#result")).to_have_count(0)
    page.evaluate("history.back()")
    shows(page, "one TWO")


def test_edits_are_marked_in_place_after_emoji(page, server):
    enter(page, server, "👨‍👩‍👧 one 𝐀\n\n  two")
    expect(page.locator("#result button")).to_have_text(["ONE", "TWO"])
    assert copied(page) == "👨‍👩‍👧 ONE 𝐀\n\n  TWO"


def test_insertions_and_deletions_are_put_in_words_and_the_count_follows_rejections(page, server):
    answer_with(page, edit(3, 3, "to ", reason="A place needs it."), edit(9, 13, ""))
    enter(page, server, "go school too")
    explained = ["Added toA place needs it.", "Removed tooWord choice"]
    expect(page.locator("#changes li")).to_have_text(explained)
    expect(page.get_by_role("status")).to_have_text("English · 2 changes")
    pick(page, 1, "as typed")
    expect(page.locator("#changes li")).to_have_text(explained[:1])
    expect(page.get_by_role("status")).to_have_text("English · 1 change")
    pick(page, 0, "Add nothing")
    type_at(page, "End", "!")
    shows(page, "go school too!")
    type_at(page, "ControlOrMeta+a", "go market now")
    shows(page, "go to market")


def test_a_doubtful_word_and_a_suggestion_are_marked_until_the_user_decides(page, server):
    sure, doubtful = edit(0, 1, "A", score=0.99), edit(2, 3, "B", score=0.4)
    answer_with(page, sure, doubtful, suggestions=[edit(4, 5, "See", score=0.5)])
    enter(page, server, "a b c")
    expect(page.locator("#result .doubtful")).to_have_text(["B", "c"])
    expect(page.get_by_role("status")).to_have_text("English · 2 changes · 2 to check")
    page.locator("#result .suggestion").click()
    expect(page.locator("#reason")).to_contain_text("not applied")
    page.get_by_role("button", name="See").click()
    expect(page.get_by_role("status")).to_have_text("English · 3 changes · 1 to check")
    assert copied(page) == "A B See"


def test_the_keyboard_alone_picks_a_reading_that_outlasts_more_typing(page, server):
    answer_with(page, edit(0, 1, "X"), edit(2, 3, "B", alternatives=["C", "D"]))
    enter(page, server, "a b")
    for key in ["Tab", "Tab", "ArrowRight", "Enter", "Escape"]:
        page.keyboard.press(key)
    expect(page.get_by_role("dialog")).to_be_hidden()
    expect(page.get_by_role("button", name="B", exact=True)).to_be_focused()
    for key in ["Enter", "ArrowDown", "ArrowDown", "Enter"]:
        page.keyboard.press(key)
    expect(page.get_by_role("button", name="D", exact=True)).to_be_focused()
    type_at(page, "End", "!")
    expect(page.locator("#result")).to_have_text("X D!")


def test_markup_stays_text_everywhere(page, server):
    size = len(MARKUP)
    flag = {"kind": "plugin", "score": 1, "start": 0, "end": size, "reason": MARKUP}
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
    enter(page, server, "hi")
    shows(page, "HI")
    assert all(url.startswith(server.url) for url in urls)
    assert not complaints


def test_a_refusal_takes_the_place_of_the_last_result(page, server):
    enter(page, server, "hi")
    expect(page.locator("#result")).to_have_text("HI")
    page.get_by_label("Your text").fill("a" * (MAX_MESSAGE_LENGTH + 1))
    expect(page.locator("#failure")).to_contain_text("the limit is 50,000")
    expect(page.locator("#result")).to_be_empty()
    assert press_copy(page)() == "Not copied"


def test_copy_waits_for_the_fresh_result_behind_a_busy_sign(page, server):
    enter(page, server, "old")
    held = []
    page.route("**/v1/process", lambda route: held.append(route), times=1)
    page.locator("#text").fill("fresh")
    expect(page.get_by_role("img", name="Working")).to_be_visible()
    outcome = press_copy(page)
    expect(page.locator("#copy")).to_have_text("Copying…")
    held[0].continue_()
    assert outcome() == "Copied"
    expect(page.locator("#busy")).to_be_hidden()
    assert pasted(page) == "FRESH"


def test_copying_works_without_the_clipboard_api_and_says_when_it_fails(page, server):
    enter(page, server, "old phone")
    page.evaluate("navigator.clipboard.writeText = undefined")
    assert copied(page) == "OLD PHONE"
    page.evaluate("() => { document.execCommand = () => false; }")
    assert press_copy(page)() == "Not copied"


def test_a_server_that_hangs_times_out_and_the_last_result_stays(page, server):
    page.clock.install()
    enter(page, server, "hi")
    page.route("**/v1/process", lambda route: None)
    page.locator("#text").fill("hi there")
    page.clock.fast_forward(11_000)
    expect(page.locator("#failure")).to_contain_text("did not answer in time")
    shows(page, "HI")
    page.unroute("**/v1/process")
    page.clock.fast_forward(60_000)
    shows(page, "HI THERE")


def test_a_server_that_stops_and_comes_back_is_tried_again(page):
    with shouting() as first:
        enter(page, first, "hi")
    page.locator("#text").fill("hi there")
    expect(page.locator("#failure")).to_contain_text("cannot be reached")
    shows(page, "HI")
    assert press_copy(page)() == "Not copied"
    with shouting(web__port=first.port):
        shows(page, "HI THERE")
        expect(page.locator("#failure")).to_be_hidden()


def test_a_wrong_token_is_told_by_its_field_and_the_right_one_is_asked_for_once(page, locked):
    enter(page, locked, "hi")
    field = page.get_by_label("needs its token")
    expect(page.get_by_text("That token is wrong.")).to_be_hidden()
    field.fill("guess")
    page.keyboard.press("Enter")
    expect(page.get_by_text("That token is wrong.")).to_be_visible()
    expect(field).to_be_focused()
    page.keyboard.type(TOKEN)
    page.keyboard.press("Enter")
    shows(page, "HI")
    expect(page.get_by_label("Your text")).to_be_focused()
    enter(page, locked, "again")
    shows(page, "AGAIN")
    assert TOKEN not in page.url


def test_on_a_phone_a_flag_at_the_end_of_a_long_text_is_on_the_screen(page, server):
    page.set_viewport_size(PHONE)
    text = "We came home. " * 100 + "You idiot"
    reason = "reads as abuse, because of “idiot”"
    flag = {"kind": "abuse", "score": 1, "start": len(text) - 5, "end": len(text), "reason": reason}
    answer_with(page, flags=[flag])
    enter(page, server, text)
    expect(page.get_by_role("status")).to_contain_text("1 flag")
    expect(page.locator("#warnings")).to_have_text("May be abuse: “idiot”")
    expect(page.locator("#result .flagged")).to_have_text("idiot")
    for part in ("#status", "#warnings", "#result .flagged"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.9)


def test_the_result_scrolls_with_the_typing(page, server):
    enter(page, server, "first\n" + "line\n" * 60)
    words = page.locator("#result button")
    type_at(page, "ControlOrMeta+End", "last")
    expect(words.last).to_be_in_viewport()
    type_at(page, "ControlOrMeta+Home", "a")
    expect(words.first).to_be_in_viewport()
    expect(words.last).not_to_be_in_viewport()


def test_the_readings_follow_their_word_and_stay_on_the_screen(page, server):
    page.set_viewport_size(PHONE)
    enter(page, server, "1 2 3 4 5 6 7 8 9 10 11 12 word\n" * 20)
    page.locator("#result button").last.click()
    expect(page.get_by_role("dialog")).to_be_in_viewport(ratio=1)
    gap = """() => {
      const box = (query) => document.querySelector(query).getBoundingClientRect();
      const [word, readings] = [box("#result button:last-of-type"), box("#readings")];
      return Math.max(word.top - readings.bottom, readings.top - word.bottom);
    }"""
    for scroll in ("document.getElementById('result').scrollBy(0, -20)", "scrollBy(0, 200)"):
        page.evaluate(scroll)
        wait_until(lambda: round(page.evaluate(gap)) == 8)
    page.set_viewport_size({"width": 240, "height": 300})
    expect(page.get_by_role("dialog")).to_be_in_viewport(ratio=1)


def test_on_a_phone_every_target_is_large_enough_for_a_thumb(page, server):
    page.set_viewport_size(PHONE)
    enter(page, server, "i go")
    page.locator("#result button").first.click()
    targets = page.locator("button:visible, a, #options label").all()
    assert len(targets) > 12
    for target in targets:
        box = target.bounding_box()
        assert min(box["width"], box["height"]) > 43.9, target.inner_text()


def test_the_whole_page_speaks_sinhala_and_remembers_that(page, server):
    page.goto(server.url)
    page.get_by_role("button", name="සිංහල").click()
    page.set_viewport_size({"width": 320, "height": 600})
    enter(page, server, "මම")
    expect(page.locator("html")).to_have_attribute("lang", "si")
    latin = set(re.findall("[A-Za-z]+", page.locator("body").inner_text()))
    assert latin == {"Nivaradi", "English", "API"}
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    page.get_by_role("button", name="English").click()
    expect(page.get_by_role("status")).to_contain_text("no changes")


def test_it_fits_a_small_phone(page, server):
    page.set_viewport_size({"width": 320, "height": 600})
    enter(page, server, "a" * 300)
    page.locator("#result button").click()
    assert page.evaluate("document.documentElement.scrollWidth") <= 320


@pytest.mark.skipif(IS_FIREFOX, reason="Playwright cannot set Firefox's colour scheme")
def test_it_follows_the_systems_light_or_dark_theme(page, server):
    page.goto(server.url)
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
