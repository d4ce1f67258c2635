"""Chromium for the browser tests."""

from contextlib import contextmanager
from urllib.parse import urlsplit

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from tests.support.needs import program

DESKTOP = {"width": 1280, "height": 900}
PHONE = {"width": 390, "height": 844}
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@contextmanager
def browser_page(url, viewport=DESKTOP, color_scheme="light"):
    """A page that fails the test on any script error, blocked resource or request to another host."""
    chromium = program("chromium", "chromium-browser", "google-chrome")
    expect.set_options(timeout=30_000)
    faults = []

    def on_console(message):
        # The browser also logs every 4xx reply, and tests provoke those on purpose.
        if message.type == "error" and "responded with a status of 4" not in message.text:
            faults.append(message.text)

    def on_request(request):
        if request.url.startswith("http") and urlsplit(request.url).netloc != urlsplit(url).netloc:
            faults.append(f"outside request: {request.url}")

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=_QUIET)
        page = browser.new_context(base_url=url, viewport=viewport, color_scheme=color_scheme).new_page()
        page.on("console", on_console)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("request", on_request)
        yield page
        browser.close()
    assert not faults


def assert_usable(page):
    """No accessibility violation, and nothing wider than the screen."""
    results = Axe().run(page)
    assert not results.violations_count, results.generate_report()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
