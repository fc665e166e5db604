"""Fixtures for the tests that drive a real browser."""

import csv

import pytest

from lineage_report import load
from tests.viewer.driver import READY, WATCH_CANVAS, Report


@pytest.fixture(scope="session")
def build_page(tmp_path_factory):
    """Builds a one-day report from (inputs, outputs, cost) jobs."""

    def build(jobs, **options):
        folder = tmp_path_factory.mktemp("page")
        with (folder / "history.csv").open("w", newline="", encoding="utf-8") as file:
            writer = csv.writer(file)
            writer.writerow(["input_objects", "output_objects", "cru", "start_time"])
            writer.writerows([*job, "2026-03-04 12:00:00"] for job in jobs)
        load(folder / "history.csv", days=1, **options).write_html(folder / "report.html")
        return folder / "report.html"

    return build


@pytest.fixture(scope="session")
def shop(build_page):
    """A line of tables with a side branch, a two-way pair, a topic, a volume and an island."""
    return build_page(
        [
            ("shop.raw.events_$kafka$_" + "a" * 32, "shop.raw.clicks", 1),
            ("shop.raw.files_t_" + "b" * 32, "shop.raw.prices", 2),
            ("shop.raw.clicks,shop.raw.prices", "shop.core.orders", 4),
            ("shop.raw.clicks,shop.raw.prices", "shop.core.orders", 4),
            ("shop.raw.prices", "shop.core.catalog", 0.5),
            ("shop.core.orders", "shop.mart.revenue", 40),
            ("shop.mart.revenue", "shop.mart.targets", 3),
            ("shop.mart.targets", "shop.mart.revenue", 20),
            ("shop.core.orders", "", 0.25),
            ("", "shop.misc.island", 0.1),
        ]
    )


@pytest.fixture
def open_report(browser):
    """Opens a page from file://. A script error, a policy violation or any request fails the test."""
    contexts, faults = [], []

    def open_(path, fragment="", before="", **options):
        defaults = {"viewport": {"width": 1600, "height": 800}, "reduced_motion": "reduce", "locale": "en-US"}
        contexts.append(browser.new_context(**defaults | options))
        page = contexts[-1].new_page()
        page.add_init_script(WATCH_CANVAS + before)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("request", lambda r: r.url.startswith((path.as_uri(), "blob:")) or faults.append(r.url))
        page.goto(path.as_uri() + fragment)
        page.evaluate(READY)
        return Report(page)

    yield open_
    for context in contexts:
        context.close()
    assert faults == []
