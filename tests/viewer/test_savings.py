"""What can I switch off, and which costs increased?"""

import pytest
from playwright.sync_api import expect

from lineage_report import load
from tests.viewer.cost_pages import five_column_page, names, page_of, region, rows, tab, viewer_page


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    return page_of(tmp_path_factory.mktemp("savings"))


def test_one_list_ranks_every_action_and_counts_each_cost_once(open_report, page):
    report = open_report(page)
    tab(report, "Savings")
    assert names(report) == ["scores", "scores", "features", "stock", "backup"]
    report.page.get_by_role("treegrid").press("ArrowLeft")
    assert rows(report) == [
        ["shop.ml.scores", "12.00", "24.00"],
        ["shop.mart.stock", "7.00", "14.00"],
        ["shop.raw.backup", "1.00", "2.00"],
    ]
    expect(report.page.locator(".action-tag")).to_have_text(["Stop", "Run less often", "Stop"])
    expect(report.page.locator(".explained small")).to_have_text(
        [
            "No reads in these 4 days. DML jobs a day: 2.",
            "Rebuilds a day: 8. Uses a day: 1.",
            "No reads in these 4 days. DML jobs a day: 1.",
        ]
    )
    main = report.page.get_by_role("main")
    # Revenue's increase of 6 is not a saving.
    expect(main).to_contain_text("Possible savings20 CRU/day3 tables to stop · 1 table to run less often")
    expect(main).to_contain_text("A monthly reader, or one in another workspace, is invisible")
    expect(main).not_to_contain_text("unused", ignore_case=True)
    report.page.get_by_role("treegrid").press("ArrowRight")
    assert [row[1] for row in rows(report)] == ["12.00", "7.00", "5.00", "7.00", "1.00"]
    report.page.reload()
    report.page.get_by_role("row", name="features").click()
    expect(report.panel).to_contain_text("features")
    report.page.go_back()
    report.page.go_back()
    assert names(report) == ["scores", "stock", "backup"]


def test_an_unread_table_that_is_also_overbuilt_counts_once(open_report, build_page):
    report = open_report(
        build_page([*[("", "s.a", 1)] * 8, ("s.a", "s.b", 2), ("s.c", "", 1)]), "#view=savings"
    )
    expect(report.page.get_by_role("link", name="Possible savings")).to_contain_text("10 CRU/day")
    expect(report.page.locator(".action-tag")).to_have_text(["Stop"])


@pytest.mark.parametrize("chosen", ["unread", "overbuilt"])
def test_older_links_open_the_actions(open_report, page, chosen):
    assert {"scores", "stock"} <= set(names(open_report(page, f"#view=savings&list={chosen}")))


@pytest.mark.parametrize("locale", ["en-US", "zh-CN"])
@pytest.mark.parametrize("link", ["savings", "savings&list=rises", "cost"])
def test_names_are_whole_on_a_phone(open_report, page, link, locale):
    report = open_report(page, f"#view={link}", viewport={"width": 375, "height": 667}, locale=locale)
    assert rows(report)
    cut = """(all) => all.filter((name) =>
        name.getBoundingClientRect().right > name.parentNode.getBoundingClientRect().right + 1)"""
    assert report.page.locator(".grid-row .row-name b").evaluate_all(cut) == []
    assert report.page.locator(".sheet").evaluate("(sheet) => sheet.scrollWidth <= sheet.clientWidth")


def test_the_trend_leads_to_the_cost_increases(open_report, page):
    report = open_report(page, "#view=cost")
    report.page.get_by_role("link", name="Cost increases").click()
    expect(report.page.get_by_role("main")).to_contain_text("last 2 days, against the 2 days before")
    assert rows(report) == [["shop.mart.revenue", "6.00", "12.00", "13.00", "19.00", "+46.2%"]]


def tabs_of(report):
    return report.page.get_by_role("navigation", name="Views").get_by_role("link").all_text_contents()


def test_counts_with_no_cost_are_under_usage(open_report, tmp_path):
    report = open_report(page_of(tmp_path, costs=False))
    assert {"Cost", "Savings", "Usage"} & set(tabs_of(report)) == {"Usage"}
    report.page.get_by_role("link", name="Could be stopped").click()
    expect(region(report, "No reads in these 4 days")).to_contain_text("backup")
    busiest = region(report, "Jobs by table").locator(".grid-row").first
    expect(busiest.get_by_role("gridcell")).to_have_text(["stock shop.mart", "8.00", "1.00"])


def test_sql_alone_has_no_tab_or_key_for_cost(open_report, tmp_path):
    (tmp_path / "a.sql").write_text("create table b as select x from a")
    report = open_report(page_of(tmp_path, load(tmp_path / "a.sql")), "#view=cost")
    expect(report.canvas).to_be_visible()
    assert not {"Cost", "Savings", "Usage"} & set(tabs_of(report))
    for key in "123456789":
        report.page.keyboard.press(key)
        assert report.state("view") not in ("cost", "savings")


@pytest.mark.parametrize(
    ("build", "chosen", "why"),
    [
        (lambda folder: page_of(folder, days=1), "rises", "two whole UTC days"),
        (five_column_page, "rises", "Saved query results hold averages"),
        (viewer_page, "unread", "Run lineage-report build"),
    ],
)
def test_a_list_that_cannot_be_filled_says_why(open_report, tmp_path, build, chosen, why):
    report = open_report(build(tmp_path), f"#view=savings&list={chosen}")
    expect(report.page.get_by_role("main")).to_contain_text(why)
    expect(report.page.get_by_role("row")).to_have_count(0)
