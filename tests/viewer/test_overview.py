"""What does this warehouse look like?"""

import pytest
from playwright.sync_api import expect

from lineage_report.report.html import render_page

TOPIC = "_$kafka$_" + "a" * 32
BY_COST = ["ads_*", "dwd_*", "ods_*", "Kafka topics"]
LAPTOP, TABLET = {"width": 1440, "height": 860}, {"width": 820, "height": 1180}


@pytest.fixture(scope="module")
def layered(build_page):
    """Ten domains of three layers, which cost 50, 150 and 300, and one stray edge backwards."""
    jobs = [("dw.ads_0.t0", "dw.ods_9.t4", 0)]
    for domain in range(10):
        for table in range(5):
            ods, dwd, ads = (f"dw.{layer}_{domain}.t{table}" for layer in ("ods", "dwd", "ads"))
            jobs += [(ods + TOPIC, ods, 1), (ods, dwd, 3), (dwd, ads, 2 * (table + 1))]
    return build_page(jobs)


def rows(report, name):
    return report.page.get_by_role("listbox", name=name).get_by_role("option")


def titles(report, name):
    return rows(report, name).locator("b").all_text_contents()


def heading(report):
    return report.page.get_by_role("navigation", name="Breadcrumb").get_by_role("heading")


@pytest.mark.parametrize("viewport", [LAPTOP, TABLET])
def test_opens_on_readable_groups_that_flow_left_to_right(open_report, layered, viewport):
    report = open_report(layered, viewport=viewport)
    flow = ["Kafka topics", "ods_*", "dwd_*", "ads_*"]
    assert all(report.in_view(title) for title in flow)
    assert sorted(flow, key=lambda title: report.label(title)["x"]) == flow
    assert min(label["size"] for label in report.labels()) >= 10
    assert report.in_view("300 CRU/day") and report.in_view("60%")
    assert report.counts() == ["4 groups", "3 links", "1 fainter link not drawn"]


def test_list_says_all_that_the_canvas_shows(open_report, layered):
    report = open_report(layered)
    assert titles(report, "Groups by own cost") == BY_COST
    costliest = rows(report, "Groups by own cost").first
    for fact in ["300 CRU", "10 schemas · 50 tables", "60%", "by dwd_* (50 edges)", "Feeds ods_* (1 edge)"]:
        expect(costliest).to_contain_text(fact)


def test_opens_down_to_a_table_and_back(open_report, layered):
    report = open_report(layered)
    report.click("ads_*")
    expect(heading(report)).to_have_text("ads_*")
    report.click("ads_3")
    assert report.state("in") == "dw.ads_3"
    assert titles(report, "Tables by own cost") == ["t4", "t3", "t2", "t1", "t0"]
    assert report.label("dwd_3")["x"] < report.label("t4")["x"]
    report.click("t4")
    expect(report.panel).to_contain_text("t4")
    assert (report.state("view"), report.state("table")) == ("schemas", "dw.ads_3.t4")
    report.click("dwd_3")
    expect(heading(report)).to_have_text("dwd_3")
    for earlier in ["ads_3", "ads_3", "ads_*", "All schemas"]:
        report.page.go_back()
        expect(heading(report)).to_have_text(earlier)


def test_a_row_on_a_card_opens_that_schema(open_report, layered):
    report = open_report(layered)
    report.click("dwd_1")
    expect(heading(report)).to_have_text("dwd_1")
    report.page.get_by_role("link", name="dwd_*").click()
    expect(heading(report)).to_have_text("dwd_*")


def test_keyboard_reaches_a_table(open_report, layered):
    report = open_report(layered)
    report.page.get_by_role("listbox", name="Groups by own cost").focus()
    for key in ["ArrowDown", "Enter", "Enter", "ArrowDown", "Enter"]:
        report.page.keyboard.press(key)
    assert report.state("table") == "dw.dwd_0.t1"


def test_a_link_to_a_table_opens_its_schema(open_report, layered):
    report = open_report(layered, "#view=schemas&table=dw.ods_7.t2")
    expect(heading(report)).to_have_text("ods_7")
    assert report.in_view("t2")


def test_a_stale_link_opens_on_the_whole(open_report, layered):
    report = open_report(layered, "#in=gone&skip=900")
    assert titles(report, "Groups by own cost") == BY_COST


def test_filters_leave_tables_out_of_the_sums(open_report, layered):
    report = open_report(layered, "#min=9")
    expect(report.page.locator(".overview-trail")).to_contain_text("10 tables · 100 CRU/day · 20%")
    report = open_report(layered, "#min=1000")
    report.page.get_by_role("link", name="Clear the filters").click()
    expect(heading(report)).to_have_text("All schemas")


def test_a_job_that_writes_two_tables_counts_once(open_report, build_page):
    page = build_page([("db.a.x", "db.b.y,db.b.z", 10)])
    report = open_report(page, "#view=schemas&colour=dml_cru")
    expect(rows(report, "Schemas by DML cost").first).to_contain_text("10 CRU")


def test_one_large_schema_shows_its_costliest_tables_first(open_report, build_page):
    report = open_report(build_page([("", f"db.public.t{n}", n) for n in range(1, 301)]))
    assert report.in_view("t300") and not report.in_view("t1")
    shown = int(report.counts()[0].split()[0])
    report.click(f"{300 - shown} more")
    assert report.in_view(f"t{300 - shown}") and not report.in_view("t300")
    report.page.get_by_role("listbox", name="Tables by own cost").focus()
    for key in ["End", "Enter"]:
        report.page.keyboard.press(key)
    assert report.state("table") == "db.public.t1" and report.in_view("t1")


def test_unrelated_schemas_come_costliest_first(open_report, build_page):
    report = open_report(build_page([("", f"db.s{n}.t", n) for n in range(1, 121)]))
    assert report.in_view("s120") and not report.in_view("s1")
    assert report.in_view(f"{120 - int(report.counts()[0].split()[0])} more")


def test_csv_with_no_cost_is_sized_by_tables(open_report, tmp_path):
    relation = "table_name,upstream\\n销售.订单,loose\\n销售.退货,销售.订单\\n销售.客户,"
    script = f'window.LINEAGE_DATA = {{relation: "{relation}"}};'
    (tmp_path / "viewer.html").write_text(render_page(None), encoding="utf-8")
    report = open_report(tmp_path / "viewer.html", "#view=schemas", before=script)
    assert titles(report, "Schemas by size") == ["销售", "No schema"]
    assert report.in_view("75%")
    report.click("No schema")
    assert titles(report, "Tables by edges") == ["loose"]
    assert titles(report, "Feeds") == ["销售"]
