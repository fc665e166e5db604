"""Python files and notebooks: line numbers, limits and what is skipped. See also cases/python.toml."""

import json

import pytest

from lineage_report import load


@pytest.fixture
def export(run, read_csv, tmp_path, monkeypatch):
    def exported(files):
        monkeypatch.chdir(tmp_path)
        (tmp_path / "in").mkdir()
        for name, text in files.items():
            (tmp_path / "in" / name).write_text(text)
        run("export", "in", "--out", "out")
        return lambda name: read_csv(tmp_path / "out" / f"{name}.csv")

    return exported


def test_a_gap_has_the_line_of_its_sql(export):
    code = 'import psycopg2\n\nSQL = """\n\nINSERT INTO b SELECT * FROM a\n"""\n\ncursor.execute(SQL)\n'
    cell = {"cell_type": "code", "source": ["x = 1\n", "cursor.execute(query)"]}
    notebook = json.dumps({"cells": [cell]}, indent=1)
    gaps = export({"job.py": code, "n.ipynb": notebook})("gaps")
    assert sorted(int(gap["line"]) for gap in gaps) == [5, 7]


@pytest.mark.parametrize(
    "code",
    [
        "s = 'select '\n" + "s = s + s\n" * 40,
        "for a in range(99):\n for b in range(99):\n  for c in range(99):\n   spark = a\n",
        "print 'sql'\n",
    ],
    ids=["huge text", "long loop", "Python 2"],
)
def test_a_file_that_cannot_be_followed_costs_no_other(export, code):
    rows = export({"bad.py": code, "good.py": "cursor.execute('INSERT INTO b (x) SELECT x FROM a')"})
    assert [(row["upstream"], row["table_name"]) for row in rows("table_relation")] == [("a", "b")]
    assert rows("gaps") and all("bad.py" in str(gap) for gap in rows("gaps"))


def test_a_long_chain_keeps_its_columns(export):
    steps = "".join(f".withColumn('c{n + 1}', F.col('c{n}') + 1)" for n in range(200))
    code = f"from pyspark.sql import functions as F\nspark.table('a'){steps}"
    code += ".select('c200').write.saveAsTable('b')"
    edges = export({"job.py": code})("column_lineage")
    assert [(edge["upstream_column"], edge["column_name"]) for edge in edges] == [("c0", "c200")]


def test_files_without_lineage_are_counted(tmp_path):
    (tmp_path / "a.sql").write_text("insert into b (x) select x from a")
    (tmp_path / "talk.py").write_text('"""Select x from y."""\nlog.info("insert into c select 1 from d")\n')
    (tmp_path / "test_a.py").write_text("cursor.execute('insert into c select 1 from d')")
    lineage = load(tmp_path)
    assert lineage.edge_count == 1
    (note,) = (note for note in lineage.about["notes"] if "Skipped" in note)
    assert "1 Python file with no SQL or DataFrames; 1 Python file of tests." in note


def test_values_do_not_reach_the_output(export, tmp_path):
    job = """
from pyspark.sql import functions as F
KEY = "hunter2"
frame = spark.read.csv(f"s3://me:{KEY}@lake/in").select("id").filter(F.col("id") == KEY)
frame.withColumn("k", F.concat("id", F.lit(KEY))).write.saveAsTable("b")
cursor.execute(f"COPY INTO c FROM @{schema}.{stage} CREDENTIALS = (AWS_KEY_ID = '{KEY}')")
"""
    procedure = """CREATE PROCEDURE p() RETURNS STRING LANGUAGE JAVASCRIPT AS $$ var key = "hunter2";
snowflake.execute({sqlText: "INSERT INTO d SELECT * FROM b WHERE k = '" + key + "'"});
snowflake.execute({sqlText: `INSERT INTO e SELECT * FROM z WHERE k = 'hunter2'`}); $$;"""
    tables = export({"job.py": job, "p.sql": procedure})("tables")
    assert {row["table_name"].lstrip("'") for row in tables} - {"c"} == {"s3://lake/in", "b", "d", "e", "z"}
    assert not [path.name for path in (tmp_path / "out").iterdir() if "hunter2" in path.read_text()]


def test_each_task_fills_its_sql_file_with_its_own_params(export):
    dag = """
from airflow.providers.postgres.operators.postgres import PostgresOperator
for region in ("eu", "us"):
    PostgresOperator(task_id=region, sql="load.sql", params={"region": region})
"""
    sql = "insert into {{ params.region }}.sales (id) select id from raw_{{ params.region }}.sales"
    rows = export({"dag.py": dag, "load.sql": sql})
    edges = {(row["upstream"], row["table_name"]) for row in rows("table_relation")}
    assert edges == {("raw_eu.sales", "eu.sales"), ("raw_us.sales", "us.sales")}


def test_with_column_leaves_a_column_in_its_position(export):
    """The expected edges are those of Spark's analyzed plan for the same program."""
    code = """
from pyspark.sql import functions as F
frame = spark.table("b").withColumn("k", F.col("id")).withColumn("extra", F.col("z"))
frame.toDF("c1", "c2", "c3", "c4").write.saveAsTable("out")
"""
    rows = export({"b.sql": "create table b (id int, k int, z int)", "job.py": code})("column_lineage")
    edges = {row["column_name"]: row["upstream_column"] for row in rows}
    assert edges == {"c1": "id", "c2": "id", "c3": "z", "c4": "z"}
