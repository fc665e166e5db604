"""Sources that are read together, and files that only look like sources."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from lineage_report import load
from lineage_report.sql.analyze import analyze_scripts
from lineage_report.sql.result import Script
from tests.sources.test_logs import edges, figures


@pytest.mark.parametrize(("other", "copied"), [("x, y", {"x", "y"}), ("z", set())])
def test_a_name_has_columns_only_where_its_systems_agree(run, other, copied):
    for name, columns in (("one.db", "x, y"), ("two.db", other)):
        with closing(sqlite3.connect(name)) as db:
            db.execute(f"create table t({columns})")
    Path("a.sql").write_text("create table u as select * from t")
    run("export", "sqlite:///one.db", "sqlite:///two.db", "a.sql", "-o", "out")
    cells = set(Path("out/column_lineage.csv").read_text().replace("\n", ",").split(","))
    assert cells & {"x", "y", "z"} == copied


def test_a_folder_skips_tables_whose_values_are_not_sql(run):
    Path("all").mkdir()
    Path("all/runs.csv").write_text("id,query\n1,begin\n2,insert into b select x from a\n")
    Path("all/searches.csv").write_text("time,query\nnoon,update my address\nlater,create a table online\n")
    Path("all/bank.csv").write_text("statement,cost\nJanuary,12\n")
    assert edges(load("all")) == {("b", "a")}
    result = run("export", "all", "-o", "out")
    printed = result.stdout + result.stderr
    assert "Files that fit no source: bank.csv, searches.csv." in printed


@pytest.mark.parametrize("dialect", ["postgres", "spark", "mysql", "snowflake"])
@pytest.mark.parametrize(
    "sql",
    [
        "insert into $(x).b select id from a",
        "insert into b_$(x) select id from a",
        "insert into b select id from s.$(x)",
        "insert into b select id from a, $(x).c",
    ],
)
def test_a_table_named_by_a_variable_is_a_gap(sql, dialect):
    lineage = analyze_scripts([Script(sql, "a.sql")], dialect=dialect)
    assert lineage.reads | lineage.writes <= {"b"}
    assert any("$(variable)" in gap.reason for gap in lineage.statements[0].gaps)


@pytest.mark.parametrize("files", [("pg.log", "jobs.csv"), ("jobs.csv", "pg.log")])
def test_a_log_and_a_history_each_keep_their_own_jobs(files):
    Path("pg.log").write_text(
        "2026-12-30 10:00:00.000 UTC [12] u@shop LOG:  duration: 2000.0 ms  "
        "statement: insert into s.b select id from s.a\n"
    )
    Path("jobs.csv").write_text(
        "start_time,cru,input_objects,output_objects,job_text\n"
        "2026-12-30 10:00:00,5,w.s.c,w.s.d,insert into w.s.d select id from w.s.c\n"
    )
    lineage = load(*files)
    assert edges(lineage) == {("shop.s.b", "shop.s.a"), ("w.s.d", "w.s.c")}
    assert figures(lineage)["w.s.d"].dml_cru == 5
