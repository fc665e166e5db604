import pytest

from lineage_report import analyze_sql


@pytest.mark.parametrize("dialect", ["postgres", "snowflake"])
def test_a_recursive_view_does_not_read_itself(dialect):
    text = "CREATE RECURSIVE VIEW v(x) AS SELECT a FROM s UNION ALL SELECT x FROM v"
    assert analyze_sql(text, dialect).reads == {"s"}
