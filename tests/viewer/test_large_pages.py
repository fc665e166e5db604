"""What only a large report needs: lists that build few rows, packed parts, and a worker."""

import re

import pytest
from playwright.sync_api import expect

from lineage_report.page_format import FORMAT, BuiltReport
from lineage_report.report.html import render_page
from tests.viewer.driver import FRAMES, wait_until

TABLES = 4000
# The places of a list's rows in the document's order, and whether they cover all of it that shows.
ROWS = """(list) => {
  const rows = [...list.querySelectorAll(".virtual-row, .grid-row")];
  const [box, first, last] = [list, rows[0], rows.at(-1)].map((part) => part.getBoundingClientRect());
  const heading = list.querySelector(".grid-head")?.offsetHeight ?? 0;
  const covered = first.top <= box.top + heading + 1 && last.bottom >= box.bottom - 1;
  return { places: rows.map((row) => Number(row.id.split("-").pop())), covered };
}"""


@pytest.fixture(scope="module")
def hub(build_page):
    return build_page([("big.raw.hub", f"big.数据.table_with_a_long_name_{n}", n) for n in range(1, TABLES)])


@pytest.mark.parametrize(
    ("link", "role"), [("#view=cost", "grid"), ("#view=impact&of=big.raw.hub", "listbox")]
)
def test_a_long_list_builds_what_shows_and_little_more(open_report, hub, link, role):
    page = open_report(hub, link, viewport={"width": 1200, "height": 1300}).page
    rows = page.get_by_role("main").get_by_role(role)
    for top in (0, 50_000, 50_200, 49_700, 0):
        rows.evaluate("(list, top) => { list.scrollTop = top; }", top)
        page.evaluate(FRAMES)
        built = rows.evaluate(ROWS)
        first, count = built["places"][0], len(built["places"])
        assert built["covered"] and count < 130
        assert built["places"] == list(range(first, first + count))


@pytest.mark.parametrize("workers", ["blob:", "'none'"])
def test_a_link_to_the_map_is_ready_only_once_it_is_laid_out(browser, hub, tmp_path, workers):
    assert isinstance(BuiltReport(hub).parts["graph"], str)
    path = tmp_path / "page.html"
    path.write_text(hub.read_text("utf-8").replace("worker-src blob:", f"worker-src {workers}"), "utf-8")
    page = browser.new_page()
    page.add_init_script(
        "performance.mark = () => { window.atReady = document.querySelector('.counts').textContent; }"
    )
    page.goto(f"{path.as_uri()}#view=map")
    assert "4,000 tables" in wait_until(page, "window.atReady")
    expect(page.locator(".counts")).to_contain_text("2 layers")
    page.close()


def test_a_file_that_ends_in_its_last_part_says_so(open_report, hub, tmp_path):
    built = BuiltReport(hub)
    parts = built.parts | {"gaps": built.parts["graph"]}
    page = render_page({"format": FORMAT, "about": built.about, "parts": parts})
    (tmp_path / "cut.html").write_text(page[: re.search('data-part="gaps"', page).end() + 99], "utf-8")
    expect(open_report(tmp_path / "cut.html").page.get_by_role("alert")).to_contain_text("cut short")


def test_the_viewer_is_ascii_and_comes_before_the_heavy_parts(hub):
    assert render_page(None).isascii()
    assert re.findall(r'id="end-of-(\w+)"', hub.read_text("utf-8"))[:2] == ["graph", "figures"]


def test_a_loaded_page_has_every_part_in_its_data(open_report, hub):
    page = open_report(hub).page
    page.wait_for_load_state()
    assert page.evaluate("JSON.parse(JSON.stringify(LINEAGE_DATA.parts))") == BuiltReport(hub).parts
