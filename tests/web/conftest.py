"""Real Chromium, which `make test` installs."""

import pytest
from playwright.sync_api import expect, sync_playwright

import browser

NO_THIRD_PARTY_COOKIES = "--test-third-party-cookie-phaseout"

expect.set_options(timeout=60_000)


def pytest_itemcollected(item):
    if "chromium" in item.fixturenames:
        item.add_marker("browser")


@pytest.fixture(scope="module")
def chromium():
    with sync_playwright() as playwright:
        yield browser.launch(playwright, NO_THIRD_PARTY_COOKIES)


@pytest.fixture
def browse(chromium):
    """Opens an address in a browser of its own. A breach of the content policy fails the test."""
    complaints = []

    def browse(address, **options):
        page = chromium.new_page(**options)
        page.set_default_timeout(60_000)
        page.on("dialog", lambda dialog: dialog.accept())
        page.on("pageerror", complaints.append)
        page.on("console", lambda m: "Security Policy" in m.text and complaints.append(m.text))
        page.goto(address)
        return page

    yield browse
    for context in chromium.contexts:
        context.close()
    assert complaints == []
