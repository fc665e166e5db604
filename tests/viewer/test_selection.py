"""Selecting, hovering, searching and linking."""

import pytest
from playwright.sync_api import expect

ORDERS = {
    "Own cost": "8.25 CRU/day",
    "Savings if stopped": "9 CRU/day",
    "DML cost": "8 CRU/day",
    "DML jobs": "2 /day",
    "Cumulative cost": "11 CRU/day",
    "Query cost": "0.25 CRU/day",
    "Queries": "1 /day",
}


def test_a_click_lights_and_lists_the_whole_lineage_and_escape_clears_it(open_report, shop):
    report = open_report(shop)
    before = report.fill_of("clicks")
    report.click("orders")
    assert report.listed("Upstream") == [
        "shop.raw.clicks",
        "shop.raw.prices",
        "KAFKA.shop.raw.events",
        "VOLUME.shop.raw.files",
    ]
    assert report.listed("Downstream") == ["shop.mart.revenue", "shop.mart.targets"]
    assert report.figures() == ORDERS
    assert {report.fill_of(name) for name in ("clicks", "events", "files")} == {report.token("upstream-fill")}
    assert report.fill_of("revenue") == report.token("downstream-fill")
    assert report.fill_of("catalog") == report.token("canvas")

    report.page.keyboard.press("Escape")
    expect(report.panel).to_be_hidden()
    assert report.fill_of("clicks") == before


def test_nothing_moves_when_the_panel_opens_and_the_background_closes_it(open_report, shop):
    report = open_report(shop)
    before = report.point("clicks")
    report.click("clicks")
    assert report.point("clicks") == before
    report.canvas.click(position={"x": 5, "y": 5})
    expect(report.panel).to_be_hidden()
    assert report.point("clicks") == before


def test_a_table_in_a_cycle_is_not_its_own_upstream(open_report, shop):
    report = open_report(shop, "#table=shop.mart.targets")
    assert report.listed("Downstream") == ["shop.mart.revenue"]
    assert "shop.mart.targets" not in report.listed("Upstream")


def test_hover_shows_the_name_layer_and_figures(open_report, shop):
    report = open_report(shop)
    report.page.mouse.move(*report.point("orders"))
    tooltip = report.page.get_by_role("tooltip")
    expect(tooltip).to_contain_text("shop.core.ordersTable · layer 3 of 5")
    assert report.figures(tooltip) == ORDERS | {"Allocated cost": "5.25 CRU/day"}
    report.page.mouse.move(5, 60)
    expect(tooltip).to_be_hidden()


@pytest.mark.parametrize("key", ["/", "Control+k", "Meta+k"])
def test_search_counts_matches_and_enter_steps_through_them(open_report, shop, key):
    report = open_report(shop)
    report.page.keyboard.press(key)
    report.page.keyboard.type("MART.")
    expect(report.page.get_by_role("search")).to_contain_text("2 matches")
    for name in ("revenue", "targets", "revenue"):
        report.page.keyboard.press("Enter")
        assert report.state("table") == f"shop.mart.{name}"
    report.page.keyboard.type("f")
    expect(report.page.get_by_role("search")).to_contain_text("No matches")


def test_a_search_result_can_be_clicked(open_report, shop):
    report = open_report(shop)
    report.search.click()
    report.page.get_by_role("option", name="island").click()
    expect(report.panel).to_contain_text("Nothing in this report feeds it.")


def test_the_keyboard_alone_walks_the_lineage(open_report, shop):
    report = open_report(shop)
    report.page.keyboard.type("/orders\n")
    upstream = report.panel.get_by_role("listbox", name="Upstream")
    for _ in range(20):
        report.page.keyboard.press("Tab")
        if upstream.evaluate("(list) => list === document.activeElement"):
            break
    report.page.keyboard.press("ArrowDown")
    report.page.keyboard.press("Enter")
    assert report.state("table") == "shop.raw.prices"
    expect(report.panel).to_be_focused()


def test_a_link_opens_on_its_table_and_back_returns_to_it(open_report, shop):
    report = open_report(shop, "#table=SHOP.core.Orders")
    heading = report.panel.get_by_role("heading", level=2)
    report.panel.get_by_role("listbox", name="Upstream").get_by_role("option", name="prices").click()
    expect(heading).to_have_text("shop.raw.prices")
    report.page.go_back()
    expect(heading).to_have_text("shop.core.orders")
    assert report.fill_of("prices") == report.token("upstream-fill")


def test_a_link_that_makes_no_sense_still_shows_the_graph(open_report, shop):
    report = open_report(shop, "#table=gone%&view=none&at=9999999_0_1")
    expect(report.panel).to_contain_text("no table of that name")
    assert report.in_view("orders")
