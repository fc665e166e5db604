"""The Changes view, the marks of change elsewhere, and days that are missing."""

from datetime import date, timedelta

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from lineage_report.report.html import render_page
from tests.viewer.cost_pages import page_of, region, rows, tab, warehouse

SAME = {
    "old": {"built_at": "2026-03-01T02:00:00Z", "window": {"days": 7, "end": "2026-03-01"}, "unit": "CRU"},
    **{f"{what}_{how}": [] for what in ("tables", "edges", "column_edges") for how in ("added", "removed")},
    "cost_moves": [],
}
FALLOUT = {"downstream_count": 2, "downstream": ["db.s.orders", "db.s.revenue"]}
CHANGED = SAME | {
    "tables_added": ["db.s.fresh"],
    "tables_removed": [{"table": "db.s.legacy", **FALLOUT}],
    "edges_added": [{"upstream": "db.s.fresh", "table": "db.s.orders"}],
    "edges_removed": [{"upstream": "db.s.legacy", "table": "db.s.orders", **FALLOUT}],
    "cost_moves": [{"table": "db.s.orders", "before": 5, "after": 2}],
}
DAYS = [str(date(2026, 1, 1) + timedelta(day)) for day in range(180)]
MISSING = [DAYS[1], *DAYS[59:73]]


def page_with(folder, changes=None, missing=()):
    """fresh feeds orders, which feeds revenue."""
    days = [day for day in DAYS if day not in missing]
    costs = [4 + day % 7 for day in range(len(days))]
    about = {
        "sample": True,
        "unit": "CRU",
        "window": {"start": DAYS[0], "end": "2026-06-30", "days": len(days), "missing": list(missing)},
        "cost": {"total": 6, "dml": 6},
        "sql": {"statements": 1, "columns": 2, "column_edges": 1, "gaps": 0},
        "changes": changes and {"cost_before": 8},
    }
    graph = {
        "names": ["db.s.fresh", "db.s.orders", "db.s.revenue"],
        "kinds": [0, 0, 0],
        "kind_names": ["table"],
        "upstream_counts": [0, 1, 1],
        "upstreams": [0, 1],
    }
    daily = {"days": days, "dml": costs, "tables": costs * 3}
    parts = {"graph": graph, "figures": {"dml_cru": [1, 2, 3]}, "daily": daily, "changes": changes}
    (folder / "report.html").write_text(render_page({"format": 1, "about": about, "parts": parts}), "utf-8")
    return folder / "report.html"


def texts(report):
    return {label["text"] for label in report.labels()}


def test_only_a_compared_report_has_the_tab(open_report, shop):
    report = open_report(shop, "#view=changes")
    expect(report.page.get_by_role("link", name="Changes")).to_have_count(0)
    assert "orders" in texts(report) and "New" not in texts(report)


def test_a_removal_opens_by_keyboard_and_leads_into_focus(open_report, tmp_path):
    report = open_report(page_with(tmp_path, CHANGED))
    page = report.page
    page.keyboard.press("8")
    expect(page.get_by_role("heading", name="Changes since 1 Mar 2026, 02:00 UTC")).to_be_visible()
    assert rows(report) == [["db.s.legacy", "2", ""], ["db.s.fresh", "", "Focus"]]
    assert {"legacy", "Removed", "fresh", "New", "revenue"} <= texts(report)
    page.get_by_role("treegrid").press("ArrowRight")
    assert report.state("removal") == "db.s.legacy"
    page.reload()
    assert [row[0] for row in rows(report)] == ["db.s.legacy", "db.s.orders", "db.s.revenue", "db.s.fresh"]
    page.get_by_role("treegrid").get_by_role("link").first.click()
    expect(report.panel.locator(".panel-changes p")).to_have_text(
        ["Lost 1 edge: from legacy", "Gained 1 edge: from fresh", "Own cost fell from 5 to 2 CRU/day"]
    )
    assert (report.state("view"), report.state("table")) == ("focus", "db.s.orders")


@pytest.mark.parametrize("view", ["map", "focus"])
def test_a_new_table_is_marked_in_words(open_report, tmp_path, view):
    report = open_report(page_with(tmp_path, CHANGED), f"#view={view}&table=db.s.fresh")
    assert [label["text"] for label in report.labels()].count("New") == 1
    expect(report.page.locator(".legend")).to_contain_text("New table or edge")
    expect(report.panel).to_contain_text("New table")


def test_a_real_comparison_reaches_the_page(open_report, tmp_path, shop):
    lineage = warehouse(tmp_path)
    lineage.compare(shop)
    report = open_report(page_of(tmp_path, lineage), "#view=changes&removal=shop.core.orders")
    listed = [row[0] for row in rows(report)]
    at = listed.index("shop.core.orders")
    assert listed[at + 1 : at + 3] == ["shop.mart.revenue", "shop.mart.targets"]
    assert "shop.ml.scores" in listed[at + 3 :]


def test_cost_moves_and_long_lists(open_report, tmp_path):
    gone = [{"table": f"db.old.t{n}", "downstream_count": 0, "downstream": []} for n in range(5000)]
    report = open_report(page_with(tmp_path, CHANGED | {"tables_removed": gone}), "#view=changes")
    assert len(rows(report)) < 100
    expect(report.page.locator(".legend")).to_contain_text("4,703 more are only in the lists")
    report.page.get_by_role("link", name="Cost changes").click()
    expect(region(report, "Cost changes")).to_be_visible()
    assert rows(report) == [["db.s.orders", "5.00", "2.00", "−3.00", "Focus"]]


def test_nothing_changed_under_a_bar_that_fits(open_report, tmp_path):
    report = open_report(page_with(tmp_path, SAME), "#view=changes")
    expect(report.page.get_by_role("heading", name="Nothing changed since 1 Mar 2026")).to_be_visible()
    tab(report, "Map")
    for width in (1180, 1280, 1440):
        report.page.set_viewport_size({"width": width, "height": 720})
        for part in (".tabs a:nth-child(8)", ".coverage-button b", ".top-bar-tools"):
            expect(report.page.locator(part)).to_be_in_viewport(ratio=0.99)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_nothing_in_the_changes(open_report, tmp_path, scheme):
    link = "#view=changes&removal=db.s.legacy&table=db.s.orders"
    report = open_report(page_with(tmp_path, CHANGED), link, color_scheme=scheme)
    assert Axe().run(report.page).response["violations"] == []


def test_missing_days_keep_their_place_and_are_not_zero(open_report, tmp_path):
    report = open_report(page_with(tmp_path, missing=MISSING), "#view=cost&table=db.s.orders")
    page = report.page
    for selector in (".trend-day", ".sparkline span"):
        expect(page.locator(selector)).to_have_count(180)
        marks = page.locator(selector).evaluate_all("(all) => all.map((day) => day.matches('.missing'))")
        assert marks == [day in MISSING for day in DAYS]
    plot = page.get_by_role("slider")
    plot.press("Home")
    for said in ("2 Jan 2026: missing from the history", "3 Jan 2026: 5 CRU, DML 5"):
        plot.press("ArrowRight")
        expect(plot).to_have_attribute("aria-valuetext", said)
    said = "15 days missing from the history, and left out of every average: "
    said += "2 Jan 2026, 1 Mar 2026 to 14 Mar 2026"
    expect(page.locator("#coverage")).to_contain_text(said)
    tab(report, "Sources")
    expect(region(report, "What this report covers")).to_contain_text(said)


def test_a_modified_column_shows_before_and_after(open_report, tmp_path):
    modified = {"table": "db.s.orders", "column": "total", "what": "expression", **FALLOUT}
    changes = SAME | {"columns_modified": [modified | {"before": "net + tax", "after": "net <b>"}]}
    page = open_report(page_with(tmp_path, changes), "#view=changes").page
    card = page.get_by_role("region", name="Columns and filters")
    expect(card.locator("dd")).to_have_text(["net + tax", "net <b>"])


LONG = "customer_lifetime_value_by_region_and_channel_daily_snapshot"


@pytest.mark.parametrize(("chosen", "width"), [("tables", 375), ("edges", 1280), ("columns", 375)])
@pytest.mark.parametrize(
    ("old", "new", "marks"),
    [
        ("warehouse.stg.users", "warehouse.raw.users", ["stg", "raw"]),
        (f"db.s.{LONG}_v2", f"db.s.{LONG}_v3", ["v2", "v3"]),
    ],
)
def test_similar_rows_show_the_part_that_differs(open_report, tmp_path, old, new, marks, chosen, width):
    edge = {"table": "db.s.orders", "upstream_column": "id", "column": "user_id", "kind": "direct"}
    changes = SAME | {
        "tables_added": [new],
        "tables_removed": [{"table": old, **FALLOUT}],
        "edges_added": [{"upstream": new, "table": "db.s.orders"}],
        "edges_removed": [{"upstream": old, "table": "db.s.orders", **FALLOUT}],
        "column_edges_added": [edge | {"upstream": new}],
        "column_edges_removed": [edge | {"upstream": old} | FALLOUT],
    }
    link = f"#view=changes&list={chosen}&table=db.s.orders"
    report = open_report(page_with(tmp_path, changes), link, viewport={"width": width, "height": 900})
    shown = report.page.locator(".grid-row mark")
    expect(shown).to_have_text(marks)
    assert shown.evaluate_all(
        """(all) => all.every((mark) =>
             mark.getBoundingClientRect().right <= mark.parentNode.getBoundingClientRect().right + 1)"""
    )
    lost, gained = report.panel.locator(".panel-changes p").all_text_contents()[:2]
    assert marks[0] in lost and marks[1] in gained
