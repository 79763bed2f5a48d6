"""A real browser for the playground's tests: Chromium, or Firefox with TEST_BROWSER=firefox."""

import os

from playwright.sync_api import expect

from tests.support.tools import require_tool

IS_FIREFOX = os.environ.get("TEST_BROWSER") == "firefox"
_QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]

expect.set_options(timeout=30_000)


def launch(playwright):
    if IS_FIREFOX:
        # This channel drives an ordinary Firefox, through WebDriver BiDi.
        path = require_tool("firefox-esr", "firefox")
        # Playwright loses track of a page that comes back from the back-forward cache.
        preferences = {"browser.sessionhistory.max_total_viewers": 0}
        return playwright.firefox.launch(
            executable_path=path, channel="moz-firefox", firefox_user_prefs=preferences
        )
    path = require_tool("chromium", "chromium-browser")
    return playwright.chromium.launch(executable_path=path, args=_QUIET)
