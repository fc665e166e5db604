"""An index in a SQL file is a use of its columns."""

import pytest

from lineage_report import load
from lineage_report.sql.analyze import analyze_scripts
from lineage_report.sql.result import Script


@pytest.mark.parametrize(
    ("dialect", "text", "columns"),
    [
        ("postgres", "CREATE INDEX ON t (a)", "a"),
        (
            "postgres",
            "CREATE UNIQUE INDEX CONCURRENTLY IF NOT EXISTS i ON ONLY t USING btree "
            "(a DESC, lower(b), (c + 1), d text_pattern_ops) INCLUDE (e) WITH (fillfactor = 70) WHERE f > 0",
            "abcdef",
        ),
        (
            "tsql",
            "CREATE CLUSTERED INDEX i ON t ([A] ASC) WHERE b = 1 WITH (ONLINE = ON) IF 1 = 1 PRINT 1",
            "ab",
        ),
        ("tsql", "CREATE CLUSTERED COLUMNSTORE INDEX i ON t", ""),
        ("mysql", "CREATE FULLTEXT INDEX i ON t (a(10), `b`)", "ab"),
        ("oracle", "CREATE BITMAP INDEX i ON t (a) TABLESPACE x STORAGE (INITIAL 8)", "a"),
        ("sqlite", "CREATE INDEX i ON t (a COLLATE NOCASE)", "a"),
        ("bigquery", "CREATE SEARCH INDEX i ON t (ALL COLUMNS)", ""),
        ("postgres", "CREATE TEMP TABLE t (a int); CREATE INDEX ON t (a)", ""),
        ("postgres", "CREATE INDEX ON t (", ""),
    ],
)
def test_columns(dialect, text, columns):
    result = analyze_scripts([Script(text, keeps_details=True)], dialect)
    assert {use for one in result.statements for use in one.uses} == {("t", name) for name in columns}
    assert not result.reads


def test_the_impact_of_a_column_lists_its_index(tmp_path):
    path = tmp_path / "t.sql"
    path.write_text("CREATE TABLE t (a int, b int);\n\nCREATE INDEX i ON t (a);\nCREATE INDEX j ON u (c);")
    lineage = load(path, dialect="postgres")
    assert list(lineage.tables.table_name) == ["t"]
    assert list(lineage.impact("t.a").line) == [3]
    assert lineage.impact("t.b").empty


@pytest.mark.parametrize("line_break", ["\n", "\r\n", "\r"])
def test_the_line_of_an_index(line_break):
    text = line_break.join(["CREATE TABLE t (a int);", "", "CREATE INDEX ON t (a);"])
    result = analyze_scripts([Script(text, keeps_details=True)], "postgres")
    assert [one.line for one in result.statements if one.uses] == [3]
