"""Tabs, keys, filters, and the top bar on a tablet."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from lineage_report import load


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    page = tmp_path_factory.mktemp("sample") / "report.html"
    load(sample=True, days=7).write_html(page)
    return page


def tabs(report):
    return report.page.get_by_role("navigation", name="Views").get_by_role("link")


def expect_tab(report, label):
    expect(report.page.locator(".tabs [aria-current]")).to_have_text(label)


def test_filters_narrow_the_map_and_back_undoes_each(open_report, shop):
    report = open_report(shop)
    page, counts = report.page, report.page.locator(".counts")
    page.get_by_role("button", name="Filter").click()
    page.get_by_role("combobox", name="Schema").fill("core")
    page.keyboard.press("Enter")
    expect(counts).to_contain_text("2 of 9 tables")
    assert report.in_view("catalog") and not report.in_view("clicks")
    page.get_by_role("spinbutton").press_sequentially("1.5")
    expect(counts).to_contain_text("1 of 9")
    page.get_by_label("Kind").select_option("kafka")
    expect(page.get_by_role("heading", name="No table passes the filters")).to_be_visible()
    expect(page.get_by_role("button", name="Filter 3")).to_be_visible()
    for expected in ("1 of 9", "2 of 9", "9 tables8 edges"):
        page.go_back()
        expect(counts).to_contain_text(expected)
    assert report.in_view("clicks")
    expect(page.get_by_role("combobox", name="Schema")).to_have_value("")


def test_a_table_that_the_filters_hide_still_shows_when_found(open_report, shop):
    report = open_report(shop, "#schema=shop.core")
    report.page.keyboard.type("/revenue\n")
    assert report.in_view("revenue") and not report.in_view("targets")
    report.click("orders")
    assert report.state("table") == "shop.core.orders"


def test_the_cards_and_legend_follow_the_chosen_figure(open_report, shop):
    report = open_report(shop)
    place = report.point("orders")
    report.page.get_by_role("button", name="Filter").click()
    report.page.get_by_label("Colour by").select_option(label="Cumulative cost")
    expect(report.page.locator(".legend")).to_contain_text("Cumulative cost, CRU/day")
    assert report.in_view("11 CRU") and report.point("orders") == place


def test_tabs_and_keys_carry_shared_state_and_back_retraces_them(open_report, sample):
    report = open_report(sample, "#view=map&table=retail.core.sales&min=0.1&colour=saving&at=0_0_1&other=1")
    visited = ["Map"]
    for index, label in enumerate(tabs(report).all_text_contents()):
        if index % 2:
            report.page.keyboard.press(str(index + 1))
        else:
            tabs(report).nth(index).click()
        expect_tab(report, label)
        state = [report.state(key) for key in ("table", "min", "colour", "at", "other")]
        assert state == ["retail.core.sales", "0.1", "saving", None, None]
        visited.append(label)
    for label in reversed(visited[:-1]):
        report.page.go_back()
        expect_tab(report, label)
    assert report.state("at") == "0_0_1"


def test_search_leaves_the_overview_for_focus_and_stays_in_a_list(open_report, sample):
    for view, expected in (("schemas", "focus"), ("cost", "cost")):
        report = open_report(sample, f"#view={view}")
        report.page.keyboard.type("/retail.core.sales\n")
        assert (report.state("view"), report.state("table")) == (expected, "retail.core.sales")


def test_the_coverage_popover_leads_to_the_sources(open_report, sample):
    report = open_report(sample)
    report.page.locator(".coverage-button").click()
    report.page.locator("#coverage").get_by_role("link").click()
    expect_tab(report, "Sources")
    expect(report.page.locator("#coverage")).to_be_hidden()


def test_the_key_list_opens_and_keeps_the_keys_to_itself(open_report, shop):
    report = open_report(shop, "#table=shop.core.orders")
    report.page.keyboard.press("?")
    expect(report.page.get_by_role("dialog", name="Keys")).to_contain_text("Go to Map")
    report.page.keyboard.press("1")
    report.page.keyboard.press("Escape")
    expect(report.page.get_by_role("dialog")).to_have_count(0)
    assert (report.state("view"), report.state("table")) == (None, "shop.core.orders")


@pytest.mark.parametrize(("width", "height"), [(1280, 720), (1180, 820), (820, 1180)])
def test_a_small_graph_opens_whole_under_a_bar_that_fits(open_report, sample, width, height):
    report = open_report(sample, viewport={"width": width, "height": height}, has_touch=True)
    assert all(report.in_view(name) for name in ("receipts", "sales", "crm_export"))
    assert min(label["size"] for label in report.labels()) >= 10
    for control in report.page.locator(".top-bar :is(a, button, .field):visible").all():
        box = control.bounding_box()
        assert box["height"] >= 40 and box["x"] + box["width"] <= width
    expect(tabs(report).last).to_be_in_viewport(ratio=0.99)
    expect(report.page.locator(".coverage-button b")).to_be_in_viewport(ratio=0.99)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_nothing_in_any_tab_or_menu(open_report, sample, scheme):
    report = open_report(sample, "#table=retail.core.sales", color_scheme=scheme)
    page, faults = report.page, set()

    def check(place):
        report.labels()
        for fault in Axe().run(page).response["violations"]:
            faults.update((place, fault["id"], node["html"][:120]) for node in fault["nodes"])

    page.get_by_role("button", name="Filter").click()
    check("filters")
    for keys in ("e", "?", "/sal"):
        page.keyboard.press("Escape")
        page.keyboard.type(keys)
        check(keys)
    for tab in tabs(report).all():
        tab.click()
        expect_tab(report, tab.text_content())
        check(tab.text_content())
    assert sorted(faults) == []
