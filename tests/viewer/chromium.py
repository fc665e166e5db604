"""The one Chromium that each worker's tests share."""

import os
import re

import pytest
from playwright.sync_api import Error, sync_playwright

from dev import installed_browser
from tests import parts

# A full Chromium loads the pop-ups of its address bar for each window, which doubles the time to open a page.
ADDRESS_BAR_FEATURES = "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup"


def launch(playwright, *arguments):
    """Chromium in English, whatever the machine's language. A page may ask for another with `locale`."""
    try:
        return playwright.chromium.launch(
            executable_path=installed_browser(),
            args=["--lang=en-US", "--accept-lang=en-US", *arguments],
            env={**os.environ, "LANGUAGE": "en_US"},
        )
    except Error:
        if installed_browser():
            raise
        return parts.CHROMIUM.missing()


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        # Only the last --disable-features counts, so ours must repeat Playwright's own.
        with launch(playwright) as first:
            command = first.new_browser_cdp_session().send("SystemInfo.getInfo")["commandLine"]
        disabled = re.findall(r"--disable-features=[\w,]+", command)[-1]
        with launch(playwright, f"{disabled},{ADDRESS_BAR_FEATURES}") as chromium:
            yield chromium
