"""A short pass over every view in Firefox. The other tests of the page run in Chromium."""

import os
import re
import struct
from pathlib import Path
from xml.etree import ElementTree

import pytest
from selenium.webdriver import Keys

from lineage_report import load
from lineage_report.resources import ASSETS
from tests.viewer.firefox import running_firefox
from tests.viewer.test_changes import CHANGED, page_with

# One worker runs them all, so that Firefox starts once.
pytestmark = pytest.mark.xdist_group("firefox")

SALES = "retail.core.sales"
# For each view: the report, the rest of the link, and an element that the view must show.
VIEWS = {
    "schemas": ("sample", "", ".stage-canvas"),
    "map": ("sample", "", ".stage-canvas"),
    "focus": ("sample", f"&table={SALES}", ".stage-canvas"),
    "impact": ("sample", f"&table={SALES}", "main [role=row], main [role=option]"),
    "paths": ("sample", f"&from=retail.raw.receipts&to={SALES}", ".stage-canvas"),
    "columns": ("sample", f"&table={SALES}&column=revenue", ".stage-canvas"),
    "cost": ("sample", "", "main h2"),
    "savings": ("sample", "", "main h2"),
    "sources": ("sample", "", "main h2"),
    "health": ("sample", "", "main tbody tr"),
    "changes": ("compared", "", ".stage-canvas"),
}

WATCH_RULER = """() => {
  const { measureText } = CanvasRenderingContext2D.prototype;
  CanvasRenderingContext2D.prototype.measureText = function (text) {
    window.ruler ??= this;
    return measureText.call(this, text);
  };
}"""
MEASURE_ON_BOTH = """(canvas) => {
  const stage = Object.assign(canvas.getContext("2d"), { font: ruler.font });
  return [ruler, stage].map((context) => context.measureText("retail.mart 7.83 CRU").width);
}"""


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    with running_firefox(tmp_path_factory.mktemp("downloads")) as started:
        yield started


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    return load(sample=True, days=7).write_html(tmp_path_factory.mktemp("sample") / "page.html")


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    lineage = load(Path(__file__).parents[2] / "sample_data/repository")
    return lineage.write_html(tmp_path_factory.mktemp("repository") / "page.html")


@pytest.fixture
def compared(tmp_path):
    return page_with(tmp_path, CHANGED)


def assert_shown(firefox, selector, name):
    firefox.find(selector)
    firefox.wait(lambda: not firefox.blank_canvases(), f"The canvas of {name} is blank")
    assert firefox.faults() == []
    # The page catches an error in opening a view, and shows it as an alert.
    assert [alert.text for alert in firefox.visible("[role=alert]") if alert.text] == []
    if folder := os.environ.get("LINEAGE_REPORT_SCREENSHOTS"):
        firefox.driver.save_screenshot(Path(folder) / f"{name}.png")


def test_no_view_is_left_out():
    source = "".join(file.read_text("utf-8") for file in (ASSETS / "views").rglob("index.js"))
    assert set(re.findall(r'\bid: "(\w+)"', source)) == set(VIEWS)


@pytest.mark.parametrize("view", VIEWS)
def test_a_link_opens_each_view(firefox, request, view):
    report, link, selector = VIEWS[view]
    firefox.open(request.getfixturevalue(report), f"#view={view}{link}")
    assert_shown(firefox, selector, view)


def test_each_tab_of_a_repository_opens_in_the_other_theme(firefox, repository):
    firefox.open(repository)
    firefox.press("t")
    tabs = firefox.visible(".tabs a")
    assert len(tabs) >= 5
    for number, tab in enumerate(tabs):
        tab.click()
        assert_shown(firefox, "main *", f"repository-{number}")
    firefox.press("t")


def test_a_large_map_is_laid_out_in_a_worker(firefox, build_page):
    hub = build_page([("big.dim.hub", f"big.mart_{n % 9}.child_{n}", 1 + n % 7) for n in range(1000)])
    firefox.open(hub, "#view=map")
    assert_shown(firefox, ".stage-canvas", "large-map")


@pytest.mark.parametrize(("report", "table"), [("sample", SALES), ("repository", "orders")])
def test_search_leads_to_a_table_and_its_sql(firefox, request, report, table):
    firefox.open(request.getfixturevalue(report))
    firefox.press("/", table)
    assert_shown(firefox, "[role=search] [role=option]", f"{report}-search")
    firefox.press(Keys.ENTER)
    firefox.wait(lambda: re.search(f"table=[^&]*{table}", firefox.driver.current_url), "No table is selected")
    firefox.click("Show SQL")
    firefox.wait(lambda: "select" in firefox.find("dialog").text.lower(), "The dialog shows no SQL")
    assert_shown(firefox, "dialog", f"{report}-sql")
    firefox.press(Keys.ESCAPE)
    firefox.wait(lambda: not firefox.visible("dialog"), "The dialog stays open")


def test_a_graph_is_saved_as_svg_and_png(firefox, sample):
    def save(kind):
        firefox.find("[aria-label=Export]").click()
        assert_shown(firefox, ".menu", "export")
        firefox.click(f"Save as {kind.upper()}")
        file = firefox.downloads / f"lineage-focus.{kind}"
        # Firefox makes an empty file first, and moves the whole download over it.
        return firefox.wait(lambda: file.exists() and file.read_bytes(), f"{file.name} was not saved")

    firefox.open(sample, f"#view=focus&table={SALES}")
    png, svg = save("png"), ElementTree.fromstring(save("svg"))
    assert "sales" in svg.itertext()
    width, height = struct.unpack(">II", png[16:24])
    assert width / height == pytest.approx(float(svg.get("width")) / float(svg.get("height")), rel=0.01)
    # A blank picture compresses to far less.
    assert len(png) > width * height / 50
    assert firefox.faults() == []


def test_labels_are_measured_in_the_font_that_draws_them(firefox, sample, tmp_path):
    """Firefox picks a font by language, which here differs between the page and the system."""
    chinese = tmp_path / "chinese.html"
    chinese.write_text(sample.read_text("utf-8").replace('<html lang="en">', '<html lang="zh-CN">'), "utf-8")
    watch = firefox.driver.script.pin(WATCH_RULER)
    firefox.open(chinese, "#view=map&lang=zh")
    firefox.driver.script.unpin(watch)
    firefox.wait(lambda: firefox.run("() => Boolean(window.ruler)"), "No text was measured")
    measured, drawn = firefox.run(MEASURE_ON_BOTH, firefox.find(".stage-canvas"))
    assert measured == drawn


def test_the_checks_notice_an_error_a_violation_and_a_blank_canvas(firefox, sample, tmp_path):
    firefox.open(sample, "#view=map")
    firefox.run("() => document.body.append(Object.assign(document.createElement('script'), { text: '1' }))")
    firefox.wait(lambda: "policy: script-src-elem" in firefox.faults(), "The violation went unnoticed")
    broken = tmp_path / "broken.html"
    script = "performance.mark('lineage:ready'); missing()"
    broken.write_text(f"<!doctype html><canvas class=stage-canvas></canvas><script>{script}</script>")
    firefox.open(broken)
    assert firefox.faults() == ["error: ReferenceError: missing is not defined"]
    assert len(firefox.blank_canvases()) == 1
