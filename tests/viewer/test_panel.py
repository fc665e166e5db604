"""What does this table really cost?"""

import pytest
from playwright.sync_api import expect

from lineage_report import load
from lineage_report.report.html import render_page

HISTORY = """input_objects,output_objects,cru,start_time,status
,w.s.raw,6,2026-03-01 01:00:00,SUCCEED
w.s.raw,w.s.clean,2,2026-03-01 02:00:00,SUCCEED
w.s.clean,w.s.sales,1,2026-03-01 03:00:00,SUCCEED
w.s.clean,w.s.sales,2,2026-03-02 03:30:00,SUCCEED
w.s.clean,w.s.sales,1,2026-03-02 04:00:00,FAILED
w.s.raw,w.s.old,4,2026-03-02 05:00:00,SUCCEED
w.s.sales,,2,2026-03-02 09:15:00,SUCCEED
"""


@pytest.fixture(scope="module")
def two_days(tmp_path_factory):
    folder = tmp_path_factory.mktemp("panel")
    (folder / "history.csv").write_text(HISTORY)
    load(folder / "history.csv", days=2, until="2026-03-03 00:00:00").write_html(folder / "report.html")
    return folder / "report.html"


def test_it_gives_costs_activity_and_the_most_expensive_upstream(open_report, two_days):
    report = open_report(two_days, "#table=w.s.sales")
    costs = {"Own cost": "3 CRU/day", "Cumulative cost": "6 CRU/day", "Savings if stopped": "3 CRU/day"}
    assert report.figures().items() >= costs.items()
    expect(report.panel.get_by_role("img", name="1 Mar 2026: 1 CRU, 2 Mar 2026: 5 CRU")).to_be_visible()
    expect(report.panel.locator(".activity > div")).to_have_text(
        [
            "Runs1.5 /day",
            "Reads0.5 /day",
            "Last write2 Mar, 03:30",
            "Last read2 Mar, 09:15",
            "Failures0.5 /day",
        ]
    )
    expensive = report.panel.get_by_role("listbox", name="Most expensive sources").get_by_role("option")
    expect(expensive).to_have_text(["raw w.s3 · 50%", "clean w.s1 · 17%"])
    expect(report.panel).not_to_contain_text("No reads")


def test_an_unread_table_names_the_window(open_report, two_days):
    expect(open_report(two_days, "#table=w.s.old").panel).to_contain_text("No reads in these 2 days")


@pytest.mark.parametrize(("width", "height"), [(1366, 700), (820, 1180)])
def test_both_lists_are_in_sight_on_a_laptop_and_a_tablet(open_report, shop, width, height):
    report = open_report(shop, "#table=shop.core.orders", viewport={"width": width, "height": height})
    expect(report.panel).to_contain_text("Last write")
    for side in ("Upstream", "Downstream"):
        first = report.panel.get_by_role("listbox", name=side).get_by_role("option").first
        expect(first).to_be_in_viewport(ratio=1)


def test_what_the_sources_cannot_know_is_never_zero(open_report, tmp_path):
    (tmp_path / "viewer.html").write_text(render_page(None), encoding="utf-8")
    data = r'window.LINEAGE_DATA = {relation: "table_name,upstream\nw.b,w.a"};'
    report = open_report(tmp_path / "viewer.html", "#view=impact&table=w.a", before=data)
    expect(report.panel).to_contain_text("give no cost")
    expect(report.panel.get_by_role("term")).to_have_count(0)
    expect(report.page.get_by_role("main")).to_contain_text("do not say how much each table is queried")


@pytest.mark.parametrize(
    ("width", "locale", "cost"),
    [(320, "en-US", 123456789), (820, "zh-CN", 123456), (1280, "en-US", 123456), (1280, "zh-CN", 1234)],
)
def test_long_labels_and_figures_never_overlap(open_report, build_page, width, locale, cost):
    page = build_page([("s.a", "s.b", cost), ("s.b", "", cost)])
    report = open_report(page, "#table=s.b", viewport={"width": width, "height": 1100}, locale=locale)
    report.page.locator(".activity dd").first.wait_for()
    overlaps = """(panel) => {
      for (const label of panel.querySelectorAll("dt")) label.append(" ", label.textContent);
      const texts = [...panel.querySelectorAll("dt, dd")].map((element) => {
        const range = new Range();
        range.selectNodeContents(element);
        return [element.textContent, range.getBoundingClientRect()];
      });
      const shared = (a, b, start, end) => Math.min(a[end], b[end]) - Math.max(a[start], b[start]);
      const touch = (a, b) => shared(a, b, "left", "right") > 0 && shared(a, b, "top", "bottom") > 4;
      return texts
        .filter(([, a]) => a.right > innerWidth || texts.some(([, b]) => a !== b && touch(a, b)))
        .map(([text]) => text);
    }"""
    assert report.page.locator(".panel").evaluate(overlaps) == []
