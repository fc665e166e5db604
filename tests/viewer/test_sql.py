"""The SQL behind an edge, gaps, and reports that come from SQL alone."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.viewer.sql_pages import SHOP, click_edge, sql_page

WATCH_DASHES = """
window.dashed = 0;
const { stroke } = CanvasRenderingContext2D.prototype;
CanvasRenderingContext2D.prototype.stroke = function (...rest) {
  dashed += this.getLineDash().length;
  stroke.apply(this, rest);
};
"""


@pytest.fixture(scope="module")
def sales(tmp_path_factory):
    return sql_page(tmp_path_factory.mktemp("sales"), SHOP)


@pytest.mark.parametrize(
    "link", ["#view=map", "#view=focus&table=core.sales", "#view=paths&from=raw.orders&to=mart.board"]
)
def test_an_edge_shows_its_sql_with_both_tables_marked(open_report, sales, link):
    dialog = click_edge(open_report(sales, link), "orders", "sales")
    expect(dialog.locator("figcaption")).to_contain_text("2_sales.sql, line 3")
    expect(dialog.locator("pre mark.upstream")).to_have_text("raw.orders")
    expect(dialog.locator("pre mark.downstream")).to_have_text("core.sales")
    expect(dialog.locator(".sql-keyword").first).to_have_text("CREATE")
    expect(dialog).not_to_contain_text("hunter2")


def test_the_panel_leads_to_each_edges_sql_by_keyboard(open_report, sales):
    report = open_report(sales, "#table=core.sales")
    report.panel.get_by_role("button", name="Show SQL").press("Enter")
    code = report.page.get_by_role("dialog").locator("pre")
    expect(code).to_contain_text("CREATE TABLE core.sales")
    report.page.keyboard.press("ArrowDown")
    report.page.keyboard.press("Enter")
    expect(code).to_contain_text("CREATE VIEW mart.revenue")


def test_a_procedure_is_named_and_its_text_stays_text(open_report, tmp_path):
    body = "INSERT INTO [db].[dbo].[b] (x) SELECT [<img src=x>] FROM db.dbo.a"
    page = sql_page(tmp_path, {"p.sql": f"CREATE PROCEDURE dbo.fill AS\nBEGIN\n{body}\nEND"}, dialect="tsql")
    dialog = click_edge(open_report(page), "a", "b")
    expect(dialog.locator("figcaption")).to_contain_text(re.compile("line 3.*dbo.fill"))
    expect(dialog.locator("pre")).to_contain_text(body)
    expect(dialog.locator("pre mark")).to_have_text(["[db].[dbo].[b]", "db.dbo.a"])


def test_an_edge_that_never_ran_is_dashed_and_in_the_legend(open_report, tmp_path, sales):
    history = tmp_path / "history.csv"
    history.write_text("input_objects,output_objects,cru,start_time\nw.s.a,w.s.b,1,2026-03-04 12:00:00\n")
    page = sql_page(tmp_path, {"c.sql": "INSERT INTO w.s.c SELECT x FROM w.s.b"}, history, days=1)
    for path, link, declared in [
        (page, "", True),
        (page, "#view=focus&table=w.s.b", True),
        (sales, "", False),
    ]:
        report = open_report(path, link, before=WATCH_DASHES)
        report.labels()
        assert bool(report.page.evaluate("dashed")) is declared
        assert ("Declared" in report.page.locator(".legend").text_content()) is declared


def test_gaps_are_in_sources_and_in_their_tables_panel(open_report, sales):
    report = open_report(sales, "#view=sources&table=core.sales")
    gaps = report.page.get_by_role("region", name="Gaps")
    expect(gaps.locator("figcaption")).to_contain_text("3_copy.sql, line 2")
    expect(gaps.locator("pre")).to_contain_text("FROM outside.unknown")
    badge = report.panel.get_by_role("button", name="1 gap in its lineage")
    expect(badge).to_be_hidden()
    gaps.get_by_role("link", name="mart.copied").click()
    badge.click()
    expect(report.page.get_by_role("dialog")).to_contain_text("outside.unknown")


def test_every_view_of_sql_alone_has_no_made_up_figure(open_report, sales):
    report = open_report(sales, "#table=mart.revenue")
    expect(report.page.get_by_role("banner")).to_contain_text("Declared in SQL")
    expect(report.panel.locator(".panel-kind")).to_contain_text("View")
    for tab in report.page.get_by_role("navigation", name="Views").get_by_role("link").all():
        tab.click()
        shown = report.page.get_by_role("main").inner_text() + str([x["text"] for x in report.labels()])
        assert not re.search(r"NaN|undefined|null|CRU|\d ?/day", shown)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_nothing_in_a_trace_its_sql_or_the_gaps(open_report, sales, scheme):
    report = open_report(
        sales, "#view=columns&table=core.sales&column=amount&indirect=1", color_scheme=scheme
    )
    page = report.page

    def faults():
        report.labels()
        found = Axe().run(page).response["violations"]
        if page.get_by_role("dialog").count():
            page.keyboard.press("Escape")
        return [(fault["id"], node["html"][:120]) for fault in found for node in fault["nodes"]]

    assert faults() == []
    page.get_by_role("grid").press("End")
    page.get_by_role("grid").press("Enter")
    assert faults() == []
    page.get_by_role("button", name="Show SQL").click()
    assert faults() == []
    page.goto(sales.as_uri() + "#view=sources&table=mart.copied")
    expect(page.locator(".gap-badge")).to_be_visible()
    assert faults() == []
