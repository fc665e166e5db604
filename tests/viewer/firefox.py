"""Drives Firefox through Selenium, since Playwright can drive only its own build of it."""

import os
from contextlib import contextmanager
from unittest.mock import patch

from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from tests import parts
from tests.viewer.driver import FRAMES, READY

ENVIRONMENT = {
    # Selenium downloads no driver and sends no statistics.
    "SE_OFFLINE": "true",
    "SE_AVOID_STATS": "true",
    "MOZ_CRASHREPORTER_DISABLE": "1",
    # Without this, a release build ignores `services.settings.server`.
    "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1",
}

SWITCHED_OFF = """
app.normandy.enabled app.shield.optoutstudies.enabled app.update.auto
browser.newtabpage.enabled browser.region.update.enabled browser.search.update
browser.safebrowsing.blockedURIs.enabled browser.safebrowsing.downloads.enabled
browser.safebrowsing.malware.enabled browser.safebrowsing.phishing.enabled browser.topsites.contile.enabled
datareporting.healthreport.uploadEnabled datareporting.policy.dataSubmissionEnabled
datareporting.usage.uploadEnabled dom.push.connection.enabled
extensions.blocklist.enabled extensions.getAddons.cache.enabled extensions.systemAddon.update.enabled
extensions.update.enabled media.gmp-manager.updateEnabled
network.captive-portal-service.enabled network.connectivity-service.enabled network.prefetch-next
toolkit.telemetry.enabled toolkit.telemetry.unified
"""
NO_BACKGROUND_REQUESTS = dict.fromkeys(SWITCHED_OFF.split(), False) | {
    "app.update.disabledForTesting": True,
    "browser.region.network.url": "",
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    # With no proxy and no name lookups, a service that is missing above cannot reach its host either.
    "network.proxy.type": 0,
    "network.dns.disabled": True,
}

# Runs before the page's own scripts.
WATCH_FAULTS = """() => {
  window.faults = [];
  addEventListener("error", (event) => faults.push(`error: ${event.message}`));
  addEventListener("unhandledrejection", (event) => faults.push(`rejection: ${event.reason}`));
  addEventListener("securitypolicyviolation", (event) => faults.push(`policy: ${event.effectiveDirective}`));
  console.error = (...parts) => faults.push(`console: ${parts.join(" ")}`);
  // The page recovers from a worker's error, which would hide it.
  window.Worker = class extends Worker {
    constructor(...given) {
      super(...given);
      this.addEventListener("error", (event) => faults.push(`worker: ${event.message}`));
    }
  };
}"""

COUNT_COLOURS = """(canvas) => {
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  const colours = new Set();
  for (const pixel of new Uint32Array(data.buffer)) if (colours.add(pixel).size > 50) break;
  return colours.size;
}"""


@contextmanager
def running_firefox(downloads):
    binary, geckodriver = parts.FIREFOX.find(), parts.GECKODRIVER.find()
    options = webdriver.FirefoxOptions()
    options.binary_location = binary
    options.add_argument("-headless")
    options.enable_bidi = True
    preferences = NO_BACKGROUND_REQUESTS | {
        "intl.accept_languages": "en-US",
        "ui.prefersReducedMotion": 1,
        "browser.download.folderList": 2,
        "browser.download.dir": str(downloads),
        "browser.download.alwaysOpenPanel": False,
    }
    for name, value in preferences.items():
        options.set_preference(name, value)
    with patch.dict(os.environ, ENVIRONMENT):
        driver = webdriver.Firefox(options, webdriver.FirefoxService(geckodriver))
    with driver:
        driver.set_window_size(1440, 900)
        driver.script.pin(WATCH_FAULTS)
        yield Firefox(driver, downloads)


class Firefox:
    def __init__(self, driver, downloads):
        self.driver = driver
        self.downloads = downloads

    def run(self, function, *arguments):
        return self.driver.execute_script(f"return ({function})(...arguments)", *arguments)

    def wait(self, condition, failure):
        return WebDriverWait(self.driver, 20, poll_frequency=0.05).until(lambda _: condition(), failure)

    def open(self, path, fragment=""):
        # A change of the fragment alone would not load the page again.
        self.driver.get("about:blank")
        self.driver.get(path.as_uri() + fragment)
        self.run(READY)

    def visible(self, selector):
        script = "(selector) => [...document.querySelectorAll(selector)].filter((e) => e.checkVisibility())"
        return self.run(script, selector)

    def find(self, selector):
        return self.wait(lambda: self.visible(selector), f"Nothing visible matches {selector}")[0]

    def click(self, text):
        self.driver.find_element(By.XPATH, f"//button[normalize-space() = '{text}']").click()

    def press(self, *keys):
        webdriver.ActionChains(self.driver, duration=0).send_keys(*keys).perform()

    def faults(self):
        self.run(FRAMES)
        return self.run("() => window.faults")

    def blank_canvases(self):
        """A background and a grid have a few colours. Smoothed text and curves have many."""
        return [canvas for canvas in self.visible(".stage-canvas") if self.run(COUNT_COLOURS, canvas) < 20]
