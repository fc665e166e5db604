"""Fixtures for the tests that drive a real browser."""

import os
import shutil

import pytest
from playwright.sync_api import sync_playwright


def installed_browser():
    """The browser to drive, or None for Playwright's own."""
    on_path = map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))
    return os.environ.get("LINEAGE_REPORT_BROWSER") or next(filter(None, on_path), None)


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=installed_browser())
        yield chromium
        chromium.close()
