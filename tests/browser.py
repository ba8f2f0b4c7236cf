"""A page in headless Chromium that can reach this machine alone."""

import os
import shutil
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import sync_playwright

FLAGS = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


def find_chromium():
    found = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not found:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("Chromium is not on PATH.")
    return found


@contextmanager
def open_page():
    """Yields the page, and a list that collects the outside requests that were blocked."""
    executable, blocked = find_chromium(), []

    def is_outside(url):
        return urlsplit(url).hostname not in ("127.0.0.1", None)

    def block(route):
        blocked.append(route.request.url)
        route.abort()

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable, args=FLAGS)
        try:
            context = browser.new_context(viewport={"width": 1500, "height": 900}, service_workers="block")
            context.route(is_outside, block)
            context.set_default_timeout(60_000)
            yield context.new_page(), blocked
        finally:
            browser.close()
