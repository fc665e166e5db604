"""Where does the money go?"""

import csv
import random

import pytest
from playwright.sync_api import expect

from tests.viewer.cost_pages import five_column_page, names, page_of, region, rows, tab, viewer_page

BY_COST = ["revenue", "stock", "scores", "features", "orders", "targets", "backup"]


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    return page_of(tmp_path_factory.mktemp("cost"))


def totals(report):
    terms = region(report, "Totals").locator("dt")
    return dict(terms.evaluate_all("(all) => all.map((t) => [t.textContent, t.nextSibling.textContent])"))


def saved(report):
    with report.page.expect_download() as download:
        report.page.get_by_role("button", name="Download CSV").click()
    return list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))


def test_totals_add_up_to_the_history(open_report, page):
    report = open_report(page)
    tab(report, "Cost")
    expect(region(report, "Totals")).to_contain_text("172 CRU (≈ 344 USD) in these 4 days")
    assert totals(report) == {
        "Total": "43.00 CRU/day",
        "DML": "38.00 CRU/day",
        "Queries": "4.00 CRU/day",
        "Unattributed": "1.00 CRU/day",
    }
    assert rows(report)[0][:5] == ["shop.mart.revenue", "16.00", "32.00", "14.00", "2.00"]
    expect(region(report, "Cost by table")).to_contain_text("7 tables · 42 CRU/day")


def test_what_a_selection_left_out_is_part_of_the_sum(open_report, tmp_path):
    shown = totals(open_report(page_of(tmp_path, exclude="shop.ml.*"), "#view=cost"))
    assert [figure.split()[0] for figure in shown.values()] == ["43.00", "26.00", "4.00", "1.00", "12.00"]


@pytest.mark.parametrize(
    ("costs", "expected"),
    [
        ((1.004, 1.004, 1.004), ["3.012", "1.004", "1.004", "1.004"]),
        ((69.4374, 1.1573, 0), ["70.59", "69.44", "1.15", "0"]),
        ((123456.789, 1000.4, 0.001), ["124,457", "123,457", "1,000", "<1"]),
    ],
)
def test_totals_have_few_digits_and_add_up(open_report, build_page, costs, expected):
    page = build_page([("", "s.a", costs[0]), ("s.a", "", costs[1]), ("", "", costs[2])])
    shown = totals(open_report(page, "#view=cost"))
    assert [figure.split()[0] for figure in shown.values()] == expected


def test_the_trend_gives_each_day_by_keyboard(open_report, page):
    report = open_report(page, "#view=cost")
    chart = report.page.get_by_role("slider")
    expect(chart).to_have_attribute("aria-valuetext", "4 Mar 2026: 46 CRU, DML 41, Queries 4, Unattributed 1")
    chart.press("Home")
    expect(chart).to_have_attribute("aria-valuetext", "1 Mar 2026: 40 CRU, DML 35, Queries 4, Unattributed 1")
    expect(region(report, "Cost by day")).to_contain_text("latest 2 days cost 15.0% more than the 2 before")


def test_the_treemap_is_to_scale_and_filters_the_list(open_report, page):
    report = open_report(page, "#view=cost")
    mart, ml = (report.page.get_by_title(name) for name in ("shop.mart: 27 ", "shop.ml: 12 "))
    areas = [box["width"] * box["height"] for box in (mart.bounding_box(), ml.bounding_box())]
    assert areas[0] / areas[1] == pytest.approx(27 / 12, rel=0.01)
    ml.click()
    assert names(report) == ["scores", "features"]
    report.page.get_by_role("button", name="scores 7").click()
    expect(report.panel).to_contain_text("scores")
    report.page.go_back()
    report.page.go_back()
    assert names(report) == BY_COST


def test_the_treemap_accounts_for_the_whole_cost(open_report, build_page):
    jobs = [("", f"{'ods' if n % 2 else 'ads'}_{n}.t", 1) for n in range(499)]
    report = open_report(build_page([*jobs, ("", "ods_big.t", 501)]), "#view=cost")
    whole = report.page.get_by_role("group", name="Treemap").bounding_box()
    for title, part in [("ods_big: ", 0.501), ("ads_0: ", 0.001), ("100 other schemas: ", 0.1)]:
        box = report.page.locator(f'.tile[title^="{title}"]').bounding_box()
        area = box["width"] * box["height"]
        assert area / (whole["width"] * whole["height"]) == pytest.approx(part, rel=0.02)
    report.page.locator('.tile[title^="ads_0: "]').click()
    assert report.state("schema") == "ads_0"


def test_sort_and_text_are_links_that_back_undoes(open_report, page):
    report = open_report(page, "#view=cost")
    report.page.get_by_role("searchbox", name="Filter by name").press_sequentially("MART s.")
    expect(report.page.get_by_text("No table matches")).to_be_visible()
    report.page.keyboard.press("Backspace")
    report.page.get_by_role("button", name="Own cost").click()
    assert names(report) == ["targets", "stock", "revenue"]
    report.page.reload()
    assert [(row["table_name"], row["own_cost"]) for row in saved(report)] == [
        ("shop.mart.targets", "1"),
        ("shop.mart.stock", "10"),
        ("shop.mart.revenue", "16"),
    ]
    report.page.go_back()
    assert names(report) == ["revenue", "stock", "targets"]
    report.page.go_back()
    assert names(report) == BY_COST
    expect(report.page.get_by_role("searchbox", name="Filter by name")).to_have_value("")


def test_a_long_list_is_in_order_and_reached_by_keyboard(open_report, build_page):
    chance = random.Random(7)
    costs = {
        f"s{n % 300}.t{n}": chance.choice([0, 1, round(chance.expovariate(0.1), 6)]) for n in range(1500)
    }
    report = open_report(build_page([("", *job) for job in costs.items()]), "#view=cost")
    ranked = sorted(costs, key=lambda name: (-costs[name], name))
    assert [row["table_name"] for row in saved(report)] == ranked
    assert len(rows(report)) < 60
    report.page.get_by_role("grid").press("End")
    report.page.keyboard.press("Enter")
    assert report.state("table") == ranked[-1]
    expect(report.page.get_by_role("row", selected=True)).to_be_in_viewport()


@pytest.mark.parametrize("build", [five_column_page, viewer_page])
def test_query_cost_is_not_totalled_without_shares(open_report, tmp_path, build):
    assert totals(open_report(build(tmp_path), "#view=cost")) == {
        "Known cost": "3.000 CRU/day",
        "DML": "3.000 CRU/day",
        "Queries": "Not known",
        "Unattributed": "Not known",
    }


@pytest.mark.parametrize(
    ("build", "why"),
    [
        (lambda folder: page_of(folder, days=1), "Build again with --days 7"),
        (five_column_page, "Saved query results hold averages"),
        (viewer_page, "Run lineage-report build"),
    ],
)
def test_a_missing_trend_says_why(open_report, tmp_path, build, why):
    report = open_report(build(tmp_path), "#view=cost")
    expect(report.page.get_by_role("main")).to_contain_text(why)
    expect(report.page.get_by_role("slider")).to_have_count(0)


def test_one_schema_with_all_the_cost_opens_on_its_tables(open_report, build_page):
    report = open_report(build_page([("free.source", "s.a", 3), ("s.a", "s.b", 1)]), "#view=cost")
    expect(region(report, "Cost by schema").get_by_role("button")).to_have_text(
        ["a 3 · 75.0%", "b 1 · 25.0%"]
    )
