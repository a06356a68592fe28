"""Chromium from PATH, driven by Playwright. Import both fixtures into the conftest of the tests that need them."""

import contextlib
import shutil

import pytest
from playwright.sync_api import sync_playwright

NAMES = ("chromium", "chromium-browser", "google-chrome")


def find_chromium():
    return next(filter(None, map(shutil.which, NAMES)), None)


@contextlib.contextmanager
def chromium():
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=find_chromium()) as browser:
        yield browser


@pytest.fixture(scope="module")
def browser():
    """One a module: Playwright keeps an event loop running in this thread, which would break `asyncio.run` later."""
    if not find_chromium():
        pytest.skip(f"needs a browser: put one of {', '.join(NAMES)} on PATH")
    with chromium() as running:
        yield running


@pytest.fixture
def page(browser):
    """A fresh tab. An uncaught error in it fails the test."""
    errors = []
    with browser.new_context(viewport={"width": 1360, "height": 860}, locale="en-GB", timezone_id="UTC") as context:
        context.set_default_timeout(60_000)
        tab = context.new_page()
        tab.on("pageerror", lambda error: errors.append(error.stack or error.message))
        yield tab
    assert not errors
