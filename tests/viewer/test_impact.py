"""What breaks if I change this?"""

import csv

from playwright.sync_api import expect

from lineage_report import load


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
    expect(report.page.get_by_role("button", name="Download CSV (2 of 4 tables)")).to_be_visible()
    report.page.get_by_role("button", name="Clear the filters").click()
    assert len(affected(report)) == 4


def test_a_table_that_feeds_nothing_says_so(open_report, shop):
    report = open_report(shop, "#view=impact&of=shop.misc.island")
    expect(report.page.get_by_role("main")).to_contain_text("No table is downstream")


def test_a_search_changes_the_list_and_the_csv(open_report, shop):
    report = open_report(shop, "#view=impact&of=shop.raw.prices")
    report.page.keyboard.type("/orders\n")
    assert affected(report) == ["mart.revenue", "mart.targets"]
    assert [row["table_name"] for row in saved_rows(report)] == ["shop.mart.revenue", "shop.mart.targets"]


def test_the_arrow_keys_reach_the_list_and_a_row_can_become_the_subject(open_report, shop):
    report = open_report(shop, "#view=impact&of=shop.raw.prices")
    report.page.keyboard.type("/orders\n")
    report.page.keyboard.press("ArrowDown")
    report.page.keyboard.press("Enter")
    report.page.get_by_role("button", name="Switch to revenue").click()
    assert affected(report) == ["mart.targets"]


def test_a_filter_left_by_another_view_does_not_cut_the_csv(open_report, shop):
    report = open_report(shop, "#view=cost&schema=shop.mart&table=shop.raw.prices")
    report.panel.get_by_role("button", name="Impact").click()
    assert len(saved_rows(report)) == 4


def test_the_csv_has_the_same_uses_as_the_command(open_report, tmp_path):
    (tmp_path / "etl.sql").write_text(
        "INSERT INTO s.b SELECT x FROM s.a;\nSELECT x FROM s.b;\nSELECT FROM WHERE s.b = = 1;\n"
    )
    lineage = load(tmp_path / "etl.sql")
    lineage.write_html(tmp_path / "page.html")
    for table in ("s.a", "s.b"):
        rows = saved_rows(open_report(tmp_path / "page.html", f"#view=impact&of={table}"))
        uses = lineage.impact(table).dropna(subset="use")
        assert len(uses) == 2
        assert {(r["table_name"], r["distance"], r["use"], r["line"]) for r in rows if r["use"]} == {
            (r.table_name, str(r.distance), r.use, str(int(r.line))) for r in uses.itertuples()
        }


def saved_rows(report):
    with report.page.expect_download() as saved:
        report.page.get_by_role("button", name="Download CSV").click()
    return list(csv.DictReader(saved.value.path().read_text("utf-8").splitlines()))


def affected(report):
    names = report.page.get_by_role("listbox", name="Affected tables").locator(".row-name")
    return [name.get_attribute("title").removeprefix("shop.") for name in names.all()]
