import re
from pathlib import Path

import pytest

from lineage_report import analyze_sql
from lineage_report.errors import UsageError
from lineage_report.sql.detect import detect_dialect
from lineage_report.sql.dialects import dialect_name, dialect_names, get_dialect
from lineage_report.sql.script import read_script
from lineage_report.sql.steps import Sql

SAMPLE = sorted(Path(__file__).parents[2].glob("sample_data/sql/*.sql"))


@pytest.mark.parametrize(
    ("name", "canonical"),
    [
        ("SQL Server", "tsql"),
        ("T-SQL", "tsql"),
        ("PL/pgSQL", "postgres"),
        ("MariaDB", "mysql"),
        ("", "generic"),
    ],
)
def test_aliases(name, canonical):
    assert dialect_name(name) == canonical
    assert get_dialect(name) is get_dialect(canonical)


def test_every_dialect_loads():
    assert len({type(get_dialect(name)) for name in dialect_names()}) == len(dialect_names())


def test_unknown_dialect_gets_a_suggestion():
    with pytest.raises(UsageError, match="Did you mean snowflake"):
        get_dialect("snowflak")


@pytest.mark.parametrize(
    ("text", "spark"),
    [
        (
            "CREATE DYNAMIC TABLE s.d (a, b) COMMENT 'x' REFRESH INTERVAL 1 MINUTE VCLUSTER v AS SELECT 1, 2",
            "CREATE TABLE s.d (a, b) AS SELECT 1, 2",
        ),
        (
            "CREATE MATERIALIZED VIEW m BUILD DEFERRED REFRESH INTERVAL 1 DAY AS (SELECT a FROM t)",
            "CREATE MATERIALIZED VIEW m AS (SELECT a FROM t)",
        ),
        (
            "CREATE TABLE t (a INT) PARTITIONED BY (dt STRING) PROPERTIES ('data_lifecycle' = '7')",
            "CREATE TABLE t (a INT) PARTITIONED BY (dt STRING)",
        ),
        (
            "CREATE TABLE STREAM IF NOT EXISTS s ON TABLE a.t WITH PROPERTIES ('k' = 'v')",
            "CREATE VIEW IF NOT EXISTS s AS SELECT * FROM a.t",
        ),
        (
            "CREATE PIPE p a = 'v' AS COPY INTO t FROM (SELECT value FROM read_kafka('h', 'k', map()))",
            "INSERT INTO t SELECT value FROM KAFKA.k",
        ),
        (
            "COPY OVERWRITE t FROM VOLUME s.v (a DECIMAL(9, 2), b MAP<STRING, INT>, c INT) USING CSV",
            "INSERT OVERWRITE t SELECT a, b, c FROM VOLUME.s.v",
        ),
        (
            "COPY INTO VOLUME v SUBDIRECTORY 'x' FROM TABLE t FILE_FORMAT = (TYPE = CSV)",
            "INSERT INTO VOLUME.v BY NAME SELECT * FROM t",
        ),
        (
            "SELECT a FROM VOLUME v USING CSV OPTIONS ('header' = 'true') FILES ('f') WHERE a > 1",
            "SELECT a FROM VOLUME.v WHERE a > 1",
        ),
        ("SELECT a FROM USER VOLUME (a INT) USING CSV", "SELECT a FROM (SELECT a FROM VOLUME.user)"),
        ("SELECT url FROM directory(VOLUME v)", "SELECT url FROM VOLUME.v"),
        ("SELECT a FROM table_changes('s.t', TIMESTAMP '2026-01-01')", "SELECT a FROM s.t"),
        ("SELECT a FROM volume v JOIN u USING (a)", "SELECT a FROM volume v JOIN u USING (a)"),
        ("CREATE TABLE stream AS SELECT a FROM t", "CREATE TABLE stream AS SELECT a FROM t"),
        ("DROP DYNAMIC TABLE d; DROP TABLE STREAM s", "DROP TABLE d; DROP VIEW s"),
        (
            "REFRESH DYNAMIC TABLE d; USE VCLUSTER v; ALTER PIPE p SET a = 1; ALTER DYNAMIC TABLE d SUSPEND",
            "",
        ),
    ],
)
def test_clickzetta_reads_as_spark(text, spark):
    assert [step.tree for step in read_script(text, "clickzetta")] == [
        step.tree for step in read_script(spark, "spark")
    ]


def test_the_sample_is_read_whole_and_detected():
    texts = [path.read_text(encoding="utf-8") for path in SAMPLE]
    assert detect_dialect(texts) == "clickzetta"
    for text in texts:
        steps = read_script(text, "clickzetta")
        assert len(steps) == len(re.findall(r";$", text, re.M))
        assert [step for step in steps if not isinstance(step, Sql) or step.tree.key == "command"] == []


def test_no_cut_of_a_statement_raises():
    text = (
        "CREATE PIPE p AS COPY INTO TABLE VOLUME v FROM ( SELECT a FROM read_kafka ( 'h' , 'k' ) "
        "JOIN VOLUME w ( a INT ) USING CSV FILES ( 'f' ) CREATE TABLE STREAM s ON TABLE t"
    )
    words = text.split()
    cuts = [" ".join(words[start:end]) for end in range(len(words) + 1) for start in range(end)]
    assert all(len(read_script(cut, "clickzetta")) <= 1 for cut in cuts)


@pytest.mark.parametrize(
    ("dialect", "text"),
    [
        ("generic", ""),
        ("generic", "INSERT INTO t SELECT a FROM s -- was: SELECT TOP 5 [a] FROM dbo.s WITH (NOLOCK)"),
        ("tsql", "SELECT a INTO #t FROM s\nGO\nINSERT [x].[y] SELECT a FROM #t"),
        ("postgres", "INSERT INTO t SELECT a::int FROM s ON CONFLICT DO NOTHING"),
        ("mysql", "INSERT INTO `t` SELECT a FROM s ON DUPLICATE KEY UPDATE a = 1"),
        ("oracle", "INSERT INTO t SELECT s.a FROM s, u WHERE s.a = u.a(+)"),
        ("spark", "INSERT OVERWRITE TABLE t SELECT e FROM s LATERAL VIEW explode(a) x AS e"),
        ("snowflake", "CREATE TABLE t AS SELECT f.value:a::int FROM s, LATERAL FLATTEN(input => s.j) f"),
        ("bigquery", "CREATE TABLE `my-project.d.t` AS SELECT * EXCEPT (a) FROM d.s"),
        ("redshift", "CREATE TABLE t DISTKEY (a) AS SELECT a FROM s"),
        ("duckdb", "CREATE TABLE t AS SELECT * EXCLUDE (a) FROM read_parquet('f')"),
        ("clickhouse", "CREATE TABLE t ENGINE = MergeTree ORDER BY a AS SELECT a FROM s"),
        ("clickzetta", "CREATE DYNAMIC TABLE d REFRESH INTERVAL 1 MINUTE VCLUSTER x AS SELECT a FROM s"),
    ],
)
def test_detects(dialect, text):
    assert detect_dialect([text]) == dialect


def test_detection_ignores_order():
    texts = [
        f"SELECT a{index}::int FROM t" if index % 2 else f"SELECT `a{index}` FROM t" for index in range(99)
    ]
    assert detect_dialect(texts) == detect_dialect(reversed(texts))


@pytest.mark.parametrize(
    "text",
    [
        "INSERT INTO t SELECT a FROM s",
        "INSERT INTO t SELECT a FROM s; REPLACE LOW_PRIORITY t SELECT a FROM s",
        "INSERT INTO t SELECT a FROM s\nINSERT INTO u SELECT a FROM s",
        "COMMIT INSERT INTO t SELECT a FROM s",
    ],
)
def test_analyze_sql_ends_in_the_dialect_that_detection_gives(text):
    assert analyze_sql(text).dialect == detect_dialect([text])
