"""Failing edges, unknown costs and unattributed cost in the page."""

import pytest
from playwright.sync_api import expect

from lineage_report import load
from lineage_report.report.html import render_page
from lineage_report.report.page_data import page_data

RELATION = "table_name,upstream,evidence\ns.out,s.feed,failed\ns.out,s.ok,\n"
COST = (
    "table_name,dml_cru,dml_job_cnt,query_cru,query_job_cnt,dml_share,query_share,unattributed_cru\n"
    "s.feed,70,30,0,0,70,0,{0}\ns.out,3,1,0.25,1,3,0.25,{0}\ns.ok,,1,0,0,,0,{0}\n"
)


def saved(folder, unattributed=2):
    folder.mkdir()
    (folder / "table_relation.csv").write_text(RELATION)
    (folder / "table_cost.csv").write_text(COST.format(unattributed))
    return folder


@pytest.mark.parametrize("built", [True, False])
def test_the_empty_viewer_shows_what_a_built_report_does(open_report, tmp_path, built):
    folder, path = saved(tmp_path / "saved"), tmp_path / "page.html"
    lineage = load(folder)
    path.write_text(lineage.to_html() if built else render_page(None), "utf-8")
    page = open_report(path).page
    if not built:
        page.locator("input[type=file]").set_input_files(list(folder.iterdir()))
    expect(page.locator(".legend")).to_contain_text("Failing: no run succeeded")
    page.evaluate("location.hash = 'table=s.out'")
    expect(page.locator(".panel-failing")).to_have_text(
        "Failing: no run that builds it from s.feed succeeded"
    )
    page.evaluate("location.hash = 'table=s.ok'")
    expect(page.locator(".panel-cost")).to_contain_text("unknown")
    page.evaluate("location.hash = 'view=cost'")
    assert lineage.about["cost"]["total"] == 75.25
    expect(page.locator(".term.total b")).to_have_text("75.25")


def test_unattributed_cost_alone_is_a_change(open_report, tmp_path):
    lineage = load(saved(tmp_path / "new", 502))
    lineage.compare(load(saved(tmp_path / "old")))
    lineage.write_html(tmp_path / "page.html")
    sheet = open_report(tmp_path / "page.html", "#view=changes").page.locator(".changes-sheet")
    expect(sheet).to_contain_text("The total went from 75.")
    expect(sheet).to_contain_text("Unattributed cost, of jobs with no table, went from 2")


def test_a_five_column_file_defines_own_cost_without_queries_and_bounds_its_total(open_report, tmp_path):
    costs, edges = tmp_path / "table_cost.csv", tmp_path / "table_relation.csv"
    edges.write_text("table_name,upstream\ns.b,s.a\n")
    costs.write_text("table_name,dml_cru,dml_job_cnt,query_cru,query_job_cnt\ns.a,8,1,3,5\ns.b,,1,,\n")
    (tmp_path / "page.html").write_text(render_page(None), "utf-8")
    page = open_report(tmp_path / "page.html").page
    page.locator("input[type=file]").set_input_files([edges, costs])
    expect(page.locator(".legend")).to_be_visible()
    page.evaluate("location.hash = 'table=s.a'")
    expect(page.locator(".panel-cost dt[title*='without queries'] + dd")).to_contain_text("8")
    page.evaluate("location.hash = 'view=cost'")
    expect(page.locator(".term.total")).to_contain_text("at least 8.00")


def test_a_day_of_empty_costs_is_a_gap_in_the_trend(open_report, history, tmp_path):
    days = [("s.a", "s.b", 5, {"start_time": f"2026-12-0{day} 06:00:00"}) for day in range(1, 7)]
    lineage = load(history(days), days=4, until="2026-12-06")
    lineage._store.db.execute("update costs set dml_unpriced_cnt = dml_job_cnt where job_day = '2026-12-05'")
    data = page_data(lineage._store, lineage._analysis, lineage.about)
    assert data["parts"]["daily"]["tables"][-4:] == data["parts"]["daily"]["dml"] == [5, 5, 5, None]
    data["parts"]["rankings"]["rises"] = {"days": 2, "tables": [], "unattributed": {"before": 0, "after": 9}}
    (tmp_path / "page.html").write_text(render_page(data), "utf-8")
    page = open_report(tmp_path / "page.html", "#view=cost").page
    expect(page.locator(".trend-readout")).to_contain_text("cost not known")
    expect(page.locator(".trend")).to_contain_text("cannot be compared")
    page.get_by_text("Cost increases").click()
    expect(page.locator(".savings-list")).to_contain_text("with no table, went from 0 to 9")


def test_a_sum_with_unknown_costs_is_a_lower_bound_or_unknown(open_report, tmp_path):
    (tmp_path / "table_relation.csv").write_text("table_name,upstream\nmixed.a,known.a\n")
    (tmp_path / "table_cost.csv").write_text(
        "table_name,dml_cru,dml_job_cnt,query_cru,query_job_cnt,dml_share,query_share,unattributed_cru\n"
        "known.a,9,1,0,0,9,0,0\nmixed.a,4,1,0,0,4,0,0\nmixed.b,,1,0,0,,0,0\nunpriced.a,,1,0,0,,0,0\n"
    )
    path = load(tmp_path).write_html(tmp_path / "page.html")
    page = open_report(path, "#view=schemas").page
    expect(page.locator(".overview-members .virtual-row > span.number")).to_have_text(
        ["9 CRU", "≥ 4 CRU", "unknown"]
    )
    page.evaluate("location.hash = 'view=cost'")
    expect(page.locator(".tile .number")).to_contain_text(["9 ·", "≥ 4 ·"])
    summary = page.locator(".listing").get_by_role("status").first
    expect(summary).to_have_text("4 tables · ≥ 13 CRU/day")
    page.evaluate("location.hash = 'view=cost&schema=unpriced'")
    expect(summary).to_have_text("1 of 4")
    page.evaluate("location.hash = 'view=sources'")
    expect(page.locator(".ledger").last.locator("tr").first).to_contain_text("≥ 13 CRU/day")
