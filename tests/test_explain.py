"""How a column is computed, in the terminal, Python, the exports and the page's data."""

import csv
import io
import json
from pathlib import Path

import pytest

from lineage_report import LineageError, load
from lineage_report.page_format import BuiltReport
from lineage_report.report.html import render_page

SCRIPT = """\
create temporary table work as
select id, cents * rate as local_cents from raw.payments;

insert into mart.revenue (id, total)
with summed as (
    -- A comment that the page leaves out,
    /* and another
       of two lines. */
    select id,
           sum(local_cents) as all_cents
    from work group by id
)
select id, abs(all_cents) from summed;

insert into mart.revenue (id, total)
select id, -cents from raw.payments
union all
select id, cents from raw.payments;
"""


@pytest.fixture(autouse=True)
def script(own_folder):
    Path("etl.sql").write_text(SCRIPT)


def read(source="etl.sql", **options):
    return load(source, dialect="postgres", **options)


def marked_lines(report):
    """The text that the page marks for each step, by the name of the step's value."""
    part = report.part("steps")
    steps, found = part["steps"], {}
    for index, column in enumerate(steps["columns"]):
        earlier, first = steps["earlier"][index], steps["marks"][index] - 1
        own = report.part("sql")["texts"][steps["statements"][index]]
        text = own if earlier is None else part["earlier"]["texts"][earlier]
        found[column] = text.split("\n")[first : first + steps["mark_counts"][index]]
    return found


def test_python_gives_each_step_with_its_line():
    steps = read().explain("mart.revenue.total").query("upstream_column == 'rate'")
    assert steps[["step_kind", "step_name", "step_line"]].to_numpy().tolist() == [
        ["temporary table", "work", 2],
        ["cte", "summed", 10],
        ["select", "", 13],
    ]
    assert steps.step_expression.tolist()[:2] == ["cents * rate", "SUM(local_cents)"]
    assert set(steps["transform"]) == {"aggregated"}


def test_only_a_column_can_be_explained():
    with pytest.raises(LineageError, match="is a table"):
        read().explain("mart.revenue")
    assert read().explain("raw.payments.cents").empty


def test_depth_limits_the_hops():
    Path("etl.sql").write_text(f"{SCRIPT} insert into mart.top select total + total as t from mart.revenue")
    assert set(read().explain("top.t", depth=1).table_name) == {"mart.top"}
    assert set(read().explain("top.t").table_name) == {"mart.top", "mart.revenue"}


def test_every_statement_and_branch_is_shown_in_one_exported_row():
    (edge,) = read().columns.query("column_name == 'total' and upstream_column == 'cents'").itertuples()
    assert edge.expression.split("; ") == ["cents", "-cents", "ABS(all_cents)"]
    assert edge.transform == "aggregated; computed; renamed"


def test_impact_tells_it_in_every_format(run):
    command = ("impact", "mart.revenue.total", "etl.sql", "--dialect", "postgres", "--upstream")
    said = run(*command).stdout
    assert "aggregated from raw.payments.cents, raw.payments.rate\n    at etl.sql:13\n" in said
    assert "2. CTE summed: all_cents = SUM(local_cents)  (line 10)" in said
    rows = json.loads(run(*command, "--format", "json").stdout)
    (cents,) = (row for row in rows if row["column_name"] == "cents")
    assert [hop["line"] for hop in cents["hops"]] == [13, 16, 18]
    cells = csv.DictReader(io.StringIO(run(*command, "--format", "csv").stdout))
    assert [json.loads(row["hops"]) for row in cells] == [row["hops"] for row in rows]


@pytest.mark.parametrize("literals_first", [False, True])
def test_marks_are_lines_of_the_shown_text(literals_first):
    lineage = read(read(keep_literals=True).write_html("full.html")) if literals_first else read()
    marked = marked_lines(BuiltReport(lineage.write_html("page.html")))
    assert marked["all_cents"] == ["           sum(local_cents) as all_cents"]
    assert marked["local_cents"] == ["select id, cents * rate as local_cents from raw.payments"]


def test_a_report_read_back_keeps_all_of_it():
    Path("etl.sql").write_text(f"{SCRIPT} insert into mart.revenue (id, total) values (1, 2)")
    original = read()
    again = read(original.write_html("first.html"))
    assert again.explain("revenue.total").equals(original.explain("revenue.total"))
    first, second = BuiltReport(Path("first.html")), BuiltReport(again.write_html("second.html"))
    for part in ("sql", "steps", "digests"):
        assert first.part(part)
        assert second.part(part) == first.part(part)


def test_steps_that_many_paths_share_are_listed_once():
    ctes = ", ".join(f"c{n} as (select a.x + b.x as x from c{n - 1} a, c{n - 1} b)" for n in range(1, 51))
    Path("etl.sql").write_text(f"insert into t with c0 as (select x from s), {ctes} select x from c50")
    assert read().explain("t.x").step_name.tolist() == [f"c{n}" for n in range(1, 51)]


def test_an_older_report_says_that_it_did_not_keep_the_statement():
    report = BuiltReport(read().write_html("new.html"))
    parts = {name: part for name, part in report.parts.items() if name not in ("steps", "digests")}
    Path("old.html").write_text(render_page({"format": 1, "about": report.about, "parts": parts}), "utf-8")
    for source in ("old.html", read("old.html").write_html("again.html")):
        assert set(read(source).explain("revenue.total").withheld) == {"not in report"}


def test_a_history_file_keeps_steps_and_the_reason_for_withheld_sql(history):
    sql = "insert into s.b with c as (select x + y as z from s.a) select max(z) as m from c"
    unsafe = r"insert into s.d select x from s.a where y = 'hush\'s'"
    jobs = [
        ("s.a", table, 1, {"job_text": text, "start_time": f"2026-12-0{day} 00:00:00"})
        for table, text in (("s.b", sql), ("s.d", unsafe))
        for day in "123"
    ]
    columns = ["job_id", "job_text", "start_time", "status", "cru", "input_objects", "output_objects"]
    export = history(jobs, columns=columns)
    assert "not redactable" in BuiltReport(load(export).write_html("direct.html")).part("sql")["withheld"]
    # The second run takes the analysis from the file's cache.
    for _ in range(2):
        lineage = load(export, history="kept.duckdb")
        steps = lineage.explain("s.b.m").query("upstream_column == 'x'")
        assert steps.step_expression.tolist() == ["x + y", "MAX(z)"]
        assert "not in history" in BuiltReport(lineage.write_html("page.html")).part("sql")["withheld"]
