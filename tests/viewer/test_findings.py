"""The findings above the first screen's graph, and in the terminal's summary."""

import pytest

from lineage_report import load
from lineage_report.cli.summary import print_summary
from tests.viewer.cost_pages import names, page_of, warehouse

ROSE = "Cost rose in the last 2 days mart.revenue went from 13.00 to 19.00 CRU/day"
UNREAD = "Could be stopped 3 tables, 13.00 CRU/day ml.scores costs 7.00 CRU/day, unread for 4 days"


def strip(report):
    return report.page.get_by_role("navigation", name="Main findings")


def links(report):
    return strip(report).get_by_role("link")


def findings(lineage):
    lineage.to_html()
    return {finding["kind"]: finding for finding in lineage.about["findings"]}


def history(folder, jobs, **options):
    """Four days of jobs. `jobs(day)` gives (inputs, outputs, cost, status)."""
    rows = [
        ",".join(map(str, (*job, f"2026-03-0{day} 12:00:00"))) for day in range(1, 5) for job in jobs(day)
    ]
    (folder / "jobs.csv").write_text("\n".join(["input_objects,output_objects,cru,status,start_time", *rows]))
    return load(folder / "jobs.csv", days=4, until="2026-03-05", **options)


def from_sql(folder, sql):
    (folder / "model.sql").write_text(sql)
    return load(folder / "model.sql")


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    return page_of(tmp_path_factory.mktemp("findings"))


@pytest.mark.parametrize("fragment", ["", "#view=schemas"])
def test_each_finding_names_its_table_and_figure(page, open_report, fragment):
    assert links(open_report(page, fragment)).all_text_contents() == [ROSE, UNREAD]


def test_a_finding_opens_its_view_by_keyboard_and_back_returns(page, open_report):
    report = open_report(page, "#table=shop.raw.orders")
    links(report).first.focus()
    report.page.keyboard.press("Enter")
    assert [report.state(key) for key in ("view", "list", "table")] == ["savings", "rises", None]
    assert names(report) == ["revenue"]
    assert report.page.evaluate("document.activeElement.matches('.view')")
    report.page.go_back()
    links(report).last.click()
    assert report.state("list") == "unread"
    assert "scores" in names(report)


def test_the_graph_keeps_the_screen_and_does_not_jump(page, open_report):
    report = open_report(page, viewport={"width": 1280, "height": 650})
    before = report.canvas.bounding_box()
    assert before["height"] > 500
    report.click("revenue")
    report.panel.wait_for()
    after = report.canvas.bounding_box()
    assert (after["y"], after["height"]) == (before["y"], before["height"])


def test_on_a_phone_each_finding_scrolls_into_view(page, open_report):
    report = open_report(page, viewport={"width": 375, "height": 667})
    links(report).first.focus()
    report.page.keyboard.press("Tab")
    box = links(report).last.bounding_box()
    assert 0 <= box["x"] <= 376 - box["width"]
    assert report.page.evaluate("document.documentElement.scrollWidth") == 375
    assert report.canvas.bounding_box()["height"] > 333


def test_sql_alone_has_no_strip(tmp_path, open_report):
    lineage = from_sql(tmp_path, "create table b as select x from a")
    assert strip(open_report(page_of(tmp_path, lineage))).count() == 0


def test_a_breakage_comes_before_other_changes(tmp_path, open_report):
    reader = "create table c as select y from b;"
    old = from_sql(
        tmp_path, f"create table b as select x, y from a; {reader} create table d as select x from b"
    )
    new = from_sql(tmp_path, f"create table b as select x from a; {reader}")
    new.compare(old)
    report = open_report(page_of(tmp_path, new))
    (text,) = links(report).all_text_contents()
    assert text.startswith("Changed 1 breakage, 1 table removed")
    assert text.endswith("b.y was removed, but has 1 use")
    links(report).click()
    report.page.get_by_role("region", name="Breakages").wait_for()


def test_a_new_table_is_a_change_and_its_name_stays_text(tmp_path, open_report):
    first = "create table b as select x from a;"
    old = from_sql(tmp_path, first)
    same = from_sql(tmp_path, first)
    same.compare(old)
    assert findings(same) == {}
    new = from_sql(tmp_path, f'{first} create table "<i>c" as select x from b')
    new.compare(old)
    assert links(open_report(page_of(tmp_path, new))).text_content().endswith("<i>c is new")


def failing_jobs(day):
    load_orders = ("", "d.s.orders", 1, "FAILED" if day == 4 else "SUCCEED")
    return [load_orders, ("d.s.orders", "d.s.sales", 1, "SUCCEED"), ("d.s.sales", "", 1, "SUCCEED")]


def test_what_is_broken_leads_with_its_root_cause(tmp_path, open_report):
    report = open_report(page_of(tmp_path, history(tmp_path, failing_jobs)))
    assert links(report).all_text_contents() == [
        "Broken 1 failing, 1 stale s.orders is failing, and holds up 1 table"
    ]
    links(report).click()
    assert report.state("view") == "health"


def test_a_hidden_root_cause_is_not_named(tmp_path):
    found = findings(history(tmp_path, failing_jobs, exclude="d.s.orders"))
    assert (found["health"]["summary"], found["health"]["table"]) == ("1 stale", None)


def test_a_change_of_cost_alone_opens_the_cost_moves(tmp_path, open_report):
    old = history(tmp_path, lambda _: [("", "d.s.a", 10, "OK"), ("d.s.a", "", 1, "OK")])
    new = history(tmp_path, lambda _: [("", "d.s.a", 4, "OK"), ("d.s.a", "", 1, "OK")])
    new.compare(old)
    report = open_report(page_of(tmp_path, new))
    assert links(report).text_content().endswith("s.a went from 11.00 to 5.00 CRU/day")
    links(report).click()
    assert names(report) == ["a"]


def test_a_small_rise_is_no_finding(tmp_path):
    lineage = history(tmp_path, lambda day: [("", "d.s.a", 10 + (day > 2), "OK"), ("d.s.a", "", 1, "OK")])
    assert findings(lineage) == {}


def test_with_nothing_unread_it_names_a_table_that_is_rebuilt_too_often(tmp_path):
    lineage = history(tmp_path, lambda _: [*[("", "d.s.a", 1, "OK")] * 8, ("d.s.a", "", 1, "OK")])
    assert findings(lineage)["overbuilt"]["detail"] == "could save up to 7.00 CRU/day"


def test_a_hidden_table_is_not_named(tmp_path):
    found = findings(warehouse(tmp_path, exclude=["shop.mart.revenue", "shop.ml.scores"]))
    assert found["unread"]["table"] == "shop.ml.features"
    assert "revenue" not in str(found)
    assert "scores" not in str(found)


def test_a_report_that_is_read_back_keeps_its_findings(page, tmp_path):
    assert findings(load(page)) == findings(warehouse(tmp_path))


def test_the_summary_has_the_same_findings(tmp_path, capsys):
    lineage = warehouse(tmp_path)
    lineage.to_html()
    print_summary(lineage)
    assert [line for line in capsys.readouterr().err.splitlines() if line.startswith("Found")] == [
        "Found   Cost rose (in the last 2 days): shop.mart.revenue went from 13.00 to 19.00 CRU/day.",
        "Found   Could be stopped (3 tables, 13.00 CRU/day): shop.ml.scores costs 7.00 CRU/day, "
        "unread for 4 days.",
    ]
