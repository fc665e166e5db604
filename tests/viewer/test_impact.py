"""What breaks if I change this?"""

from playwright.sync_api import expect


def test_it_lists_and_saves_everything_downstream(open_report, shop):
    report = open_report(shop, "#table=shop.raw.prices")
    report.panel.get_by_role("button", name="Impact").click()
    assert affected(report) == ["core.orders", "core.catalog", "mart.revenue", "mart.targets"]
    with report.page.expect_download() as saved:
        report.page.get_by_role("button", name="Download CSV").click()
    assert saved.value.path().read_text().splitlines() == [
        "table_name,distance,kind,query_job_cnt,query_cru,own_cost",
        "shop.core.orders,1,table,1,0.25,8.25",
        "shop.core.catalog,1,table,0,0,0.5",
        "shop.mart.revenue,2,table,0,0,60",
        "shop.mart.targets,3,table,0,0,3",
    ]


def test_sorting_and_selecting_keep_the_question_and_back_undoes_them(open_report, shop):
    report = open_report(shop, "#view=impact&table=shop.raw.prices")
    by_cost = report.page.get_by_role("button", name="Own cost")
    by_cost.press("Enter")
    expect(by_cost).to_be_focused()
    report.page.keyboard.press("Tab")
    report.page.keyboard.press("Enter")
    assert report.state("table") == "shop.mart.revenue"
    assert affected(report) == ["mart.revenue", "core.orders", "mart.targets", "core.catalog"]
    report.page.go_back()
    report.page.go_back()
    expect(by_cost).to_have_attribute("aria-pressed", "false")


def test_filters_narrow_the_list_and_can_be_cleared(open_report, shop):
    report = open_report(shop, "#view=impact&of=shop.raw.prices&schema=shop.mart")
    assert affected(report) == ["mart.revenue", "mart.targets"]
    report.page.get_by_role("button", name="Clear the filters").click()
    assert len(affected(report)) == 4


def test_a_table_that_feeds_nothing_says_so(open_report, shop):
    report = open_report(shop, "#view=impact&of=shop.misc.island")
    expect(report.page.get_by_role("main")).to_contain_text("No table is downstream")


def affected(report):
    names = report.page.get_by_role("listbox", name="Affected tables").locator(".row-name")
    return [name.get_attribute("title").removeprefix("shop.") for name in names.all()]
