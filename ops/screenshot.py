"""Takes the README's picture of the playground: `python -m ops.screenshot`.

It needs Chromium and a Sinhala font, such as Debian's fonts-noto-core.
"""

from playwright.sync_api import sync_playwright

from tests.support import ROOT
from tests.web.browser import launch
from tests.web.server import serving

with serving() as server, sync_playwright() as playwright:
    browser = launch(playwright)
    page = browser.new_page(viewport={"width": 1000, "height": 620})
    page.goto(server.url)
    page.locator("#text").fill("She go to the libary evry day.\nmama kala. oyath heta enawada?")
    page.locator("#result button").last.click()
    page.screenshot(path=ROOT / "docs/images/playground.png", full_page=True)
