"""The facts about steps and digests that each kind of source gives."""

from pathlib import Path

import pytest

from lineage_report.collect import collect
from lineage_report.options import Options
from lineage_report.resolve.scripts import SessionScript, add_script_lineage
from lineage_report.store import PendingScript, Store

STEPS = "select kind, name, column_name, expression, transform from column_steps order by statement, step"


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    store = Store()
    yield store
    store.close()


def analyzed(store, script, **options):
    store.scripts.append(script)
    add_script_lineage(store, Options(**options))
    return lambda query: store.db.execute(query).fetchall()


def collected(store, files):
    for name, text in files.items():
        path = Path("repo", name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    collect(store, Options(sources=("repo",)))
    return lambda query: store.db.execute(query).fetchall()


def test_each_branch_has_a_row_with_its_line_in_the_file(store):
    sql = "insert into r (x)\nselect a from t\nunion all select abs(a) from t where b = 'private'"
    rows = analyzed(store, PendingScript(0, sql, "f.sql", dialect="postgres", lines=(10, 20, 30)))
    assert rows("select expression, transform, line, text_line from column_edges where kind = 'direct'") == [
        ("", "renamed", 20, 2),
        ("ABS(a)", "computed", 30, 3),
    ]
    assert rows("select expression from column_digests where column_name = ''") == [
        ("UNION ALL; WHERE b = ?",)
    ]


def test_a_logged_session_has_the_statement_that_filled_its_temporary_table(store):
    setup = "create temp table w as select upper(a) as y from t where b = 'private';\n"
    sql = "insert into r (x) select y from w"
    rows = analyzed(store, SessionScript(0, sql, "log", dialect="postgres", observed=True, setup=setup))
    assert rows(STEPS) == [("temporary table", "w", "y", "UPPER(a)", "computed")]
    assert rows("select earlier_statement, line, text_line from column_steps") == [(0, None, 1)]
    assert rows("select table_name, column_name from step_inputs") == [("t", "a")]
    assert rows("select text from earlier_statements") == [(setup.replace("'private';\n", "?"),)]


@pytest.mark.parametrize("keep_literals", [False, True])
def test_a_secret_in_a_variable_is_in_no_fact_and_no_checksum(store, keep_literals):
    sql = "declare @password varchar(9) = 'hunter2'; insert into r (x) select a + @password from t"
    rows = analyzed(store, PendingScript(0, sql, "f.sql", dialect="tsql"), keep_literals=keep_literals)
    assert rows("select name, expression from column_steps where kind = 'variable'") == [("@password", "?")]
    assert rows("select distinct checksum from column_digests") == [(None,)]
    assert "hunter2" not in str(rows("from earlier_statements"))


def test_an_ephemeral_model_is_a_step(store):
    rows = collected(
        store,
        {
            "dbt_project.yml": "name: shop",
            "models/e.sql": "{{ config(materialized='ephemeral') }} select sum(a) as s from raw.t",
            "models/m.sql": "select s from {{ ref('e') }}",
        },
    )
    assert rows(STEPS) == [("cte", "__dbt__cte__e", "s", "SUM(a)", "aggregated")]


def test_a_dataframe_has_steps(store):
    code = (
        "from pyspark.sql import SparkSession, functions as F\n"
        "spark = SparkSession.builder.getOrCreate()\n"
        "df = spark.table('s.t').withColumn('y', F.upper('a'))\n"
        "df.groupBy('b').agg(F.max('y').alias('x')).write.saveAsTable('s.r')\n"
    )
    rows = collected(store, {"job.py": code})
    assert rows("select upstream_column, transform from column_edges where column_name = 'x'") == [
        ("a", "aggregated")
    ]
    assert [step[2:] for step in rows(STEPS)] == [
        ("y", "UPPER(`a`)", "computed"),
        ("x", "MAX(`y`)", "aggregated"),
    ]
