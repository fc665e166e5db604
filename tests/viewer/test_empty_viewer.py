"""The viewer with no data: its file picker and its injection point."""

import json

import pytest
from playwright.sync_api import expect

from lineage_report.report.html import render_page
from tests.forked_command import run_command

RELATION = 'table_name,upstream\ndb.b,db.a\ndb.c,db.a\ndb.d,"db.b, db.c"\n'
COST = "table_name,dml_cru,dml_job_cnt,query_cru,query_job_cnt\ndb.a,1,1,,\ndb.b,2,1,0,0\ndb.d,8,0.14,3,5\n"
DIAMOND = ["4 tables", "4 edges", "3 layers", "1 subgraph"]


def run(*arguments):
    result = run_command([*map(str, arguments)])
    assert result.returncode == 0, result.stderr


@pytest.fixture(scope="module")
def viewer(tmp_path_factory):
    path = tmp_path_factory.mktemp("empty") / "viewer.html"
    run("build", "--empty", "-o", path)
    return path


@pytest.fixture
def injected(open_report, tmp_path):
    def open_(data, fragment=""):
        lines = render_page(None).split("\n")
        (at,) = [n for n, line in enumerate(lines) if line.startswith("<!-- Data injection point")]
        lines.insert(at + 1, f"<script>window.LINEAGE_DATA = {json.dumps(data)}</script>")
        (tmp_path / "page.html").write_text("\n".join(lines), "utf-8")
        return open_report(tmp_path / "page.html", fragment)

    return open_


def choose(report, *texts):
    contents = [text.encode() if isinstance(text, str) else text for text in texts]
    files = [{"name": f"{len(data)}.csv", "mimeType": "text/csv", "buffer": data} for data in contents]
    report.page.locator("input[type=file]").set_input_files(files)


def test_injected_text_gives_figures_and_counts_each_upstream_once(injected):
    report = injected({"relation": RELATION, "cost": COST}, "#table=db.d")
    assert report.counts() == DIAMOND
    labels = ("DML cost", "DML jobs", "Cumulative cost", "Query cost", "Queries")
    figures = list(map(report.figures().get, labels))
    assert figures == ["8 CRU/day", "0.14 /day", "11 CRU/day", "3 CRU/day", "5 /day"]
    expect(report.page.get_by_role("banner")).to_contain_text("Window unknown")


@pytest.mark.parametrize("order", [(RELATION, COST), (COST, RELATION)], ids=["relation first", "cost first"])
@pytest.mark.parametrize("together", [True, False])
def test_the_picker_takes_the_files_in_any_order(open_report, viewer, order, together):
    report = open_report(viewer, "#table=db.d")
    if together:
        choose(report, *order)
    else:
        choose(report, order[0])
        expect(
            report.page.get_by_text("Add table_cost.csv" if order[0] == RELATION else "Now choose")
        ).to_be_visible()
        choose(report, order[1])
    expect(report.panel).to_contain_text("Cumulative cost11 CRU/day")
    report.click("a")
    assert report.listed("Downstream") == ["db.b", "db.c", "db.d"]


@pytest.mark.parametrize(
    "relation",
    [
        '\ufeff"Upstream", TABLE_NAME \r\nDB.A,db.b\r\n\r\n,\r\ndb.a,db.c\r\n"db.b,\r\ndb.c",db.d',
        "Lineage of db\ntable_name;upstream\ndb.b;db.a\ndb.c;db.a\ndb.d;db.b,db.c\ndb.d;db.d\ndb.a;NULL\n",
        "table_name,upstream\rdb.b,db.a\rdb.b,db.a\rdb.c,db.a\rdb.d,db.b,db.c\r",
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(injected, relation):
    assert injected({"relation": relation}).counts() == DIAMOND


@pytest.mark.parametrize("separator", ";\t|")
def test_a_spreadsheets_costs_keep_their_value(injected, separator):
    cost = "Costs, by table\n\nTable Name;DML CRU\ndb.a;0,5\nTable Name;DML CRU\ndb.d;1,500\n"
    report = injected({"relation": RELATION, "cost": cost.replace(";", separator)}, "#table=db.d")
    assert report.counts() == DIAMOND
    assert report.figures()["Cumulative cost"] == "2 CRU/day"


@pytest.mark.parametrize(
    ("encoding", "mark", "separator"),
    [("utf-8", "\ufeff", ","), ("utf-16-le", "\ufeff", "\t"), ("utf-16-be", "\ufeff", ","), ("gbk", "", ";")],
)
def test_the_picker_reads_what_excel_saves(open_report, viewer, encoding, mark, separator):
    relation = "血缘关系,\r\n,\r\nTable Name,Upstream\r\n数仓.收入,数仓.订单\r\n"
    cost = "sep=,\r\ntable_name,dml_cru\r\n数仓.订单,2\r\n数仓.收入,3\r\n"
    report = open_report(viewer, "#table=数仓.收入")
    choose(report, *((mark + text.replace(",", separator)).encode(encoding) for text in (relation, cost)))
    expect(report.panel).to_contain_text("Cumulative cost5 CRU/day")
    assert report.listed("Upstream") == ["数仓.订单"]


def test_quotes_and_the_spreadsheet_guard_are_removed(injected):
    report = injected({"relation": 'table_name,upstream\nb,\'=a\nb,"c""d"\nb,\'e\n'}, "#table=b")
    assert report.listed("Upstream") == ["'e", "=a", 'c"d']
    assert report.figures() == {}


def test_exported_files_show_what_the_built_report_does(open_report, viewer, build_page, tmp_path):
    built = build_page([("db.a", "db.b,=c", 6), ("db.b,=c", "db.d", 1), ("db.d", "", 2)])
    run("export", built.with_name("history.csv"), "--out", tmp_path)
    report = open_report(viewer, "#table=db.d")
    choose(report, *((tmp_path / f"table_{name}.csv").read_text("utf-8") for name in ("cost", "relation")))
    expect(report.panel).to_contain_text("Cumulative cost7 CRU/day")
    expect(report.page.get_by_role("banner")).to_contain_text("1 day to 4 Mar 2026")
    original = open_report(built, "#table=db.d")
    # Only a build works out the saving.
    assert report.figures() | {"Savings if stopped": "7 CRU/day"} == original.figures()
    assert report.listed("Upstream") == original.listed("Upstream")


def test_a_bad_file_is_named_and_another_can_be_chosen(open_report, viewer):
    report = open_report(viewer)
    for texts, message in [
        (["Error: login failed"], "It starts with “Error: login failed”"),
        ([""], "It is empty"),
        ([RELATION + 'db.e,"db.d'], "row 5: a quote is never closed"),
        ([RELATION, COST + "db.c,lots,1,0,0"], "row 5: dml_cru is “lots”"),
        ([RELATION, COST + "DB.A,1,1,0,0"], "DB.A is listed twice"),
        ([RELATION, COST + "db.c,1,5,1,0,0"], "row 5 has more cells"),
        ([RELATION, COST.replace("0.14", "1") + 'db.c,"1,500",1,0,0'], "dml_cru is “1,500”"),
        ([(RELATION + "db.employés,db.a").encode("cp1252")], "or simplified GBK. Save it as CSV UTF-8"),
        ([(RELATION + "db.größe,db.a").encode("cp1252")], "or simplified GBK"),
        ([b"PK\x03\x04\x14\0"], "is a workbook"),
        ([RELATION.encode("utf-16-le")], "not text in UTF-8"),
        ([RELATION, RELATION], "both table_relation files"),
    ]:
        choose(report, *texts)
        expect(report.page.get_by_role("alert")).to_contain_text(message)
    choose(report, RELATION)
    expect(report.page.locator(".counts")).to_contain_text("4 tables")


@pytest.mark.parametrize(
    ("data", "message"), [({"cost": COST}, "must be {relation"), ({"format": 9}, "format 9")]
)
def test_bad_injected_data_is_explained(injected, data, message):
    expect(injected(data).page.get_by_role("alert")).to_contain_text(message)


WRONG_COST = COST.replace("db.d,8", "db.d,999.5")


@pytest.mark.parametrize(
    "choices",
    [
        [WRONG_COST, COST, RELATION],
        [RELATION, WRONG_COST, COST],
        [RELATION, COST + "db.c,lots,1,0,0", COST],
        ["table_name,upstream\nx,y\n", COST, RELATION],
    ],
)
def test_the_later_choice_of_a_file_wins(open_report, viewer, choices):
    report = open_report(viewer, "#table=db.d")
    for text in choices:
        choose(report, text)
    expect(report.panel).to_contain_text("Cumulative cost11 CRU/day")
    expect(report.page.locator(".picker-error")).to_be_empty()
