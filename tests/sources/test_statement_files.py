"""Tables with a column of SQL. The Snowflake and BigQuery rows follow their documented shapes."""

from pathlib import Path

import duckdb
import pandas as pd
import pytest

from lineage_report import load
from lineage_report.errors import LineageError
from lineage_report.sources.runs import spool
from tests.sources.test_logs import edges, figures


def write(name, columns, *rows):
    pd.DataFrame(rows, columns=columns.split(",")).to_csv(name, index=False)
    return name


def test_snowflake_needs_no_flags_and_overlapping_exports_count_once():
    columns = "QUERY_ID,QUERY_TEXT,DATABASE_NAME,SCHEMA_NAME,EXECUTION_STATUS,START_TIME,TOTAL_ELAPSED_TIME"
    time = "2026-12-01 08:00:00.000 -0800"
    rows = [
        ("1", "insert into b select x:y::int as y from a", "DB", "S", "SUCCESS", time, 1500),
        ("2", "insert into a select y from b", "DB", "S", "FAIL", time, 500),
        ("3", "select * from snowflake.account_usage.query_history", "DB", "S", "SUCCESS", time, 9),
    ]
    lineage = load(write("one.csv", columns, *rows), write("two.csv", columns, rows[0]))
    assert edges(lineage) == {("db.s.b", "db.s.a"), ("db.s.a", "db.s.b")}
    assert {name: row.dml_cru for name, row in figures(lineage).items()} == {"db.s.a": 0.5, "db.s.b": 1.5}
    assert str(lineage.window.end) == "2026-12-01 17:00:00"


@pytest.mark.parametrize("name", ["jobs.parquet", "jobs.jsonl", "jobs.csv"])
def test_bigquery(name):
    duckdb.execute(f"""
        copy (
            select job_id, timestamp '2026-12-01' as creation_time, 'p' as project_id, statement_type, query,
                   2000 as total_slot_ms, if(job_id = 'bad', {{reason: 'invalid'}}, null) as error_result,
                   {{project_id: 'p', dataset_id: dataset, table_id: 'saved'}} as destination_table
            from (values
                ('script', 'SCRIPT', 'insert into d.b select x from d.a', null),
                ('child', 'INSERT', 'insert into d.b select x from d.a', null),
                ('bad', 'INSERT', 'insert into d.c select x from d.a', null),
                ('saves', 'SELECT', 'select x from `p.d.b`', 'd'),
                ('reads', 'SELECT', 'select x from d.a', '_0f3a9c1e5b7d2f4a6c8e0b1d3f5a7c9e2b4d6f8a'),
                ('load', null, null, 'd')
            ) as jobs(job_id, statement_type, query, dataset)
        ) to '{name}'
    """)
    lineage = load(name)
    assert edges(lineage, "p.d.") == {("b", "a"), ("saved", "b")}
    tables = figures(lineage, "p.d.")
    assert (tables["b"].dml_cru, tables["a"].query_cru) == (2, 2)
    assert lineage.about["unit"] == "slot seconds"
    # The load job has no SQL, but its table is listed.
    assert not any("no SQL" in note for note in lineage.about["notes"])


def test_zeros_after_the_last_statement_make_no_new_table():
    Path("runs.csv").write_text("calls,query\n1,insert into s.b select x from s.a\0\0")
    assert edges(load("runs.csv")) == {("s.b", "s.a")}


def test_sql_alone_has_no_figures():
    lineage = load(
        write(
            "objects.csv",
            "Catalog,Schema,ObjectType,ObjectName,ObjectCode,Notes",
            ("db", "s", "view", "v", "create view v as select x from a", ""),
            ("db", "s", "script", "one", "create temporary table t as select x from v", ""),
            ("db", "s", "script", "two", "insert into b select x from t", ""),
        )
    )
    assert edges(lineage, "db.s.") == {("v", "a"), ("b", "v")}
    assert lineage.tables.dml_job_cnt.isna().all()


def test_the_config_names_columns():
    Path("lineage-report.toml").write_text(
        '[statements]\nsql = "Body"\ntime = "Ran At"\ncost = "Spent"\nunit = "USD"\n'
    )
    row = ("insert into s.b select x from s.a", "2026-12-01 08:00", 3)
    lineage = load(write("runs.csv", "Body,Ran At,Spent", row, row))
    assert (figures(lineage)["s.b"].dml_cru, lineage.about["unit"]) == (6, "USD")
    with pytest.raises(LineageError, match="no spent column"):
        load(write("runs.csv", "Body,Ran At,Other", row))


def test_statistics_count_calls_and_nested_time_once():
    columns = "toplevel,query,calls,total_exec_time"
    rows = [("t", "insert into b select x from a", 14, 7000), ("f", "insert into b select x from c", 7, 6000)]
    built = figures(load(write("statistics.csv", columns, *rows), days=7))["public.b"]
    assert (built.dml_job_cnt, built.dml_cru) == (3, 1)
    with pytest.raises(LineageError, match="pg_read_all_stats"):
        load(write("statistics.csv", columns, ("t", "<insufficient privilege>", 1, 1)))


def test_statements_that_outgrow_the_copy_s_memory_are_still_read(monkeypatch):
    monkeypatch.setattr(spool, "_COPY_MEGABYTES", 1)
    lineage = load(write("runs.csv", "query,seconds", ("insert into s.b select x from s.a", 3)))
    assert figures(lineage)["s.b"].dml_cru == 3


def test_a_negative_cost_is_refused():
    with pytest.raises(LineageError, match=r'line 2, column duration_ms: "-4" is negative'):
        load(write("runs.csv", "sql,duration_ms", ("select x from a", -4)))


@pytest.mark.parametrize(
    ("dialect", "sql"),
    [
        ("bigquery", "insert into `shop-{n}.d.b` select x from d.a"),
        ("bigquery", "insert into shop-{n}.d.b select x from d.a"),
        ("bigquery", "insert into shop-{n}-eu.d.b select x from d.a"),
        ("postgres", 'insert into s."{n}" select x from s.a'),
        ("postgres", "insert into s.订单{n} select x from s.a"),
        ("mysql", "insert into s.{n}年 select x from s.a"),
        ("oracle", "insert into s.t${n} select x from s.a"),
        ("tsql", "insert into s.[sales {n}] select x from s.a"),
        (None, "insert into s.[sales {n}] select x from s.a"),
        ("postgres", r"select replace(x, '\', '/') as x into s.b{n} from s.a where k = 'k'"),
        ("postgres", "select $$it's$$ as x into s.b{n} from s.a where k = 'k'"),
        ("postgres", """select x as "it's" into s.b{n} from s.a where k = 'k'"""),
        ("mysql", "# it's late\ninsert into s.b{n} select x from s.a where k = 'k'"),
        ("snowflake", "insert into identifier('s.b{n}') select x from s.a"),
        ("tsql", "exec ('insert into s.b{n} select x from s.a')"),
    ],
)
def test_runs_that_name_different_tables_stay_apart(dialect, sql):
    lineage = load(write("runs.csv", "query,cost", *((sql.format(n=n), n) for n in (1, 2))), dialect=dialect)
    assert sorted(lineage.tables.dml_cru) == [0, 1, 2]


@pytest.mark.parametrize("dialect", ["mysql", "postgres", None])
def test_runs_that_differ_in_literals_are_one_statement(dialect):
    sql = "insert into s.b select x - {n} from s.a where k = 'k{n}' and y > -{n}.5 /* {n}x */ -- run{n}"
    lineage = load(write("runs.csv", "query,cost", *((sql.format(n=n), n) for n in (1, 2))), dialect=dialect)
    assert lineage.about["sql"]["statements"] == 1
    assert figures(lineage)["s.b"].dml_cru == 3


def test_without_a_session_column_users_keep_their_own_temporary_tables():
    Path("runs.csv").write_text(
        "user,seconds,sql\n"
        "ann,1,create temp table t as select x from a\nbob,1,create temp table t as select x from b\n"
        "ann,1,insert into c select x from t\nbob,1,insert into d select x from t\n"
    )
    assert set(map(tuple, load("runs.csv").relations.values)) == {("c", "a"), ("d", "b")}


@pytest.mark.parametrize(
    "columns",
    ["id,sql,other,more", "id,sql,time,seconds", "QUERY_ID,QUERY_TEXT,START_TIME,TOTAL_ELAPSED_TIME"],
)
def test_rows_with_no_sql_are_counted_in_a_note(columns):
    texts = ["insert into s.b select x from s.a", None, " \n"]
    rows = [(number, sql, "2026-12-01 08:00:00", 1) for number, sql in enumerate(texts)]
    lineage = load(write("runs.csv", columns, *rows, [None] * 4))
    assert edges(lineage) == {("s.b", "s.a")}
    assert "Rows of runs.csv that have no SQL, so their tables are unknown: 2." in lineage.about["notes"]


def test_bigquery_times_are_utc_whatever_the_timezone():
    columns = "job_id,creation_time,project_id,statement_type,total_slot_ms,total_bytes_billed,query"
    row = ("j", "2026-12-01 08:00:00", "p", "INSERT", 1, 1, "insert into d.b select x from d.a")
    lineage = load(write("jobs.csv", columns, row), timezone="Asia/Shanghai")
    assert str(lineage.window.end) == "2026-12-01 09:00:00"
